import { createHash } from "node:crypto"
import { readdirSync, rmSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { Run } from "../../domain/gate/run.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { RunCache, type RunKey } from "../../services/run-cache.ts"
import { ifPresent, onDisk, readIfPresent, writeWhole } from "../files.ts"

const MAX_RUNS = 400
const MAX_BYTES = 100_000_000
/** Looking at every file after each run would cost more than a quick run does, so it waits for this share of a limit. */
const TRIM_AFTER = 0.1

const decode = S.decodeOption(S.parseJson(Run))

const digest = (tree: string, { overlay, recipe }: RunKey): string => {
  const hash = createHash("sha256").update(JSON.stringify([tree, recipe]))
  for (const [path, file] of overlay) {
    const content = file instanceof Uint8Array ? createHash("sha256").update(file).digest("hex") : file
    hash.update(JSON.stringify([path, content]))
  }
  return hash.digest("hex")
}

/** Drops the runs that were used least recently. */
const trim = (folder: string): void => {
  const files = readdirSync(folder)
    .flatMap((name) => ifPresent(() => ({ name, stat: statSync(join(folder, name)) })) ?? [])
    .sort((a, b) => b.stat.mtimeMs - a.stat.mtimeMs)
  let bytes = 0
  for (const [index, { name, stat }] of files.entries())
    if ((bytes += stat.size) > MAX_BYTES || index >= MAX_RUNS) rmSync(join(folder, name), { force: true })
}

const recall = (path: string): Run | null => {
  const saved = readIfPresent(path)
  const run = saved && Option.getOrNull(decode(saved.toString()))
  if (run !== null) ifPresent(() => utimesSync(path, new Date(), new Date()))
  return run
}

export const RunCacheLive: Layer.Layer<RunCache, never, Git | Project> = Layer.effect(
  RunCache,
  Effect.gen(function* () {
    const git = yield* Git
    const folder = join((yield* Project).storeDir, "gate")
    const turns = new Map<string, { readonly lock: Effect.Semaphore; users: number }>()
    let written = TRIM_AFTER

    const inTurn = (id: string, work: Effect.Effect<Run, Unavailable>): Effect.Effect<Run, Unavailable> =>
      Effect.acquireUseRelease(
        Effect.sync(() => {
          const turn = turns.get(id) ?? { lock: Effect.unsafeMakeSemaphore(1), users: 0 }
          turns.set(id, turn)
          turn.users++
          return turn
        }),
        ({ lock }) => lock.withPermits(1)(work),
        (turn) => Effect.sync(() => --turn.users === 0 && turns.delete(id)),
      )

    const keep = (path: string, run: Run): void => {
      const text = JSON.stringify(run)
      writeWhole(path, text)
      written += Math.max(1 / MAX_RUNS, text.length / MAX_BYTES)
      if (written < TRIM_AFTER) return
      written = 0
      trim(folder)
    }

    return {
      through: (key, run) =>
        Effect.flatMap(git.object(`${key.commit}^{tree}`), (tree) => {
          const path = join(folder, `${digest(tree?.id ?? key.commit, key)}.json`)
          return inTurn(
            path,
            Effect.flatMap(
              onDisk(() => (key.fresh ? null : recall(path))),
              (kept) =>
                kept
                  ? Effect.succeed(kept)
                  : Effect.tap(run, (done) => onDisk(() => key.keeps(done) && keep(path, done))),
            ),
          )
        }),
    }
  }),
)
