import { watch } from "node:fs"
import { basename, dirname, join } from "node:path"
import { StringDecoder } from "node:string_decoder"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import { LAUNCHER } from "../../domain/crews/launcher.ts"
import {
  keepVigil,
  type Limits,
  MAX_STATUS_BYTES,
  type Sighting,
  type Verdict,
  type Vigil,
} from "../../domain/crews/vigil.ts"
import { feedStatus, NO_STATUS, type Status } from "../../domain/status-grammar.ts"
import type { Unavailable } from "../../services/errors.ts"
import { errorCode, onDisk } from "../files.ts"
import { readUntrusted } from "../untrusted-files.ts"
import { follow } from "./follow.ts"

/** For file systems that report no changes, and for a launcher that was killed. */
const BACKSTOP_MS = 15_000

export interface Watched {
  /** The launcher's folder. */
  readonly folder: string
  readonly files: { readonly statusPath: string }
  readonly startedAt: number
}

const numberIn = (folder: string, name: string): number | null => {
  const text = readUntrusted(folder, name, 16)?.bytes.toString() ?? ""
  return /^\d+\n$/.test(text) ? Number(text) : null
}

const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0)
  } catch (cause) {
    return errorCode(cause) !== "ESRCH"
  }
}

/** Each call reads only what was appended since the last. A file that has shrunk is read again from its start. */
const statusReader = (path: string): (() => Pick<Sighting, "status" | "oversized">) => {
  let [status, offset, decoder]: [Status, number, StringDecoder] = [NO_STATUS, 0, new StringDecoder()]
  const read = (): Pick<Sighting, "status" | "oversized"> => {
    const size = follow(path, offset, MAX_STATUS_BYTES, (chunk) => (status = feedStatus(status, decoder.write(chunk))))
    if (size < offset) {
      ;[status, offset, decoder] = [NO_STATUS, 0, new StringDecoder()]
      return read()
    }
    if (size <= MAX_STATUS_BYTES) offset = size
    return { status, oversized: size > MAX_STATUS_BYTES }
  }
  return read
}

/** Looks at a crew's files, as often as it is run. */
export const lookout = ({ folder, files }: Watched): Effect.Effect<Sighting, Unavailable> => {
  const readStatus = statusReader(files.statusPath)
  // A pid that we never saw alive may be another container's, and tells nothing.
  let seenAlive = false
  return onDisk(() => {
    // In this order, whatever an ended agent wrote is read after its end was seen.
    const pid = numberIn(folder, LAUNCHER.pid)
    const alive = pid !== null && isRunning(pid)
    const code = numberIn(folder, LAUNCHER.exit)
    const vanished = seenAlive && !alive
    seenAlive ||= alive
    return { launched: pid !== null, exit: code !== null || vanished ? { code } : null, ...readStatus() }
  })
}

/** Waits for the next change to a crew's files, or for so many milliseconds. No change since the last wait is missed. */
const changesTo = ({
  folder,
  files,
}: Watched): Effect.Effect<(ms: number) => Effect.Effect<void>, never, Scope.Scope> =>
  Effect.gen(function* () {
    const changed = yield* Effect.makeLatch()
    for (const path of [files.statusPath, join(folder, LAUNCHER.exit)]) {
      const watching = Effect.try(() =>
        watch(dirname(path), (_, name) => {
          if (name === null || name === basename(path)) changed.unsafeOpen()
        }).on("error", () => changed.unsafeOpen()),
      )
      yield* Effect.ignore(Effect.acquireRelease(watching, (watcher) => Effect.sync(() => watcher.close())))
    }
    return (ms) =>
      Effect.flatMap(Effect.fork(Effect.delay(changed.open, Math.min(ms, BACKSTOP_MS))), (alarm) =>
        Effect.all([changed.await, Fiber.interrupt(alarm), changed.close], { discard: true }),
      )
  })

/** Waits until there is a verdict on a crew. */
export const watchCrew = (crew: Watched, limits: Limits): Effect.Effect<Verdict, Unavailable> =>
  Effect.gen(function* () {
    const [nextChange, look] = [yield* changesTo(crew), lookout(crew)]
    let vigil: Vigil = { startedAt: crew.startedAt, blockedSince: null }
    for (;;) {
      const now = yield* Clock.currentTimeMillis
      const next = keepVigil(vigil, yield* look, now, limits)
      if (next.kind !== "waiting") return next
      vigil = next.vigil
      yield* nextChange(next.until - now)
    }
  }).pipe(Effect.scoped)

/** An agent's CLI gives its cost and its session only as it exits, a little after the agent's last status line. */
export const awaitExit = (crew: Watched, withinMs: number): Effect.Effect<void, Unavailable> =>
  Effect.gen(function* () {
    const [nextChange, look] = [yield* changesTo(crew), lookout(crew)]
    for (let seen = yield* look; seen.launched && seen.exit === null; seen = yield* look) yield* nextChange(withinMs)
  }).pipe(Effect.scoped, Effect.timeoutOption(withinMs), Effect.asVoid)
