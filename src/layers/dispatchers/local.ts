import { mkdirSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { agentNamed } from "../../domain/agents/presets.ts"
import { renderBrief } from "../../domain/brief.ts"
import { captureRef, type Delivery, type Order, runFile } from "../../domain/dispatch.ts"
import { type AgentRequest, Agents, type AgentRun } from "../../services/agents.ts"
import type { Dispatcher } from "../../services/dispatcher.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import type { Toolchain } from "../../services/toolchain.ts"
import { type Workspace, Workspaces } from "../../services/workspaces.ts"
import { onDisk } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import {
  CUT_OFF,
  cutOffRun,
  type Dispatched,
  type Ended,
  endingOf,
  startTally,
  storedEnded,
  storeEnded,
} from "./ended.ts"
import { agentVariables, exchangeOf, writtenReport, writtenStatus } from "./exchange.ts"
import { formatChanged } from "./format.ts"
import { type Setup, setUp } from "./setup.ts"
import { isTooLarge, mindExcess, mindSubmodules } from "./uncaptured.ts"

type Needs = Agents | LocalStore | Project | Repository | Toolchain | Workspaces
type Step<A, R = Needs> = Effect.Effect<A, Unavailable, R>

/** Briefs the agent and runs it in a workspace. */
export const briefAndRun = (
  order: Order,
  workspace: Workspace,
  { plan, prepared, trouble }: Setup,
  onSpent?: AgentRequest["onSpent"],
): Step<AgentRun, Agents | LocalStore | Project> =>
  Effect.gen(function* () {
    const { id, agent } = order.dispatch
    const exchange = yield* exchangeOf(order)
    const commands = plan && [...plan.build, ...plan.checks, ...plan.commands]
    const sharedDependencies = prepared?.confinement.mounts?.some(({ writable }) => !writable)
    const submodules = workspace.submodules?.paths
    const brief = renderBrief(order, { ...exchange, commands, setupTrouble: trouble, sharedDependencies, submodules })
    yield* (yield* LocalStore).write(runFile(id, "brief.md"), brief)
    yield* onDisk(() => {
      mkdirSync(exchange.folder, { recursive: true })
      writeFileSync(exchange.briefPath, brief)
    })
    return yield* (yield* Agents).run({
      agent: agentNamed(agent, (yield* Project).config.agents),
      prompt: brief,
      promptFile: exchange.briefPath,
      cwd: workspace.path,
      folders: [exchange.folder],
      access: "write",
      capability: order.capability,
      env: { ...prepared?.env, ...agentVariables(order, exchange) },
      confinement: {
        write: [],
        ...prepared?.confinement,
        read: [...workspace.readPaths, ...(prepared?.confinement.read ?? [])],
      },
      logRef: runFile(id, "agent.log"),
      onSpent,
    })
  })

/** Stores the report and the ending, from what the run returned and what the agent wrote. */
export const recordRun = (order: Dispatched, run: AgentRun): Step<Ended, LocalStore | Project> =>
  Effect.gen(function* () {
    const exchange = yield* exchangeOf(order)
    const written = yield* onDisk(() => ({ status: writtenStatus(exchange), report: writtenReport(exchange) }))
    const { ended, report } = yield* endingOf(order, run, written)
    yield* storeEnded(order, ended)
    if (ended.reportRef !== null) yield* (yield* LocalStore).write(ended.reportRef, report)
    yield* Effect.ignore(onDisk(() => removeTree(exchange.folder)))
    return ended
  })

/** Marks a capture that found no change, and so left no ref. */
const unchangedRef = ({ dispatch }: Order): string => runFile(dispatch.id, "unchanged")

/** Captures the workspace, which an interruption must not stop, and then formats finished work, which it may. */
const deliver = (order: Order, said: Ended, workspace: Workspace, { plan, prepared }: Setup): Step<Delivery> =>
  Effect.gen(function* () {
    if (order.deliverable === "report") return { ...said, commit: null }
    const ended = yield* mindSubmodules(
      order,
      said,
      workspace.path,
      yield* workspace.submodules?.edits ?? Effect.succeed([]),
    )
    const { id, start, base, parents } = order.dispatch
    const capture = { path: workspace.path, start, base, parents, message: order.commitMessage, ref: captureRef(id) }
    const commit = yield* Effect.catchIf((yield* Workspaces).capture(capture), isTooLarge, Effect.succeed)
    if (commit !== null && typeof commit !== "string")
      return { ...(yield* mindExcess(order, ended, commit)), commit: null }
    if (commit === null) yield* (yield* LocalStore).write(unchangedRef(order), "")
    if (commit === null || ended.ending !== "done" || prepared === undefined || !plan?.format.length)
      return { ...ended, commit }
    return { ...ended, commit: yield* Effect.interruptible(formatChanged(commit, capture, plan.format, prepared)) }
  })

const dispatch = (
  order: Order,
  started: Effect.Effect<void>,
): Effect.Effect<Delivery, Unavailable, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const { id, start, base, base_ref: branch } = order.dispatch
    const workspace = yield* (yield* Workspaces).acquire({
      commit: start,
      purpose: "agent",
      base: { branch, commit: base },
      heldFor: id,
    })
    const setup = yield* setUp(base, workspace)
    const onSpent = yield* startTally(order)
    yield* started
    const settle = (run: AgentRun, formatting: Setup): Step<Delivery> =>
      Effect.flatMap(recordRun(order, run), (ended) => deliver(order, ended, workspace, formatting))
    return yield* Effect.uninterruptibleMask((restore) =>
      restore(briefAndRun(order, workspace, setup, onSpent)).pipe(
        Effect.onInterrupt(() => Effect.ignore(Effect.flatMap(cutOffRun(order), (run) => settle(run, {})))),
        Effect.flatMap((run) => settle(run, setup)),
      ),
    )
  })

/** How a run that we lost sight of had ended. Its report may not have been stored yet. */
const recall = (order: Order): Step<Ended> =>
  Effect.gen(function* () {
    const stored = yield* storedEnded(order)
    if (stored === null) return yield* recordRun(order, yield* cutOffRun(order))
    const { reportRef, ...outcome } = stored
    if (reportRef === null || (yield* (yield* LocalStore).read(reportRef)) !== null) return stored
    const ended = yield* recordRun(order, { ...outcome, answer: "" })
    const lost = order.deliverable === "report" && ended.reportRef === null
    return lost ? yield* recordRun(order, { ...CUT_OFF, usage: outcome.usage }) : ended
  })

const recover = (order: Order): Effect.Effect<Delivery, Unavailable, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const { id, base } = order.dispatch
    const ended = yield* recall(order)
    const captured = yield* (yield* Repository).resolve(captureRef(id))
    const workspace = yield* (yield* Workspaces).abandoned(id)
    if (captured !== null) return { ...ended, commit: captured }
    const finished = ended.ending === "done"
    if (workspace !== null)
      return yield* deliver(order, ended, workspace, finished ? yield* setUp(base, workspace) : {})
    const lost =
      finished && order.deliverable === "change" && (yield* (yield* LocalStore).read(unchangedRef(order))) === null
    const note = "The agent had finished, but its workspace was gone before its work was captured."
    return { ...ended, ...(lost && { ending: "interrupted", note }), commit: null }
  })

/** Runs an agent on this machine, in the sandbox. It dies with us, so there is never one to adopt or to stop. */
export const makeLocalDispatcher: Effect.Effect<Dispatcher, never, Needs> = Effect.map(
  Effect.context<Needs>(),
  (needs) => ({
    dispatch: (order, started) =>
      Effect.provide(
        Effect.scoped(
          dispatch(
            order,
            Effect.suspend(() => started({})),
          ),
        ),
        needs,
      ),
    recover: (order) => Effect.provide(Effect.scoped(recover(order)), needs),
  }),
)
