name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: [20, latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci
      - run: npm test

  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Allow the user namespaces that the sandbox needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Nix without its daemon, and the network namespaces of the agents' tests, need root.
      - run: sudo --preserve-env env "PATH=$PATH" bash .ci/run
