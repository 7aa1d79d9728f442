import { mkdirSync, realpathSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { berthInMeta, type CrewFiles, isCrewId } from "../../domain/crews/crew.ts"
import { CrewUnavailableError, FirstMate } from "../../services/crews.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { type Env, Project } from "../../services/project.ts"
import { exchangeIn } from "../dispatchers/exchange.ts"
import { onDisk, writeWhole } from "../files.ts"
import { gitEnv } from "../git.ts"
import { lastWords } from "../last-words.ts"
import { removeTree } from "../remove-tree.ts"
import { readUntrusted } from "../untrusted-files.ts"
import { findFirstMate } from "./programs.ts"

const MAX_META_BYTES = 64_000
const SEE_DOCTOR = "Run `school doctor`."

/** A scout's commits are discarded, and of the other modes only `local-only` does not push. */
const MODES = {
  change: { flags: ["--mode", "local-only", "--yolo", "off"], contract: "Delivery contract: mode=local-only\n\n" },
  report: { flags: ["--scout"], contract: "" },
}

interface Install {
  readonly script: string
  /** Passed to the script as absolute paths, so that it and we agree. */
  readonly folders: Readonly<Record<"FM_HOME" | "FM_STATE_OVERRIDE" | "FM_DATA_OVERRIDE", string>>
}

const installAt = (found: string, env: Env): Install => {
  const script = realpathSync(found)
  const home = resolve(env["FM_HOME"] || dirname(dirname(script)))
  const folders = {
    FM_HOME: home,
    FM_STATE_OVERRIDE: resolve(env["FM_STATE_OVERRIDE"] || join(home, "state")),
    FM_DATA_OVERRIDE: resolve(env["FM_DATA_OVERRIDE"] || join(home, "data")),
  }
  return { script, folders }
}

const filesIn = ({ folders }: Install, id: string): CrewFiles & { readonly metaPath: string } => ({
  ...exchangeIn(join(folders.FM_DATA_OVERRIDE, id)),
  statusPath: join(folders.FM_STATE_OVERRIDE, `${id}.status`),
  metaPath: join(folders.FM_STATE_OVERRIDE, `${id}.meta`),
})

const asRefusal = ({ problem, fix }: Unavailable): CrewUnavailableError => new CrewUnavailableError({ problem, fix })

export const FirstMateLive: Layer.Layer<FirstMate, never, Process | Project> = Layer.effect(
  FirstMate,
  Effect.gen(function* () {
    const [{ root, env, config, redact }, processes] = [yield* Project, yield* Process]
    const installFor = (id: string): Effect.Effect<Install, CrewUnavailableError> =>
      Effect.suspend(() => {
        const found = findFirstMate(env)
        if (found === undefined)
          return new CrewUnavailableError({
            problem: "fm-spawn.sh was not found.",
            fix: "Set FM_HOME to its checkout.",
          })
        if (!isCrewId(id))
          return new CrewUnavailableError({ problem: `FirstMate takes no id such as "${id}".`, fix: SEE_DOCTOR })
        return onDisk(() => installAt(found, env)).pipe(Effect.mapError(asRefusal))
      })
    return {
      filesOf: (id) => Effect.map(installFor(id), (install) => filesIn(install, id)),
      spawn: ({ id, deliverable, brief, line }) =>
        Effect.gen(function* () {
          const install = yield* installFor(id)
          const { script, folders } = install
          const files = filesIn(install, id)
          const { flags, contract } = MODES[deliverable]
          yield* onDisk(() => {
            // An id that was used before would show its old `done`.
            for (const path of [files.statusPath, files.metaPath, files.reportPath]) removeTree(path)
            mkdirSync(folders.FM_STATE_OVERRIDE, { recursive: true })
            writeWhole(files.briefPath, contract + brief)
          })
          const exited = yield* processes.run({
            argv: [script, id, root, ...flags, "--backend", "orca", "--harness", `${line} __WORKTREE__`],
            cwd: root,
            env: { ...gitEnv(env), ...folders },
            timeoutMs: config.crew.start_timeout,
          })
          if (exited.code !== 0)
            return yield* new CrewUnavailableError({
              problem: `fm-spawn.sh ${lastWords(exited, redact)}`,
              fix: SEE_DOCTOR,
            })
          const meta = yield* onDisk(() => readUntrusted(folders.FM_STATE_OVERRIDE, `${id}.meta`, MAX_META_BYTES))
          return (
            berthInMeta(meta?.bytes.toString() ?? "", id) ??
            (yield* new CrewUnavailableError({
              problem: `FirstMate's meta file is ${meta === null ? "missing" : "garbled"}: it names no Orca worktree.`,
              fix: "Update FirstMate.",
            }))
          )
        }).pipe(Effect.catchTag("Unavailable", asRefusal)),
    }
  }),
)
