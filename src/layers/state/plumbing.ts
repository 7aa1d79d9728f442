import { rmSync, statSync } from "node:fs"
import { relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { byText } from "../../domain/learning/scores.ts"
import { Unavailable } from "../../services/errors.ts"
import type { Git, GitOptions } from "../../services/git.ts"
import type { Exited } from "../../services/process.ts"
import type { Project } from "../../services/project.ts"
import { diskFailure, onDisk } from "../files.ts"
import { gitFailure } from "../git.ts"
import type { RefWriter } from "./ref-writer.ts"

/** git holds a ref's lock for a moment. One that we watch for this long, or that is much older, was left by a crash. */
const LOCK_WATCH_MS = 5000
const LOCK_POLL_MS = 50
const OUR_LOCK = /^refs\/(?:school\/|(?:heads|remotes\/.+)\/school(?:-state\.lock$|\/))/
const STALE_MS = { ours: 60_000, shared: 600_000 }

// What was pending is deleted once it is committed, so the commit must outlast a power cut. git flushes only packs.
const IMPORT = ["core.ignoreCase=false", "core.fsync=objects", "core.fsyncMethod=batch"]
  .flatMap((setting) => ["-c", setting])
  .concat("fast-import", "--quiet")

export interface Draft {
  readonly parent: string | null
  readonly message: string
  /** By path under `data/`. Null removes the file. */
  readonly files: ReadonlyMap<string, string | null>
}

export interface RefMove {
  readonly ref: string
  readonly from: string | null
  readonly to: string | null
}

/** Writes to the user's repository that touch neither its index nor its files. */
export interface Plumbing {
  /** Outwaits a lock that stops the command, or clears a stale one, and runs it again. */
  readonly exec: (args: ReadonlyArray<string>, options?: GitOptions) => Effect.Effect<Exited, Unavailable>
  readonly resolve: (ref: string) => Effect.Effect<string | null, Unavailable>
  /** The ids of the new commits, which no ref names yet. */
  readonly commit: (drafts: ReadonlyArray<Draft>) => Effect.Effect<ReadonlyArray<string>, Unavailable>
  /** All or none. False if a ref was not where it had to be. */
  readonly move: (moves: ReadonlyArray<RefMove>) => Effect.Effect<boolean, Unavailable>
  readonly isCheckedOut: (ref: string) => Effect.Effect<boolean, Unavailable>
  readonly isAncestor: (older: string, newer: string) => Effect.Effect<boolean, Unavailable>
}

const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`

/** A commit for `git fast-import`. The reset keeps it from writing the ref that it insists on naming. */
const importOf = ({ parent, message, files }: Draft): string =>
  [
    "commit refs/school/import\nmark :1\n",
    `committer school <school@localhost> ${Math.floor(Date.now() / 1000)} +0000\n`,
    data(message),
    parent === null ? "" : `from ${parent}\n`,
    // git stores each file as a change to the one before it, so those of a kind go together.
    ...[...files]
      .sort(([a], [b]) => byText(a, b))
      .map(([path, text]) => (text === null ? `D data/${path}\n` : `M 100644 inline data/${path}\n${data(text)}`)),
    "\nget-mark :1\nreset refs/school/import\n\n",
  ].join("")

const commandOf = ({ ref, from, to }: RefMove): string =>
  from === null ? `create ${ref} ${to}\n` : to === null ? `delete ${ref} ${from}\n` : `update ${ref} ${to} ${from}\n`

export const makePlumbing = (git: Git["Type"], { root, gitDir }: Project["Type"], writeRefs: RefWriter): Plumbing => {
  const outwait = Effect.fnUntraced(function* (lock: string) {
    const name = relative(gitDir, lock)
    const stamp = onDisk(() => statSync(lock, { throwIfNoEntry: false })?.mtimeMs)
    const made = yield* stamp
    if (made === undefined) return
    const ours = OUR_LOCK.test(name)
    const old = Date.now() - made > (ours ? STALE_MS.ours : STALE_MS.shared)
    for (let watched = 0; !old && watched < LOCK_WATCH_MS; watched += LOCK_POLL_MS) {
      yield* Effect.sleep(LOCK_POLL_MS)
      if ((yield* stamp) !== made) return
    }
    if (!ours && !(old && name === "packed-refs.lock")) {
      return yield* new Unavailable({
        service: "git",
        problem: `The lock ${relative(root, lock)} keeps git from saving the state.`,
        fix: "If no git command is running, delete it; the next cycle goes on from here.",
      })
    }
    yield* onDisk(() => rmSync(lock, { force: true }))
    yield* Effect.logWarning(`Removed ${relative(root, lock)}, a stale lock that a crashed git left.`)
  })

  /** True if what git said was a lock, which is now gone. */
  const mend = (said: string): Effect.Effect<boolean, Unavailable> => {
    const here = said.replace(/^remote: .*/gm, "")
    if (/No space left on device|Out of diskspace|Disk quota exceeded/.test(here))
      return diskFailure({ code: "ENOSPC" })
    const lock = /Unable to create '(.+\.lock)': File exists/.exec(here)?.[1]
    return lock === undefined ? Effect.succeed(false) : Effect.as(outwait(resolve(root, lock)), true)
  }

  const exec: Plumbing["exec"] = Effect.fnUntraced(function* (args, options) {
    for (;;) {
      const exited = yield* git.exec(args, options)
      if (exited.code === 0 || !(yield* mend(exited.stderr.toString()))) return exited
    }
  })

  const idOf: Plumbing["resolve"] = (ref) => Effect.map(git.object(ref), (found) => found?.id ?? null)

  return {
    exec,
    resolve: idOf,
    commit: Effect.fnUntraced(function* (drafts) {
      if (drafts.length === 0) return []
      const { code, stdout, stderr } = yield* exec(IMPORT, {
        stdin: drafts.map(importOf).join(""),
      })
      return code === 0 ? stdout.toString().trim().split("\n") : yield* gitFailure("fast-import", stderr.toString())
    }),
    move: Effect.fnUntraced(function* (moves) {
      for (let needed = moves.filter(({ from, to }) => from !== to); needed.length > 0;) {
        const refusal = yield* writeRefs(needed.map(commandOf).join(""))
        if (refusal === null) break
        if (yield* mend(refusal)) continue
        const now = yield* Effect.forEach(needed, ({ ref }) => idOf(ref))
        if (needed.some(({ from, to }, at) => now[at] !== from && now[at] !== to)) return false
        if (needed.every(({ from }, at) => now[at] === from)) return yield* gitFailure("update-ref", refusal)
        // A git that outlived its runner has made some of these very moves.
        needed = needed.filter(({ to }, at) => now[at] !== to)
      }
      return true
    }),
    isCheckedOut: (ref) =>
      Effect.map(git.run(["for-each-ref", "--format=%(worktreepath)", ref]), (path) => path.trim() !== ""),
    isAncestor: (older, newer) =>
      Effect.map(git.exec(["merge-base", "--is-ancestor", older, newer]), ({ code }) => code === 0),
  }
}
