import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { oneLine } from "../../domain/text.ts"
import { Unavailable } from "../../services/errors.ts"
import type { Exited } from "../../services/process.ts"
import type { Store } from "./store.ts"

const TIMEOUT_MS = 10 * 60_000
const FETCH_TRIES = 6
const LONGEST_BACK_OFF_MS = 10_000

// Each of these undoes a setting that the user may have made for their own pushes and fetches.
const PUSH = ["--atomic", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
const FETCH = [
  "--quiet",
  "--no-tags",
  "--no-prune-tags",
  "--no-filter",
  "--no-write-fetch-head",
  "--no-write-commit-graph",
  "--no-auto-gc",
  "--recurse-submodules=no",
  "--refmap=",
]
const AGENTS_WORK = /^refs\/(?:heads\/school|school\/captures)\//
const GIVE_UP_WHEN_STALLED = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"]

export interface Push {
  readonly ref: string
  /** Where it must be now, if that matters. Null: it must not exist. */
  readonly from?: string | null
  /** Null deletes it. */
  readonly to: string | null
}

export interface Refusal {
  /** The refs that were not where they had to be. */
  readonly stale: ReadonlyArray<string>
  /** The remote said no to what the push holds, and not merely to its moment. */
  readonly declined: boolean
  readonly error: Unavailable
}

export interface Remote {
  /** Each refspec is a pattern, since git fails on a plain ref that the remote lacks. */
  readonly fetch: (refspecs: ReadonlyArray<string>, prune: boolean) => Effect.Effect<void, Unavailable>
  /** All or none, and each only from where it must be. Null if it went through. */
  readonly push: (moves: ReadonlyArray<Push>) => Effect.Effect<Refusal | null, Unavailable>
  /** Ids by ref. */
  readonly list: (pattern: string) => Effect.Effect<ReadonlyMap<string, string>, Unavailable>
}

/** A random wait that grows with the tries and with how long one takes, so that runners that collided spread out. */
export const backOff = (tries: number, tryMs = 25): Effect.Effect<void> =>
  Effect.flatMap(Random.nextRange(0, Math.min(tryMs * 2 ** Math.min(tries, 4), LONGEST_BACK_OFF_MS)), Effect.sleep)

/** The output of `ls-remote`, or of `for-each-ref` in the same form. */
export const parseRefs = (listing: string): ReadonlyMap<string, string> =>
  new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, id = "", ref = ""]) => [ref, id]))

export const makeRemote = ({ plumbing, git, project }: Store, remote: string): Remote => {
  const failure = (act: string, { stdout, stderr, timedOut }: Exited): Unavailable => {
    const reasons = stdout.toString().match(/(?<=^!\t.*\t).*/gm) ?? []
    const said = timedOut ? "it timed out" : oneLine(`${stderr.toString()} ${[...new Set(reasons)].join(" ")}`)
    return new Unavailable({
      service: "remote",
      problem: project.redact(`Could not ${act} the remote ${remote}: ${said}`).slice(0, 800),
      fix: "Check the connection and the right to push. The state is kept here, and the next cycle pushes it.",
    })
  }
  const options = { timeoutMs: TIMEOUT_MS }

  return {
    fetch: Effect.fnUntraced(function* (refspecs, prune) {
      const args = [...GIVE_UP_WHEN_STALLED, "fetch", ...FETCH, prune ? "--prune" : "--no-prune", "--", remote]
      for (let tries = 1; ; tries++) {
        const exited = yield* plumbing.exec([...args, ...refspecs], options)
        if (exited.code === 0) return
        // Another process of this clone was fetching the same refs.
        const raced = /cannot lock ref|could not (?:delete|remove) ref|bad object/.test(exited.stderr.toString())
        if (!raced || tries === FETCH_TRIES) return yield* failure("fetch from", exited)
        yield* backOff(tries)
      }
    }),
    push: Effect.fnUntraced(function* (moves) {
      // Hooks are off, and it is a hook that sends LFS files along with their commits.
      const work = moves.flatMap(({ ref, to }) => (to !== null && AGENTS_WORK.test(ref) ? to : []))
      if (work.length > 0 && existsSync(join(project.gitDir, "lfs", "objects"))) {
        const sent = yield* git.exec(["lfs", "push", remote, ...work], options)
        if (sent.code !== 0) return { stale: [], declined: true, error: failure("send LFS files to", sent) }
      }
      const expected = moves.flatMap(({ ref, from }) =>
        from === undefined ? [] : `--force-with-lease=${ref}:${from ?? ""}`,
      )
      const refspecs = moves.map(({ ref, from, to }) => `${from === undefined ? "+" : ""}${to ?? ""}:${ref}`)
      const args = [...GIVE_UP_WHEN_STALLED, "push", ...PUSH, ...expected, "--", remote, ...refspecs]
      // Stopped half way, it could leave a lock on a remote that is a folder of this machine.
      const exited = yield* Effect.uninterruptible(git.exec(args, options))
      if (exited.code === 0) return null
      const stale = exited.stdout.toString().match(/(?<=^!\t[^:]*:)\S+(?=\t.*\(stale info\))/gm) ?? []
      const said = exited.stdout.toString() + exited.stderr.toString()
      const declined = said.includes("[remote rejected]") && !said.includes("cannot lock ref")
      return { stale, declined, error: failure("push to", exited) }
    }),
    list: (pattern) =>
      Effect.flatMap(git.exec([...GIVE_UP_WHEN_STALLED, "ls-remote", "--", remote, pattern], options), (exited) =>
        exited.code === 0 ? Effect.succeed(parseRefs(exited.stdout.toString())) : failure("read", exited),
      ),
  }
}
