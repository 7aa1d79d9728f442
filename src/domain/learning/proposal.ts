import { groupBy } from "effect/Array"
import type { AgentConfig } from "../config/schema.ts"
import type { FailureEdge, FailureMode } from "../envelope.ts"
import { fenced, paragraphs } from "../fence.ts"
import { bounded } from "../text.ts"
import { themesOf } from "./consolidation.ts"
import { settingsOf } from "./exam.ts"
import { blamesAgent } from "./lesson.ts"
import { type Change, type Policy, type Proposal } from "./policy.ts"
import { digestOf } from "./stored.ts"
import { describeRemark, type Trajectory } from "./trajectory.ts"

/** How many routes must fail on one edge before it is a pattern. */
export const REPEATED = 3

const MAX_CONTEXT_SCALE = 4
const MAX_EXAMPLES = 4
// With the rule and the tags, the examples stay within the limit of a skill.
const MAX_EXAMPLE_CHARS = 400
const MAX_ROUTES = 20

const CHECK_YOUR_WORK =
  "Before you finish, run the project's whole test suite, and review your diff as a strict reviewer would."

const RULES: Partial<Record<FailureMode, string>> = {
  syntax: "Build the project and run its linters after your last edit. Do not finish while either reports an error.",
  wrong_file:
    "Before you edit, trace the behaviour from its entry point to the code that causes it, and change it there.",
  missing_artifact: "The deliverable is an edit to the files. Before you finish, check that `git status` shows it.",
  missing_evidence: "Write the test first, see it fail on the unchanged code, and see it pass after your change.",
  incomplete:
    "List each thing that the issue asks for, with its edge cases. Before you finish, check each one by running it.",
  timeout: "Run only the tests of the code that you change until the end, and start nothing that waits for input.",
}

const REPAIRS: Record<FailureEdge, string> = {
  none: "",
  model:
    "Each change that could help has been tried. Approve a stronger agent, or write a skill: `school learn propose --skill FILE`.",
  skill:
    "Each change that could help has been tried. Revert the skill, or write another: `school learn propose --skill FILE`.",
  task_contract: "The issues did not say enough. Give each the behaviour wanted and a way to reproduce it.",
  tool: "A tool that the agent needs is failing. Run `school doctor`.",
  runtime: "The agent could not run to its end. Run `school doctor`, and check the agent's timeout.",
  verifier: "The gate could not give an answer. Run `school verify`, and mend the `verify` settings.",
  environment: "The machine or the project's setup is failing. Run `school doctor`.",
  judge: "The judges failed or disagreed. Check the `judges` settings.",
}

export interface Situation {
  readonly trajectories: ReadonlyArray<Trajectory>
  /** Failures up to this time happened under another policy. */
  readonly since: string
  readonly policy: Policy
  readonly approved: ReadonlyArray<AgentConfig>
  readonly scoreOf: (agent: string, domain: string) => number
  /** The ids of earlier proposals. Trying one again until it passes would prove nothing. */
  readonly tried: ReadonlySet<string>
}

export type Draft = Omit<Proposal, "at">

/** Repeated failures that no change of ours can mend. */
export interface Advice {
  readonly edge: FailureEdge
  readonly routes: ReadonlyArray<string>
  readonly advice: string
}

type Failure = Trajectory["failures"][number] & { readonly trajectory: Trajectory }
type Failures = readonly [Failure, ...Array<Failure>]

const routesOf = (failures: ReadonlyArray<Failure>): ReadonlyArray<Trajectory> => [
  ...new Set(failures.map(({ trajectory }) => trajectory)),
]

/** The groups that span the most routes come first. */
const grouped = (failures: ReadonlyArray<Failure>, key: (failure: Failure) => string): ReadonlyArray<Failures> =>
  Object.values(groupBy(failures, (failure) => `by ${key(failure)}`)).sort(
    (a, b) => routesOf(b).length - routesOf(a).length,
  )

const commonest = (failures: Failures, key: (failure: Failure) => string): Failure =>
  (grouped(failures, key)[0] ?? failures)[0]

const skillFor = (mode: FailureMode, routes: ReadonlyArray<Trajectory>): Change => {
  const examples = themesOf(routes)
    .filter(({ issues }) => issues > 1)
    .slice(0, MAX_EXAMPLES)
    .map(({ example }) => bounded(describeRemark(example), MAX_EXAMPLE_CHARS))
  // A brief gives a skill as an instruction, and a finding may repeat whatever an issue or an agent wrote.
  const text = paragraphs(
    RULES[mode] ?? CHECK_YOUR_WORK,
    examples.length > 0 &&
      `Work on this repository has been refused more than once for faults like these:\n${fenced("findings", examples.join("\n"))}`,
  )
  return { kind: "skill", name: `avoid-${mode.replace("_", "-")}`, text }
}

/** The id names the experiment: the same change on another policy, or for another model, may be tried afresh. */
export const draftOf = (
  change: Change,
  agent: string,
  { policy: { revision }, approved }: Pick<Situation, "policy" | "approved">,
  cause: Proposal["cause"],
): Draft => {
  const onTrial = approved.filter(({ name }) => name === agent || (change.kind === "route" && name === change.to))
  const settings = onTrial.map((each) => settingsOf([each])).sort()
  return { id: `${change.kind}-${digestOf([change, agent, revision, settings])}`, change, agent, revision, cause }
}

/** The changes that could mend one edge's failures, the likeliest first. */
const draftsFor = (failures: Failures, { policy, approved, scoreOf }: Situation): ReadonlyArray<Draft> => {
  const [{ failure_edge: edge }] = failures
  const { failure_mode: mode } = commonest(failures, (failure) => failure.failure_mode)
  const { agent, trajectory } = commonest(failures, (failure) => `${failure.agent} ${failure.trajectory.domain}`)
  const { domain } = trajectory
  const routes = routesOf(failures)
  const reroutes = approved
    .map(({ name }) => name)
    .filter((name) => name !== agent)
    .sort((a, b) => scoreOf(b, domain) - scoreOf(a, domain))
    .map((to): Change => ({ kind: "route", domain, from: agent, to }))
  const moreContext: ReadonlyArray<Change> =
    policy.contextScale < MAX_CONTEXT_SCALE ? [{ kind: "policy", context_scale: 2 * policy.contextScale }] : []
  const skill = skillFor(mode, routes)
  const teaching = mode === "wrong_file" ? [...moreContext, skill, ...reroutes] : [skill, ...reroutes, ...moreContext]
  const changes = blamesAgent(failures[0]) ? teaching : edge === "runtime" || edge === "tool" ? reroutes : []
  const cause = { edge, mode, routes: routes.slice(-MAX_ROUTES).map(({ route_id }) => route_id) }
  return changes.map((change) => draftOf(change, agent, { policy, approved }, cause))
}

/** One change, for the edge that fails most. A skill only ever answers a failure of the model or of a skill. */
export const propose = (
  situation: Situation,
): { readonly draft: Draft | null; readonly advice: ReadonlyArray<Advice> } => {
  const { trajectories, since, approved, tried } = situation
  const failures = trajectories
    .flatMap((trajectory) => trajectory.failures.map((failure) => ({ ...failure, trajectory })))
    .filter(
      ({ at, agent, failure_edge }) =>
        at > since && approved.some(({ name }) => name === agent) && failure_edge !== "none",
    )
  const edges = grouped(failures, ({ failure_edge }) => failure_edge)
    .filter((group) => routesOf(group).length >= REPEATED)
    .map((group) => ({ group, draft: draftsFor(group, situation).find(({ id }) => !tried.has(id)) }))
  return {
    draft: edges.find(({ draft }) => draft !== undefined)?.draft ?? null,
    advice: edges
      .filter(({ draft }) => draft === undefined)
      .map(({ group }) => ({
        edge: group[0].failure_edge,
        routes: routesOf(group).map(({ route_id }) => route_id),
        advice: REPAIRS[group[0].failure_edge],
      })),
  }
}
