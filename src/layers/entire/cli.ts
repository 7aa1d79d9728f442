import { join } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Entire } from "../../services/entire.ts"
import { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { Sandbox } from "../../services/sandbox.ts"
import type { Workspace } from "../../services/workspaces.ts"
import { agentEnv } from "../agents/environment.ts"
import { furnishHome } from "../agents/home.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { lastWords } from "../last-words.ts"
import { scratchFolder } from "../scratch.ts"
import { entireProgram, findReviewer } from "./program.ts"

type Needs = Process | Project | Sandbox

/** What `--configure` makes when it is given no name. */
const ENTIRES_OWN_PROFILE = "general"

const review = (checkout: Workspace, base: string): Effect.Effect<string, Unavailable, Needs> =>
  Effect.gen(function* () {
    const [project, sandbox, program] = [yield* Project, yield* Sandbox, yield* entireProgram]
    const { profile, timeout } = project.config.entire
    const { name, agent, preset } = yield* findReviewer
    const scratch = yield* scratchFolder(yield* onDisk(() => cacheDir(project)))
    const home = yield* furnishHome(agent, preset, null, join(scratch, "home"))
    const { redact } = home
    // Its hooks call `entire` by name.
    const PATH = `${project.env["PATH"] ?? ""}:${join(program, "..")}`
    const env = {
      ...agentEnv(agent, preset, project.env, project.config),
      ...home.env,
      PATH,
      ENTIRE_TELEMETRY_OPTOUT: "1",
    }
    const confinement = {
      network: true,
      read: [program, ...checkout.readPaths, ...home.read],
      write: [checkout.path, scratch],
    }
    let timeoutMs = timeout
    const entire = (...args: ReadonlyArray<string>): Effect.Effect<string, Unavailable> =>
      Effect.gen(function* () {
        const exited = yield* sandbox.run({ argv: [program, ...args], cwd: checkout.path, env, timeoutMs }, confinement)
        timeoutMs = Math.max(timeoutMs - exited.ms, 1)
        yield* Effect.forEach(home.logins, ({ sync }) => Effect.ignore(sync))
        if (exited.code === 0 && !exited.timedOut) return redact(exited.stdout.toString())
        const [problem, fix] = exited.timedOut
          ? [`Entire did not finish within ${Duration.format(timeout)}.`, "Raise `entire.timeout`."]
          : [`entire ${args[0]} ${lastWords(exited, redact)}`, "Run `school doctor`."]
        return yield* new Unavailable({ service: "entire", problem, fix })
      })
    // A fresh checkout has neither the reviewer's hooks nor a profile that names it.
    yield* entire("agent", "add", name)
    const named = profile === ENTIRES_OWN_PROFILE ? [] : ["--profile", profile]
    yield* entire("review", ...named, "--configure", "--set-agents", name, "--local")
    return yield* entire("review", "--profile", profile, "--base", base)
  }).pipe(Effect.scoped)

/** Entire and its reviewer run in the sandbox, with that agent's login and no other credential. */
export const EntireLive: Layer.Layer<Entire, never, Needs> = Layer.effect(
  Entire,
  Effect.map(Effect.context<Needs>(), (needs) => ({
    review: (checkout, base) => Effect.provide(review(checkout, base), needs),
  })),
)
