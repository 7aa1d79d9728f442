import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Preset } from "../../domain/agents/preset.ts"
import type { AgentRequest } from "../../services/agents.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { scratchFolder } from "../scratch.ts"
import { furnishHome, heldByCli, type Home, noHome } from "./home.ts"
import { signalThrough } from "./signal.ts"

/** What a preset or a custom command adds to a run. */
export interface Launch extends Home {
  readonly argv: (command: ReadonlyArray<string>) => ReadonlyArray<string>
  readonly stdin: string
  readonly write: ReadonlyArray<string>
  readonly resultFile?: string
  /** Asks the CLI to stop and to report its cost. False if it cannot be asked. */
  readonly interrupt: () => boolean
}

/** Its input is a file: Node's pipes are sockets, which a script cannot open as `/dev/stdin`. */
export const customLaunch = ({ promptFile }: AgentRequest): Effect.Effect<Launch, never, Project> =>
  Effect.map(Project, (project) => ({
    ...noHome(project),
    argv: (command) => ["/bin/sh", "-c", 'exec "$@" < "$0"', promptFile, ...command],
    stdin: "",
    write: [],
    interrupt: () => false,
  }))

/** A sandbox passes no signal on, so one that is named in the pipe `$0` is sent from inside it. */
const RELAY = 'mkfifo "$0" && { (read -r name; kill -s "$name" $$) <> "$0" > /dev/null 2>&1 & }; exec "$@"'

export const presetLaunch = (
  request: AgentRequest,
  preset: Preset,
): Effect.Effect<Launch, Unavailable, Process | Project | Scope.Scope> =>
  Effect.gen(function* () {
    const { agent, access, prompt, promptFile, folders = [] } = request
    const project = yield* Project
    const { env, config } = project
    const scratch = yield* scratchFolder(yield* onDisk(() => cacheDir(project)))
    const capability = yield* onDisk(() => request.capability && heldByCli(request.capability, agent, preset, env))
    const home = yield* furnishHome(agent, preset, agent.profile ?? capability?.profile ?? null, join(scratch, "home"))
    const [resultFile, signals] = [join(scratch, "result.json"), join(scratch, "signals")]
    const confined = config.sandbox !== "off"
    const args = preset.args({ agent, access, capability, confined, folders, prompt, promptFile, resultFile })
    const relay = preset.reportsOnSigint ? ["/bin/sh", "-c", RELAY, signals] : []
    return {
      ...home,
      argv: (command) => [...relay, ...command, ...args],
      stdin: prompt,
      write: [scratch],
      resultFile,
      interrupt: () => signalThrough(signals, "INT"),
    }
  })
