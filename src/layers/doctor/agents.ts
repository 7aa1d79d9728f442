import { writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { presetOf } from "../../domain/agents/presets.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import { JudgeRole } from "../../domain/evidence.ts"
import { unchecked } from "../../domain/gate/result.ts"
import { issueOf } from "../../domain/issue.ts"
import { Agents } from "../../services/agents.ts"
import { Judges } from "../../services/judges.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { Workspaces } from "../../services/workspaces.ts"
import { cacheDir } from "../cache-dir.ts"
import { agentVariables, exchangeIn } from "../dispatchers/exchange.ts"
import { onDisk } from "../files.ts"
import { scratchFolder } from "../scratch.ts"
import { type Check, check, type Trouble, trouble } from "./check.ts"

const PATIENCE_MS = 120_000
const PROMPT =
  "This is a check that you can be reached. Use no tool and change nothing. Answer with the one word: ready\n"
const ISSUE = issueOf({ id: "doctor", title: "What is 2 + 2?", body: "A check that you can be reached. Use no tool." })

type Needs = Agents | Judges | Project | Repository | Workspaces

/** One real call, made as a route makes it: in the sandbox, in a checkout that is thrown away. */
const callAgent = (agent: AgentConfig): Effect.Effect<string, Trouble, Needs> =>
  Effect.gen(function* () {
    const [agents, project] = [yield* Agents, yield* Project]
    yield* agents.check(agent)
    const { commit } = yield* (yield* Repository).tip
    const workspace = yield* (yield* Workspaces).acquire({ commit, purpose: "agent" })
    const exchange = exchangeIn(yield* scratchFolder(yield* onDisk(() => cacheDir(project))))
    yield* onDisk(() => writeFileSync(exchange.briefPath, PROMPT))
    const { ending, note, usage } = yield* agents.run({
      agent: { ...agent, timeout: Math.min(agent.timeout, PATIENCE_MS) },
      prompt: PROMPT,
      promptFile: exchange.briefPath,
      cwd: workspace.path,
      folders: [exchange.folder],
      access: "write",
      env: agentVariables({ issue: ISSUE, attempt: 1 }, exchange),
      confinement: { read: workspace.readPaths, write: [] },
    })
    const fix =
      presetOf(agent) === null
        ? "Check its `command` and `env`, and `sandbox_paths`, in .school/config.yaml."
        : "Check that it answers when you run it yourself."
    if (ending !== "done") return yield* trouble(note, fix)
    return usage.usd === null ? "answered; it reports no cost, so only the budgets of time limit it" : "answered"
  }).pipe(Effect.scoped)

const callJudge = (role: JudgeRole): Effect.Effect<string, Trouble, Needs> =>
  Effect.gen(function* () {
    const { verdict, reason } = yield* (yield* Judges).review(role, {
      dispatchId: "doctor",
      issue: ISSUE,
      deliverable: "report",
      requests: [],
      base: (yield* (yield* Repository).tip).commit,
      commit: null,
      report: "2 + 2 is 4.",
      gate: unchecked("not_applicable", "the issue asks for a report, not a change"),
      sensor: null,
    })
    return verdict === "not_run"
      ? yield* trouble(reason, `Check \`judges.${role}\` in .school/config.yaml.`)
      : "answered"
  })

/** A judge that is just one of the agents is not paid for again. */
export const checkAgents: Effect.Effect<ReadonlyArray<Check>, never, Needs> = Effect.gen(function* () {
  const { judges } = (yield* Project).config
  const approved = yield* Effect.either((yield* Agents).approved)
  const agents = yield* Either.isLeft(approved)
    ? Effect.all([check("agent", "fail", approved.left)])
    : Effect.forEach(approved.right, (agent) => check(`agent ${agent.name}`, "fail", callAgent(agent)), {
        concurrency: 4,
      })
  const judged = yield* Effect.forEach(JudgeRole.literals, (role) => {
    const { agent, command, base_url, model } = judges[role]
    const name = `judge ${role.toUpperCase()}`
    const same = agent === undefined ? agents[0] : agents.find((row) => row.name === `agent ${agent}`)
    return same === undefined || (command ?? base_url ?? model) !== undefined
      ? check(name, "fail", callJudge(role))
      : Effect.succeed({ ...same, name, detail: `is the ${same.name} above`, fix: null })
  })
  return [...agents, ...judged]
})
