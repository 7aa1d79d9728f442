import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Scope from "effect/Scope"
import type { Found } from "../../domain/learning/context.ts"
import { excerptAt, symbolsIn } from "../../domain/learning/search.ts"
import type { ContextSource } from "../../services/context.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Repository } from "../../services/repository.ts"
import type { Workspaces } from "../../services/workspaces.ts"
import type { Base } from "../base.ts"
import { type FindSymbol, openSerena } from "./serena.ts"
import { findTool, linesAt } from "./tools.ts"

const LINES_SHOWN = 10

interface Server {
  readonly commit: string
  readonly scope: Scope.CloseableScope
  readonly ready: Fiber.Fiber<FindSymbol, Unavailable>
}

type Needs = Base | Repository | Workspaces

/** L1: where the symbols that an issue names are defined, from Serena. */
export const symbolSource: Effect.Effect<ContextSource, never, Needs | Scope.Scope> = Effect.gen(function* () {
  const provided = Effect.provide(yield* Effect.context<Needs>())
  const lifetime = yield* Effect.scope
  const serena = yield* findTool("serena")
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  let server: Server | undefined

  const stop = Effect.suspend(() => {
    const stopping = server
    server = undefined
    return stopping === undefined ? Effect.void : Scope.close(stopping.scope, Exit.void)
  })

  // Language servers start slowly. This one goes on starting after a route has stopped waiting, and serves the next.
  const serverAt = (program: string, commit: string): Effect.Effect<Server, never, Needs> =>
    Effect.gen(function* () {
      if (server?.commit === commit) return server
      yield* stop
      const scope = yield* Scope.fork(lifetime, ExecutionStrategy.sequential)
      const ready = yield* openSerena(program, commit).pipe(
        Scope.extend(scope),
        Effect.interruptible,
        Effect.forkIn(scope),
      )
      return (server = { commit, scope, ready })
    }).pipe(Effect.uninterruptible)

  return {
    layer: "L1",
    gather: ({ issue, base }) =>
      Effect.gen(function* () {
        const program = yield* serena
        if (program === null)
          return { passages: [], detail: "serena is not on PATH", trouble: "missing" } satisfies Found
        const names = symbolsIn(issue)
        if (names.length === 0) return { passages: [], detail: "the issue names no symbol" }
        const definitions = yield* serverAt(program, base).pipe(
          Effect.flatMap(({ ready }) => Fiber.join(ready)),
          Effect.flatMap((find) => Effect.forEach(names, find)),
          Effect.tapError(() => stop),
          oneAtATime,
        )
        const passages = yield* Effect.forEach(
          definitions.flat(),
          ({ name_path, kind, relative_path, body_location }) =>
            Effect.map(linesAt(base, relative_path), (lines) => {
              if (lines === null) return []
              const { start_line, end_line } = body_location
              const excerpt = excerptAt(
                relative_path,
                lines,
                start_line,
                Math.min(LINES_SHOWN, end_line - start_line + 1),
              )
              return [{ source: relative_path, text: `${kind} ${name_path} in ${excerpt}` }]
            }),
        )
        return { passages: passages.flat(), detail: `Serena looked up ${names.join(", ")}` }
      }).pipe(provided),
  }
})
