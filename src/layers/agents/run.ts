import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { conclude, MAX_ERRORS_IN_A_ROW } from "../../domain/agents/conclusion.ts"
import { type Transcript, usageOf } from "../../domain/agents/preset.ts"
import { presetOf } from "../../domain/agents/presets.ts"
import { addUsage, NO_USAGE, type Usage } from "../../domain/evidence.ts"
import type { AgentRequest, AgentRun } from "../../services/agents.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { LocalStore } from "../../services/local-store.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { type Confinement, Sandbox } from "../../services/sandbox.ts"
import { onDisk } from "../files.ts"
import { isMadeWritable } from "../sandbox/view.ts"
import { agentEnv } from "./environment.ts"
import { customLaunch, type Launch, presetLaunch } from "./launch.ts"
import { listen, storeLog } from "./listener.ts"
import { locateAgent, type Located, missingProgram } from "./program.ts"
import { REPORT_WITHIN_MS } from "./signal.ts"
import { watchForSleep } from "./sleep.ts"

const ENDED_BY_US = { code: null, signal: "SIGTERM", timedOut: false }

export type RunNeeds = Process | Project | Sandbox | LocalStore

const confinementOf = (
  { access, cwd, folders = [], confinement }: AgentRequest,
  located: Located,
  launch: Launch,
  project: Project["Type"],
): Confinement => ({
  network: true,
  read: [
    ...(access === "read" ? [cwd, ...folders] : []),
    ...located.read.filter((path) => !isMadeWritable(project, path)),
    ...launch.read,
    ...(confinement?.read ?? []),
  ],
  write: [...(access === "write" ? [cwd, ...folders] : []), ...launch.write, ...(confinement?.write ?? [])],
  mounts: confinement?.mounts,
  checkout: confinement?.checkout,
})

const runOnce = (
  request: AgentRequest,
  earlier: Usage,
): Effect.Effect<{ run: AgentRun; superseded: boolean }, Unavailable, RunNeeds> =>
  Effect.gen(function* () {
    const { agent, cwd, logRef, onSpent } = request
    const project = yield* Project
    const preset = presetOf(agent)
    const located = yield* onDisk(() => locateAgent(agent, cwd, project, request.env?.["PATH"]))
    if (typeof located === "string") {
      const { problem, fix } = missingProgram(agent, located)
      const note = project.redact(`${problem} ${fix}`)
      const run: AgentRun = { ending: "outage", note, usage: earlier, runtime: {}, answer: "" }
      return { run, superseded: false }
    }
    const launch = yield* preset === null ? customLaunch(request) : presetLaunch(request, preset)
    const { argv, stdin, redact, logins } = launch
    const env = { ...agentEnv(agent, preset, project.env, project.config), ...request.env, ...launch.env }

    const began = performance.now()
    const spent = (transcript: Transcript): Usage =>
      addUsage(earlier, usageOf(transcript, Math.round(performance.now() - began)))
    const hopeless = yield* Deferred.make<typeof ENDED_BY_US>()
    const { onStdout, onStderr, soFar, end } = listen(preset, launch.resultFile, (transcript, before) => {
      if (transcript.usd !== before.usd) onSpent?.(spent(transcript))
      if (transcript.errorsInARow >= MAX_ERRORS_IN_A_ROW) Deferred.unsafeDone(hopeless, Effect.succeed(ENDED_BY_US))
    })
    const slept = yield* watchForSleep(() => onSpent?.(spent(soFar())))
    if (logRef !== undefined) yield* Effect.addFinalizer(() => Effect.ignore(storeLog(logRef, end(), redact)))

    // An interrupted race does not wait for its sides. The scope does, so the agent is gone before its work is captured.
    const fiber = yield* (yield* Sandbox)
      .run(
        { argv: argv(located.argv), cwd, env, stdin, truePipes: preset === null, keepBytes: 1, onStdout, onStderr },
        confinementOf(request, located, launch, project),
      )
      .pipe(Effect.forkScoped)
    // What a CLI says of being stopped is not why it was: of that, only its cost counts.
    let atStop: Transcript | undefined
    const stop = Effect.gen(function* () {
      atStop = soFar()
      // The wait's time limit must work in a finalizer too.
      const reported = Effect.interruptible(Effect.timeoutOption(Fiber.await(fiber), REPORT_WITHIN_MS))
      if (launch.interrupt()) yield* Effect.flatten(Effect.forkDaemon(reported))
      yield* Fiber.interrupt(fiber)
    })
    const cutOff = Effect.zipRight(
      stop,
      Effect.sync(() => onSpent?.(spent(end().transcript))),
    )
    const exited = yield* Effect.raceFirst(Fiber.join(fiber), Deferred.await(hopeless)).pipe(
      Effect.timeoutTo({
        duration: agent.timeout,
        onSuccess: (ended) => ended,
        onTimeout: () => ({ ...ENDED_BY_US, timedOut: true }),
      }),
      Effect.tap(() => (fiber.unsafePoll() === null ? stop : Effect.void)),
      Effect.onInterrupt(() => cutOff),
    )
    yield* Effect.forEach(logins, ({ sync }) => Effect.ignore(sync))

    const { transcript, answerCut, stderr } = end()
    const usage = spent(transcript)
    const said = preset?.prints === "events" ? (atStop ?? transcript) : transcript
    const exit = { ...exited, confined: project.config.sandbox !== "off", slept: slept(), stderr, ms: usage.ms }
    const outcome = conclude(agent, said, exit, { ms: Date.now(), timeZone: project.env["TZ"] }, redact)
    const run = { ...outcome, usage, answer: said.answer, answerCut, redact }
    return { run, superseded: logins.some((login) => login.superseded()) }
  }).pipe(Effect.scoped)

/** Two agents may refresh one login at the same moment. The one that lost runs once more, with the winner's tokens. */
export const runAgent = (request: AgentRequest): Effect.Effect<AgentRun, Unavailable, RunNeeds> =>
  Effect.gen(function* () {
    const { run, superseded } = yield* runOnce(request, NO_USAGE)
    return run.auth === true && superseded ? (yield* runOnce(request, run.usage)).run : run
  })
