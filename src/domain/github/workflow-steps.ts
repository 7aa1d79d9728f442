import { PRESET_BY_NAME } from "../agents/presets.ts"

export const PACKAGE_PATH = ".school/school-core.tgz"

export type Step = Readonly<Record<string, unknown>>

export const expression = (text: string): string => `\${{ ${text} }}`

const script = (...lines: ReadonlyArray<string>): string => `${lines.join("\n")}\n`

// Always the default branch: a review starts the workflow on the pull request's own, unreviewed, commit.
export const checkout: Step = {
  uses: "actions/checkout@v5",
  with: { ref: expression("github.event.repository.default_branch"), "fetch-depth": 0, "persist-credentials": false },
}

/** `school` is tied to its own Node, since the project may set up an older one after it. */
export const installSchool = (fromSource: boolean): ReadonlyArray<Step> => [
  { uses: "actions/setup-node@v5", with: { "node-version": 22, "package-manager-cache": false } },
  {
    name: "Install school",
    run: script(
      'home="$RUNNER_TEMP/school" && mkdir -p "$home/bin"',
      ...(fromSource
        ? [
            'git archive HEAD | tar -x -C "$home"',
            '(cd "$home" && npm ci --ignore-scripts --no-audit --no-fund && npm run build)',
            'main="$home/dist/cli/main.js"',
          ]
        : [
            `npm install --prefix "$home" --ignore-scripts --no-audit --no-fund "$PWD/${PACKAGE_PATH}"`,
            'main="$home/node_modules/school-core/dist/cli/main.js"',
          ]),
      String.raw`printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$(command -v node)" "$main" > "$home/bin/school"`,
      'chmod +x "$home/bin/school" && echo "$home/bin" >> "$GITHUB_PATH"',
    ),
  },
]

export const installSandbox: Step = {
  name: "Install the sandbox",
  run: script(
    "sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap",
    "# Ubuntu forbids the user namespaces that bubblewrap needs.",
    "sudo sysctl -qe -w kernel.apparmor_restrict_unprivileged_userns=0",
  ),
}

// Not an installer action: those write the job's token into nix.conf, where a test could read it.
export const installNix: Step = {
  name: "Install Nix",
  run: script(
    "curl --proto '=https' -fsSL https://nixos.org/nix/install | sh -s -- --daemon --yes",
    'echo /nix/var/nix/profiles/default/bin >> "$GITHUB_PATH"',
  ),
}

/** By the files at the repository's root. Hosted runners come with Rust. */
export const installToolchains = (files: ReadonlyArray<string>): ReadonlyArray<Step> => {
  const first = (...names: ReadonlyArray<string>): string | undefined => names.find((name) => files.includes(name))
  const nodeFile = first(".nvmrc", ".node-version")
  const python = first(".python-version") ? { "python-version-file": ".python-version" } : { "python-version": "3.x" }
  return [
    nodeFile && {
      uses: "actions/setup-node@v5",
      with: { "node-version-file": nodeFile, "package-manager-cache": false },
    },
    first("pnpm-lock.yaml") && { name: "Install pnpm", run: "npm install -g pnpm" },
    first("pyproject.toml", "requirements.txt", "setup.py") && { uses: "actions/setup-python@v6", with: python },
    first("uv.lock") && { name: "Install uv", run: "python -m pip install uv" },
    first("poetry.lock") && { name: "Install Poetry", run: "python -m pip install poetry" },
    first("go.mod") && { uses: "actions/setup-go@v6", with: { "go-version-file": "go.mod", cache: false } },
  ].filter((step) => typeof step === "object")
}

/** Undefined for an agent that no one command installs. */
export const agentInstaller = (preset: keyof typeof PRESET_BY_NAME): string | undefined =>
  PRESET_BY_NAME[preset].install.startsWith("npm ") ? PRESET_BY_NAME[preset].install : undefined

export const restoreCaches: Step = {
  name: "Keep the project's setup and baselines",
  // A review runs on the pull request's ref, whose caches the change's own CI run could have written.
  if: "github.event_name != 'pull_request_review'",
  uses: "actions/cache@v5",
  with: {
    path: script("~/.cache/school/*/setup", ".git/school/gate"),
    key: `school-${expression("runner.os")}-${expression("github.sha")}`,
    "restore-keys": `school-${expression("runner.os")}-`,
  },
}

export const appToken = (id: string): Step => ({
  name: "Get the App's token",
  id,
  if: "env.HAS_APP == 'true'",
  uses: "actions/create-github-app-token@v3",
  with: {
    "app-id": expression("secrets.SCHOOL_APP_ID"),
    "private-key": expression("secrets.SCHOOL_APP_KEY"),
    "permission-contents": "write",
    "permission-issues": "write",
    "permission-pull-requests": "write",
    "permission-actions": "read",
    "permission-checks": "read",
    "permission-statuses": "read",
  },
})

/**
 * git reads the token from its environment, so it is in no file and no command line. The empty helper keeps the
 * machine's own from storing it. Once an App's token has run out, the job's own still saves the work.
 */
export const GIT_LOGIN = {
  GIT_CONFIG_COUNT: 2,
  GIT_CONFIG_KEY_0: "credential.helper",
  GIT_CONFIG_VALUE_0: "",
  GIT_CONFIG_KEY_1: `credential.${expression("github.server_url")}.helper`,
  GIT_CONFIG_VALUE_1:
    '!f() { t=$GITHUB_TOKEN; if [ -n "$APP_DEADLINE" ] && [ "$(date +%s)" -gt "$APP_DEADLINE" ]; then t=$JOB_TOKEN; fi; ' +
    'echo username=x-access-token; echo "password=$t"; }; f',
}

export const requireToken: Step = {
  name: "Require a token that can start CI",
  if: "env.HAS_APP != 'true' && env.HAS_PAT != 'true'",
  run: script('echo "::error::Add the secret SCHOOL_TOKEN, or SCHOOL_APP_ID and SCHOOL_APP_KEY."', "exit 1"),
}

export const PLAN = script(
  'school plan --json > "$RUNNER_TEMP/plan.json"',
  `matrix=$(node -p 'JSON.stringify(require(process.argv[1]).matrix)' "$RUNNER_TEMP/plan.json")`,
  'echo "matrix=$matrix" >> "$GITHUB_OUTPUT"',
  `if [ "$matrix" = '{"include":[]}' ]; then echo idle=true >> "$GITHUB_OUTPUT"; fi`,
)

export const WORK = script(
  `if [ "$HAS_APP" = true ]; then export APP_DEADLINE=$((APP_ISSUED + 55 * 60)); fi`,
  'school run --issue "$ISSUE" --crews "$CREWS" --budget-usd "$BUDGET_USD" --budget-minutes "$BUDGET_MINUTES"',
)
