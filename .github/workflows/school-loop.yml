# Written by `school init --github`, which never overwrites it: edit it freely.
# Secrets are given to single steps, and no text from an issue or a comment reaches a script.
name: school-loop
on:
  issues:
    types:
      - labeled
      - closed
  issue_comment:
    types:
      - created
  pull_request_review:
    types:
      - submitted
  pull_request_target:
    types:
      - closed
  check_suite:
    types:
      - completed
  workflow_run:
    workflows:
      - CI
      - Release
    types:
      - completed
    branches:
      - school/**
  schedule:
    - cron: 17 */6 * * *
  workflow_dispatch: {}
permissions: {}
defaults:
  run:
    shell: bash
jobs:
  plan:
    name: school plan
    if: |-
      contains(fromJSON('["schedule", "workflow_dispatch", "workflow_run"]'), github.event_name)
      || (github.event_name == 'issues' && (github.event.label.name == 'ready-for-agent' || github.event.action == 'closed' && contains(github.event.issue.labels.*.name, 'ready-for-agent')))
      || startsWith(github.event.comment.body, '/')
      || startsWith(github.event.check_suite.head_branch, 'school/')
      || (startsWith(github.event.pull_request.head.ref, 'school/') && github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    env:
      HAS_APP: ${{ secrets.SCHOOL_APP_ID != '' }}
      HAS_PAT: ${{ secrets.SCHOOL_TOKEN != '' }}
      GIT_CONFIG_COUNT: 2
      GIT_CONFIG_KEY_0: credential.helper
      GIT_CONFIG_VALUE_0: ""
      GIT_CONFIG_KEY_1: credential.${{ github.server_url }}.helper
      GIT_CONFIG_VALUE_1: '!f() { t=$GITHUB_TOKEN; if [ -n "$APP_DEADLINE" ] && [ "$(date +%s)" -gt "$APP_DEADLINE" ]; then t=$JOB_TOKEN; fi; echo username=x-access-token; echo "password=$t"; }; f'
    timeout-minutes: 15
    permissions:
      contents: read
    concurrency:
      group: school-loop
      cancel-in-progress: false
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      idle: ${{ steps.plan.outputs.idle }}
    steps:
      - name: Require a token that can start CI
        if: env.HAS_APP != 'true' && env.HAS_PAT != 'true'
        run: |
          echo "::error::Add the secret SCHOOL_TOKEN, or SCHOOL_APP_ID and SCHOOL_APP_KEY."
          exit 1
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install school
        run: |
          home="$RUNNER_TEMP/school" && mkdir -p "$home/bin"
          git archive HEAD | tar -x -C "$home"
          (cd "$home" && npm ci --ignore-scripts --no-audit --no-fund && npm run build)
          main="$home/dist/cli/main.js"
          printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$(command -v node)" "$main" > "$home/bin/school"
          chmod +x "$home/bin/school" && echo "$home/bin" >> "$GITHUB_PATH"
      - name: Get the App's token
        id: app
        if: env.HAS_APP == 'true'
        uses: actions/create-github-app-token@v3
        with:
          app-id: ${{ secrets.SCHOOL_APP_ID }}
          private-key: ${{ secrets.SCHOOL_APP_KEY }}
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
          permission-actions: read
          permission-checks: read
          permission-statuses: read
      - name: Plan
        id: plan
        env:
          GITHUB_TOKEN: ${{ steps.app.outputs.token || secrets.SCHOOL_TOKEN }}
        run: |
          school plan --json > "$RUNNER_TEMP/plan.json"
          matrix=$(node -p 'JSON.stringify(require(process.argv[1]).matrix)' "$RUNNER_TEMP/plan.json")
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"
          if [ "$matrix" = '{"include":[]}' ]; then echo idle=true >> "$GITHUB_OUTPUT"; fi
      - name: Keep the ETags and send the digest
        if: steps.plan.outputs.idle == 'true'
        env:
          GITHUB_TOKEN: ${{ steps.app.outputs.token || secrets.SCHOOL_TOKEN }}
        run: school run --max 0
  work:
    name: school work ${{ matrix.key }}
    needs: plan
    if: needs.plan.outputs.idle != 'true'
    runs-on: ubuntu-latest
    env:
      HAS_APP: ${{ secrets.SCHOOL_APP_ID != '' }}
      HAS_PAT: ${{ secrets.SCHOOL_TOKEN != '' }}
      GIT_CONFIG_COUNT: 2
      GIT_CONFIG_KEY_0: credential.helper
      GIT_CONFIG_VALUE_0: ""
      GIT_CONFIG_KEY_1: credential.${{ github.server_url }}.helper
      GIT_CONFIG_VALUE_1: '!f() { t=$GITHUB_TOKEN; if [ -n "$APP_DEADLINE" ] && [ "$(date +%s)" -gt "$APP_DEADLINE" ]; then t=$JOB_TOKEN; fi; echo username=x-access-token; echo "password=$t"; }; f'
    timeout-minutes: 270
    permissions:
      contents: write
    strategy:
      fail-fast: false
      max-parallel: 2
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    concurrency:
      group: school-issue-${{ matrix.key }}
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install school
        run: |
          home="$RUNNER_TEMP/school" && mkdir -p "$home/bin"
          git archive HEAD | tar -x -C "$home"
          (cd "$home" && npm ci --ignore-scripts --no-audit --no-fund && npm run build)
          main="$home/dist/cli/main.js"
          printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$(command -v node)" "$main" > "$home/bin/school"
          chmod +x "$home/bin/school" && echo "$home/bin" >> "$GITHUB_PATH"
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
          # Ubuntu forbids the user namespaces that bubblewrap needs.
          sudo sysctl -qe -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the agent
        run: npm install -g @anthropic-ai/claude-code
      - name: Install Nix
        run: |
          curl --proto '=https' -fsSL https://nixos.org/nix/install | sh -s -- --daemon --yes
          echo /nix/var/nix/profiles/default/bin >> "$GITHUB_PATH"
      - name: Keep the project's setup and baselines
        if: github.event_name != 'pull_request_review'
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/school/*/setup
            .git/school/gate
          key: school-${{ runner.os }}-${{ github.sha }}
          restore-keys: school-${{ runner.os }}-
      - name: "Preflight: Nix and verifyShell"
        run: nix --extra-experimental-features 'nix-command flakes' develop .#verifyShell --no-write-lock-file --command true
      - name: Get the App's token
        id: app
        if: env.HAS_APP == 'true'
        uses: actions/create-github-app-token@v3
        with:
          app-id: ${{ secrets.SCHOOL_APP_ID }}
          private-key: ${{ secrets.SCHOOL_APP_KEY }}
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
          permission-actions: read
          permission-checks: read
          permission-statuses: read
      - name: Preflight
        env:
          GITHUB_TOKEN: ${{ steps.app.outputs.token || secrets.SCHOOL_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
        run: |
          echo "APP_ISSUED=$(date +%s)" >> "$GITHUB_ENV"
          school doctor --strict
      - name: Work
        id: work
        env:
          GITHUB_TOKEN: ${{ steps.app.outputs.token || secrets.SCHOOL_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          JOB_TOKEN: ${{ github.token }}
          ISSUE: ${{ matrix.issue }}
          CREWS: ${{ matrix.crews }}
          BUDGET_USD: ${{ matrix.budget_usd }}
          BUDGET_MINUTES: ${{ matrix.budget_minutes }}
        run: |
          if [ "$HAS_APP" = true ]; then export APP_DEADLINE=$((APP_ISSUED + 55 * 60)); fi
          school run --issue "$ISSUE" --crews "$CREWS" --budget-usd "$BUDGET_USD" --budget-minutes "$BUDGET_MINUTES"
      - name: Renew the App's token, which lasts an hour
        id: renewed
        if: ${{ !cancelled() && steps.work.outcome != 'skipped' && env.HAS_APP == 'true' }}
        uses: actions/create-github-app-token@v3
        with:
          app-id: ${{ secrets.SCHOOL_APP_ID }}
          private-key: ${{ secrets.SCHOOL_APP_KEY }}
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
          permission-actions: read
          permission-checks: read
          permission-statuses: read
      - name: Show what was finished after it ran out
        if: ${{ !cancelled() && steps.work.outcome != 'skipped' && env.HAS_APP == 'true' }}
        env:
          GITHUB_TOKEN: ${{ steps.renewed.outputs.token || secrets.SCHOOL_TOKEN }}
          ISSUE: ${{ matrix.issue }}
        run: school run --issue "$ISSUE" --max 0
      - name: Keep the redacted logs
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: school-logs-${{ matrix.key }}
          path: .git/school/runs/*/*.log
          include-hidden-files: true
          if-no-files-found: ignore
          retention-days: 14
          overwrite: true
  board:
    name: school board
    needs:
      - plan
      - work
    if: always() && needs.plan.result != 'skipped' && (needs.plan.outputs.idle != 'true' || github.event_name == 'workflow_dispatch')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install school
        run: |
          home="$RUNNER_TEMP/school" && mkdir -p "$home/bin"
          git archive HEAD | tar -x -C "$home"
          (cd "$home" && npm ci --ignore-scripts --no-audit --no-fund && npm run build)
          main="$home/dist/cli/main.js"
          printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$(command -v node)" "$main" > "$home/bin/school"
          chmod +x "$home/bin/school" && echo "$home/bin" >> "$GITHUB_PATH"
      - name: Build the board from committed state
        env:
          GIT_CONFIG_COUNT: 2
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: ""
          GIT_CONFIG_KEY_1: credential.${{ github.server_url }}.helper
          GIT_CONFIG_VALUE_1: '!f() { t=$GITHUB_TOKEN; if [ -n "$APP_DEADLINE" ] && [ "$(date +%s)" -gt "$APP_DEADLINE" ]; then t=$JOB_TOKEN; fi; echo username=x-access-token; echo "password=$t"; }; f'
          GITHUB_TOKEN: ${{ github.token }}
        run: school board --out "$RUNNER_TEMP/board"
      - uses: actions/upload-artifact@v6
        with:
          name: school-board
          path: ${{ runner.temp }}/board
          overwrite: true
