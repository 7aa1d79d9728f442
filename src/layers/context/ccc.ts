import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as S from "effect/Schema"
import type { Issue } from "../../domain/issue.ts"
import { bounded, decodeLossy, oneLine } from "../../domain/text.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { toolEnv } from "./tools.ts"

const MAX_QUERY_CHARS = 1000

const Hit = S.Struct({ file_path: S.String, content: S.String })
export type Hit = typeof Hit.Type

const Answer = S.parseJson(S.Struct({ success: S.Literal(true), results: S.Array(Hit) }))

/** Asks the index of the user's checkout, if they have run `ccc init` there. Fails with what ccc said. */
export const searchCcc = (
  program: string,
  { title, body }: Pick<Issue, "title" | "body">,
): Effect.Effect<ReadonlyArray<Hit>, string, Process | Project> =>
  Effect.gen(function* () {
    const { root, env, config, redact } = yield* Project
    // The query may go to an embedding service.
    const query = bounded(oneLine(redact(`${title} ${body}`)), MAX_QUERY_CHARS)
    const { stdout, stderr, timedOut, code } = yield* (yield* Process)
      .run({
        argv: [program, "search", "--json", "--limit", "10", "--", query],
        cwd: root,
        env: toolEnv(env),
        // The other half is for our own search, should ccc hang.
        timeoutMs: config.context.timeout / 2,
      })
      .pipe(Effect.mapError(({ problem }) => problem))
    const printed = decodeLossy(stdout).trim()
    const answer = S.decodeEither(Answer)(printed.slice(printed.lastIndexOf("\n{") + 1))
    if (Either.isRight(answer)) return answer.right.results
    return yield* Effect.fail(timedOut ? "it timed out" : decodeLossy(stderr).trim() || printed || `it exited ${code}`)
  })
