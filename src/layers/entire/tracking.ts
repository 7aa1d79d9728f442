import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { valueAt } from "../../domain/agents/preset.ts"
import { parseJson } from "../../domain/json.ts"
import { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { onDisk, readIfPresent } from "../files.ts"
import { gitEnv } from "../git.ts"
import { lastWords } from "../last-words.ts"
import { entireProgram, findEntire, findReviewer } from "./program.ts"

const PATIENCE_MS = 60_000

/** Whether Entire records the sessions in the user's checkout. It starts no subprocess. */
export const entireTracking: Effect.Effect<"not_installed" | "off" | "on", Unavailable, Project> = Effect.flatMap(
  Project,
  ({ root, env }) =>
    onDisk(() => {
      if (findEntire(env) === undefined) return "not_installed"
      const settings = ["settings.local.json", "settings.json"].flatMap((name) =>
        Option.toArray(parseJson(readIfPresent(join(root, ".entire", name))?.toString() ?? "")),
      )
      const said = settings.map((file) => valueAt(file, "enabled")).find((value) => typeof value === "boolean")
      return (said ?? settings.length > 0) ? "on" : "off"
    }),
)

/** Writes hooks into the user's checkout, so they must have asked for it. Their sessions are never pushed. */
export const enableEntireTracking: Effect.Effect<void, Unavailable, Process | Project> = Effect.gen(function* () {
  const { root, env, redact } = yield* Project
  const [program, { name }] = [yield* entireProgram, yield* findReviewer]
  const exited = yield* (yield* Process).run({
    argv: [program, "enable", "--agent", name, "--local", "--skip-push-sessions", "--telemetry=false"],
    cwd: root,
    env: gitEnv(env),
    timeoutMs: PATIENCE_MS,
  })
  if (exited.code !== 0) {
    const problem = `entire enable ${lastWords(exited, redact)}`
    yield* new Unavailable({ service: "entire", problem, fix: "Run `entire enable` yourself." })
  }
})
