import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import type { Child } from "../../services/process.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { gitEnv } from "../git.ts"

/** Applies lines of `git update-ref --stdin`, all or none. Null if it did; otherwise what git said. */
export type RefWriter = (commands: string) => Effect.Effect<string | null, Unavailable>

const ARGV = ["git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsync=reference", "update-ref", "--stdin"]

interface Session {
  readonly scope: Scope.CloseableScope
  readonly transact: (commands: string) => Effect.Effect<string | null>
}

const converse = ({ stdin, stdout, stderr }: Child): Session["transact"] => {
  let [heard, said, ended] = ["", "", false]
  let answer: ((result: Effect.Effect<string | null>) => void) | undefined
  stdout.on("data", (chunk: Buffer) => {
    if ((heard += chunk.toString()).endsWith("commit: ok\n")) answer?.(Effect.succeed(null))
  })
  stderr.on("data", (chunk: Buffer) => (said += chunk.toString()))
  stderr.on("close", () => {
    ended = true
    answer?.(Effect.succeed(said))
  })
  return (commands) =>
    Effect.async((resume) => {
      if (ended) return resume(Effect.succeed("it ended early"))
      ;[heard, answer] = ["", resume]
      // Without the last word git does nothing, so input that our death cuts short moves no ref.
      stdin.write(`start\n${commands}commit\n`)
    })
}

/** One git process makes every move, until a refusal ends it. */
export const makeRefWriter: Effect.Effect<RefWriter, never, Process | Project | Scope.Scope> = Effect.gen(function* () {
  const processes = yield* Process
  const { root, env } = yield* Project
  const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)
  let session: Session | undefined

  const start = Effect.gen(function* () {
    const scope = yield* Scope.make()
    const child = yield* Scope.extend(processes.open({ argv: ARGV, cwd: root, env: gitEnv(env) }), scope)
    return { scope, transact: converse(child) }
  })
  const stop = Effect.suspend(() => {
    const scope = session?.scope
    session = undefined
    return scope === undefined ? Effect.void : Scope.close(scope, Exit.void)
  })
  yield* Effect.addFinalizer(() => stop)

  return (commands) =>
    Effect.gen(function* () {
      const refusal = yield* (session ??= yield* start).transact(commands)
      if (refusal !== null) yield* stop
      return refusal
    }).pipe(Effect.uninterruptible, oneAtATime)
})
