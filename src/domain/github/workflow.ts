import { stringify } from "yaml"
import type { Config, PRESETS } from "../config/schema.ts"
import {
  agentInstaller,
  appToken,
  checkout,
  expression,
  GIT_LOGIN,
  installNix,
  installSandbox,
  installSchool,
  installToolchains,
  PLAN,
  requireToken,
  restoreCaches,
  type Step,
  WORK,
} from "./workflow-steps.ts"

export const WORKFLOW_PATH = ".github/workflows/school-loop.yml"

type Preset = (typeof PRESETS)[number]

export interface WorkflowFacts {
  readonly config: Config
  readonly selfHosted: boolean
  readonly presets: ReadonlyArray<Preset>
  /** The names at the repository's root. */
  readonly files: ReadonlyArray<string>
  readonly hasVerifyShell: boolean
  readonly hasFirstMate: boolean
  /** The workflows whose results a pull request waits for. */
  readonly ciWorkflows: ReadonlyArray<string>
  /** The repository is school-core itself. */
  readonly fromSource: boolean
}

export interface Secret {
  readonly name: string
  readonly purpose: string
}

const PROVIDER_KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"]
const LOGINS: Record<Preset, ReadonlyArray<string>> = {
  claude: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
  codex: ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN"],
  pi: PROVIDER_KEYS,
  hermes: PROVIDER_KEYS,
}

const toolSecrets = ({ config, presets }: WorkflowFacts): ReadonlyArray<Secret> => {
  const judges = Object.values(config.judges)
  const configured = [
    ...[...config.agents, ...judges].flatMap(({ env }) => env),
    ...judges.flatMap(({ api_key_env }) => api_key_env ?? []),
  ]
  const secrets = [
    // GitHub keeps the prefix for itself, and an unset secret would blank one of the runner's own variables.
    ...configured
      .filter((name) => /^(?!GITHUB_|GH_|PATH$|HOME$)[A-Z_]\w*$/i.test(name))
      .map((name) => ({ name, purpose: "named in .school/config.yaml" })),
    ...presets.flatMap((preset) =>
      LOGINS[preset].map((name) => ({ name, purpose: `${preset} needs one of ${LOGINS[preset].join(", ")}` })),
    ),
  ]
  return [...new Map(secrets.map((secret) => [secret.name, secret])).values()]
}

const mailSecrets = ({ config }: WorkflowFacts): ReadonlyArray<Secret> =>
  config.mail === undefined ? [] : [{ name: "AGENTMAIL_API_KEY", purpose: "for mail" }]

export const secretsOf = (facts: WorkflowFacts): ReadonlyArray<Secret> => [
  { name: "SCHOOL_TOKEN", purpose: "a personal access token that may write contents, issues and pull requests" },
  { name: "SCHOOL_APP_ID", purpose: "or, in its place, the id of a GitHub App" },
  { name: "SCHOOL_APP_KEY", purpose: "and that App's private key" },
  ...toolSecrets(facts),
  ...mailSecrets(facts),
]

const envOf = (secrets: ReadonlyArray<Secret>): Record<string, string> =>
  Object.fromEntries(secrets.map(({ name }) => [name, expression(`secrets.${name}`)]))

const trackerEnv = (facts: WorkflowFacts, step = "app"): Record<string, string> => ({
  GITHUB_TOKEN: expression(`steps.${step}.outputs.token || secrets.SCHOOL_TOKEN`),
  ...envOf(mailSecrets(facts)),
})

const triggers = ({ selfHosted, ciWorkflows }: WorkflowFacts): object => ({
  issues: { types: ["labeled", "closed"] },
  issue_comment: { types: ["created"] },
  pull_request_review: { types: ["submitted"] },
  pull_request_target: { types: ["closed"] },
  check_suite: { types: ["completed"] },
  // `check_suite` is silent about Actions' own checks.
  ...(ciWorkflows.length > 0 && {
    workflow_run: {
      workflows: ciWorkflows.map((name) => name.replace(/[*?+![\]]/g, "\\$&")),
      types: ["completed"],
      branches: ["school/**"],
    },
  }),
  schedule: [{ cron: selfHosted ? "*/5 * * * *" : "17 */6 * * *" }],
  workflow_dispatch: {},
})

/** An event only wakes the plan, which reads everything afresh and checks who said it. */
const concernsUs = (label: string): string => {
  const quoted = `'${label.replaceAll("'", "''")}'`
  return [
    `contains(fromJSON('["schedule", "workflow_dispatch", "workflow_run"]'), github.event_name)`,
    `(github.event_name == 'issues' && (github.event.label.name == ${quoted} || github.event.action == 'closed' && contains(github.event.issue.labels.*.name, ${quoted})))`,
    "startsWith(github.event.comment.body, '/')",
    "startsWith(github.event.check_suite.head_branch, 'school/')",
    "(startsWith(github.event.pull_request.head.ref, 'school/') && github.event.pull_request.head.repo.full_name == github.repository)",
  ].join("\n|| ")
}

const jobFrame = ({ selfHosted, hasFirstMate, config }: WorkflowFacts): object => ({
  "runs-on": selfHosted ? "self-hosted" : "ubuntu-latest",
  env: {
    HAS_APP: expression("secrets.SCHOOL_APP_ID != ''"),
    HAS_PAT: expression("secrets.SCHOOL_TOKEN != ''"),
    ...(hasFirstMate && { CREW_ENABLED: "1", CREW_MAX_PER_CYCLE: String(config.crew.max_per_cycle) }),
    ...GIT_LOGIN,
  },
})

const planJob = (facts: WorkflowFacts): object => ({
  name: "school plan",
  if: concernsUs(facts.config.github.label),
  ...jobFrame(facts),
  "timeout-minutes": 15,
  permissions: { contents: "read" },
  concurrency: { group: "school-loop", "cancel-in-progress": false },
  outputs: { matrix: expression("steps.plan.outputs.matrix"), idle: expression("steps.plan.outputs.idle") },
  steps: [
    requireToken,
    checkout,
    ...installSchool(facts.fromSource),
    appToken("app"),
    { name: "Plan", id: "plan", env: trackerEnv(facts), run: PLAN },
    {
      name: "Keep the ETags and send the digest",
      if: "steps.plan.outputs.idle == 'true'",
      env: trackerEnv(facts),
      run: "school run --max 0",
    },
  ],
})

const hostedSetup = ({ presets, files, hasVerifyShell }: WorkflowFacts): ReadonlyArray<Step> => [
  installSandbox,
  ...presets.flatMap((preset) => agentInstaller(preset) ?? []).map((run) => ({ name: "Install the agent", run })),
  ...(hasVerifyShell ? [installNix] : installToolchains(files)),
  restoreCaches,
]

const NIX_PREFLIGHT: Step = {
  name: "Preflight: Nix and verifyShell",
  run: "nix --extra-experimental-features 'nix-command flakes' develop .#verifyShell --no-write-lock-file --command true",
}

const workJob = (facts: WorkflowFacts): object => {
  const env = { ...trackerEnv(facts), ...envOf(toolSecrets(facts)) }
  const ISSUE = expression("matrix.issue")
  const afterApp = "!cancelled() && steps.work.outcome != 'skipped' && env.HAS_APP == 'true'"
  return {
    name: `school work ${expression("matrix.key")}`,
    needs: "plan",
    if: "needs.plan.outputs.idle != 'true'",
    ...jobFrame(facts),
    // The budget is checked between rounds, so the last may begin just before it runs out.
    "timeout-minutes": Math.min(
      Math.ceil(facts.config.budget.issue_time / 60_000) + 90,
      facts.selfHosted ? Infinity : 360,
    ),
    permissions: { contents: "write" },
    strategy: {
      "fail-fast": false,
      "max-parallel": facts.config.concurrency,
      matrix: expression("fromJSON(needs.plan.outputs.matrix)"),
    },
    concurrency: { group: `school-issue-${expression("matrix.key")}`, "cancel-in-progress": false },
    steps: [
      checkout,
      ...installSchool(facts.fromSource),
      ...(facts.selfHosted ? [] : hostedSetup(facts)),
      ...(facts.hasVerifyShell ? [NIX_PREFLIGHT] : []),
      appToken("app"),
      { name: "Preflight", env, run: 'echo "APP_ISSUED=$(date +%s)" >> "$GITHUB_ENV"\nschool doctor --strict\n' },
      {
        name: "Work",
        id: "work",
        env: {
          ...env,
          JOB_TOKEN: expression("github.token"),
          ISSUE,
          CREWS: expression("matrix.crews"),
          BUDGET_USD: expression("matrix.budget_usd"),
          BUDGET_MINUTES: expression("matrix.budget_minutes"),
        },
        run: WORK,
      },
      { ...appToken("renewed"), name: "Renew the App's token, which lasts an hour", if: expression(afterApp) },
      {
        name: "Show what was finished after it ran out",
        if: expression(afterApp),
        env: { ...trackerEnv(facts, "renewed"), ISSUE },
        run: 'school run --issue "$ISSUE" --max 0',
      },
      {
        name: "Keep the redacted logs",
        if: "always()",
        uses: "actions/upload-artifact@v6",
        with: {
          name: `school-logs-${expression("matrix.key")}`,
          path: ".git/school/runs/*/*.log",
          "include-hidden-files": true,
          "if-no-files-found": "ignore",
          "retention-days": 14,
          overwrite: true,
        },
      },
    ],
  }
}

/** It needs nothing from the other jobs but their end: no secret, no runner of theirs, no output. */
const boardJob = ({ config, fromSource }: WorkflowFacts): object => {
  const path = `${expression("runner.temp")}/board`
  return {
    name: "school board",
    needs: ["plan", "work"],
    if: "always() && needs.plan.result != 'skipped' && (needs.plan.outputs.idle != 'true' || github.event_name == 'workflow_dispatch')",
    "runs-on": "ubuntu-latest",
    "timeout-minutes": 15,
    permissions: { contents: "read" },
    steps: [
      checkout,
      ...installSchool(fromSource),
      {
        name: "Build the board from committed state",
        env: { ...GIT_LOGIN, GITHUB_TOKEN: expression("github.token") },
        run: 'school board --out "$RUNNER_TEMP/board"',
      },
      config.github.pages
        ? { uses: "actions/upload-pages-artifact@v5", with: { path } }
        : { uses: "actions/upload-artifact@v6", with: { name: "school-board", path, overwrite: true } },
    ],
  }
}

const PAGES_JOB = {
  name: "school pages",
  needs: "board",
  // A review runs on the pull request's ref, which may not deploy.
  if: "always() && needs.board.result == 'success' && github.event_name != 'pull_request_review'",
  "runs-on": "ubuntu-latest",
  "timeout-minutes": 10,
  permissions: { pages: "write", "id-token": "write" },
  concurrency: { group: "school-pages", "cancel-in-progress": false },
  environment: { name: "github-pages", url: expression("steps.deploy.outputs.page_url") },
  steps: [{ id: "deploy", uses: "actions/deploy-pages@v5" }],
}

const HEADER = `# Written by \`school init --github\`, which never overwrites it: edit it freely.
# Secrets are given to single steps, and no text from an issue or a comment reaches a script.
`

export const workflowText = (facts: WorkflowFacts): string => {
  const jobs = {
    plan: planJob(facts),
    work: workJob(facts),
    board: boardJob(facts),
    ...(facts.config.github.pages && { pages: PAGES_JOB }),
  }
  const workflow = {
    name: "school-loop",
    on: triggers(facts),
    permissions: {},
    defaults: { run: { shell: "bash" } },
    jobs,
  }
  return HEADER + stringify(workflow, { aliasDuplicateObjects: false, lineWidth: 0 })
}
