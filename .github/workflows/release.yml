name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      id-token: write # npm's trusted publishing, so there is no token to keep
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: The tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm test
      - run: npm run check:package
      - run: npm pkg set "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" && npm pack
      - run: npm publish ./school-core-*.tgz --provenance
      - run: gh release create "$GITHUB_REF_NAME" school-core-*.tgz --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
