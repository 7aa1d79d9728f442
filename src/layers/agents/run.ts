import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { conclude, MAX_ERRORS_IN_A_ROW } from "../../domain/agents/conclusion.ts"
import type { Preset, Transcript } from "../../domain/agents/preset.ts"
import { presetOf } from "../../domain/agents/presets.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import { addUsage, NO_USAGE } from "../../domain/evidence.ts"
import { parseJson } from "../../domain/json.ts"
import { redactor } from "../../domain/redaction.ts"
import { bounded } from "../../domain/text.ts"
import type { AgentRequest, AgentRun } from "../../services/agents.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { isMadeWritable } from "../sandbox/view.ts"
import { scratchFolder } from "../scratch.ts"
import { readUntrusted } from "../untrusted-files.ts"
import { agentEnv } from "./environment.ts"
import { furnishHome, heldByCli, type Home } from "./home.ts"
import { listen } from "./listener.ts"
import { locateAgent } from "./program.ts"
import { watchForSleep } from "./sleep.ts"

const MAX_LOG = 2_500_000
const MAX_RESULT_BYTES = 1_000_000
const ENDED_BY_US = { code: null, signal: "SIGTERM", timedOut: false }

export type RunNeeds = Process | Project | Sandbox | LocalStore

/** What a preset or a custom command adds to a run. */
interface Launch extends Home {
  readonly argv: (command: ReadonlyArray<string>) => ReadonlyArray<string>
  readonly stdin: string
  readonly write: ReadonlyArray<string>
  readonly withResult: (transcript: Transcript) => Transcript
}

/** Its input is a file: Node's pipes are sockets, which a script cannot open as `/dev/stdin`. */
const customLaunch = ({ prompt }: AgentRequest): Effect.Effect<Launch, Unavailable, Project | Scope.Scope> =>
  Effect.gen(function* () {
    const project = yield* Project
    const promptFile = join(yield* scratchFolder(yield* onDisk(() => cacheDir(project))), "prompt.md")
    yield* onDisk(() => writeFileSync(promptFile, prompt))
    return {
      argv: (command) => ["/bin/sh", "-c", 'exec "$@" < "$0"', promptFile, ...command],
      stdin: "",
      env: {},
      read: [promptFile],
      write: [],
      logins: [],
      withResult: (transcript) => transcript,
    }
  })

const presetLaunch = (
  request: AgentRequest,
  preset: Preset,
): Effect.Effect<Launch, Unavailable, Process | Project | Scope.Scope> =>
  Effect.gen(function* () {
    const { agent, access, prompt, folders = [] } = request
    const project = yield* Project
    const { env, config } = project
    const scratch = yield* scratchFolder(yield* onDisk(() => cacheDir(project)))
    const capability = yield* onDisk(() => request.capability && heldByCli(request.capability, agent, preset, env))
    const home = yield* furnishHome(agent, preset, agent.profile ?? capability?.profile ?? null, join(scratch, "home"))
    const [promptFile, resultFile] = [join(scratch, "prompt.md"), join(scratch, "result.json")]
    yield* onDisk(() => writeFileSync(promptFile, prompt))
    const confined = config.sandbox !== "off"
    const args = preset.args({ agent, access, capability, confined, folders, prompt, promptFile, resultFile })
    return {
      ...home,
      argv: (command) => [...command, ...args],
      stdin: prompt,
      write: [scratch],
      withResult: (transcript) =>
        Option.match(parseJson(readUntrusted(scratch, "result.json", MAX_RESULT_BYTES)?.bytes.toString() ?? ""), {
          onNone: () => transcript,
          onSome: (result) => (preset.prints === "text" ? preset.read(transcript, result) : transcript),
        }),
    }
  })

export const missingProgram = (agent: AgentConfig, program: string): { problem: string; fix: string } => {
  const install = presetOf(agent)?.install
  return {
    problem: `${agent.name} cannot start: ${program} was not found, or is not executable.`,
    fix: install === undefined ? "Correct its command in .school/config.yaml." : `To install it: ${install}`,
  }
}

const runOnce = (request: AgentRequest): Effect.Effect<{ run: AgentRun; superseded: boolean }, Unavailable, RunNeeds> =>
  Effect.gen(function* () {
    const { agent, cwd, confinement, folders = [], logRef } = request
    const project = yield* Project
    const store = yield* LocalStore
    const preset = presetOf(agent)
    const located = yield* onDisk(() => locateAgent(agent, cwd, project, request.env?.["PATH"]))
    if (typeof located === "string") {
      const { problem, fix } = missingProgram(agent, located)
      const note = project.redact(`${problem} ${fix}`)
      const run: AgentRun = { ending: "outage", note, usage: NO_USAGE, runtime: {}, answer: "" }
      return { run, superseded: false }
    }
    const launch = yield* preset === null ? customLaunch(request) : presetLaunch(request, preset)
    const env = { ...agentEnv(agent, preset, project.env, project.config), ...request.env, ...launch.env }
    const redact = (text: string): string => {
      const values = launch.logins.flatMap(({ secrets }) => [...secrets])
      return project.redact(values.length === 0 ? text : redactor({ values })(text))
    }
    const hopeless = yield* Deferred.make<typeof ENDED_BY_US>()
    const { onStdout, onStderr, end } = listen(preset, ({ errorsInARow }) => {
      if (errorsInARow >= MAX_ERRORS_IN_A_ROW) Deferred.unsafeDone(hopeless, Effect.succeed(ENDED_BY_US))
    })
    yield* Effect.addFinalizer(() => {
      const { stdout, stderr } = end()
      const log = bounded(redact([stderr, stdout].filter(Boolean).join("\n\n")), MAX_LOG)
      return logRef === undefined || log === "" ? Effect.void : Effect.ignore(store.write(logRef, `${log}\n`))
    })
    const slept = yield* watchForSleep
    const began = performance.now()
    const own = [cwd, ...folders]
    const running = (yield* Sandbox).run(
      {
        argv: launch.argv(located.argv),
        cwd,
        env,
        stdin: launch.stdin,
        timeoutMs: agent.timeout,
        keepBytes: 1,
        onStdout,
        onStderr,
      },
      {
        network: true,
        read: [
          ...(request.access === "read" ? own : []),
          ...located.read.filter((path) => !isMadeWritable(project, path)),
          ...launch.read,
          ...(confinement?.read ?? []),
        ],
        write: [...(request.access === "write" ? own : []), ...launch.write, ...(confinement?.write ?? [])],
        mounts: confinement?.mounts,
      },
    )
    // An interrupted race does not wait for its sides. The scope does, so the agent is gone before its work is captured.
    const fiber = yield* Effect.forkScoped(running)
    const exited = yield* Effect.raceFirst(Fiber.join(fiber), Deferred.await(hopeless))
    yield* Fiber.interrupt(fiber)
    yield* Effect.forEach(launch.logins, ({ sync }) => Effect.ignore(sync))
    const heard = end()
    const said = launch.withResult(heard.transcript)
    const transcript = { ...said, answer: redact(said.answer), error: said.error && redact(said.error) }
    const exit = {
      ...exited,
      confined: project.config.sandbox !== "off",
      slept: slept(),
      stderr: redact(heard.stderr),
      ms: Math.round(performance.now() - began),
    }
    const now = { ms: Date.now(), timeZone: project.env["TZ"] }
    const superseded = launch.logins.some((login) => login.superseded())
    return { run: { ...conclude(agent, transcript, exit, now), answer: said.answer, redact }, superseded }
  }).pipe(Effect.scoped)

/** Two agents may refresh one login at the same moment. The one that lost runs once more, with the winner's tokens. */
export const runAgent = (request: AgentRequest): Effect.Effect<AgentRun, Unavailable, RunNeeds> =>
  Effect.gen(function* () {
    const { run, superseded } = yield* runOnce(request)
    if (run.auth !== true || !superseded) return run
    const again = yield* runOnce(request)
    return { ...again.run, usage: addUsage(run.usage, again.run.usage) }
  })
