import { createHash } from "node:crypto"
import { hostname } from "node:os"
import * as Effect from "effect/Effect"
import * as S from "effect/Schema"
import { bounded, oneLine } from "../../domain/text.ts"
import { actorOf, Bead, BeadComment } from "../../domain/tracker/bead.ts"
import type { Remark } from "../../domain/tracker/commands.ts"
import { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"

export type Answer<A> = Effect.Effect<A, Unavailable, Process | Project>

const TIMEOUT_MS = 120_000

const failure = (problem: string): Unavailable =>
  new Unavailable({ service: "bd", problem, fix: "Run `bd ready` here to see what it needs." })

/** bd lets one actor claim twice, so each worker has its own. It stays the same after a crash. */
const actorFor = (id: string): Effect.Effect<string, never, Project> =>
  Effect.map(Project, ({ gitDir }) => {
    const runner = createHash("sha256").update(`${hostname()} ${gitDir}`).digest("hex").slice(0, 8)
    return actorOf(runner, id)
  })

/** Runs bd and reads its JSON, bare or in the envelope that `BD_JSON_ENVELOPE` turns on. */
export const bd = <A, I>(args: ReadonlyArray<string>, schema: S.Schema<A, I>): Answer<A> =>
  Effect.gen(function* () {
    const { root, env, redact } = yield* Project
    const command = { argv: ["bd", ...args, "--json"], cwd: root, env, timeoutMs: TIMEOUT_MS, keepBytes: Infinity }
    const { code, stdout, stderr, timedOut } = yield* (yield* Process).run(command)
    if (code !== 0) {
      const said = timedOut ? "it timed out" : bounded(oneLine(redact(`${String(stderr)} ${String(stdout)}`)), 400)
      return yield* failure(`bd ${args[0]} failed: ${said}.`)
    }
    const enveloped = S.Struct({ schema_version: S.Number, data: schema }).pipe(S.pluck("data"))
    return yield* Effect.mapError(S.decodeUnknown(S.parseJson(S.Union(enveloped, schema)))(String(stdout)), () =>
      failure(`bd ${args[0]} printed something other than the JSON that bd 1.0 prints.`),
    )
  })

/** An empty list may be printed as null. */
const listOf = <A, I>(args: ReadonlyArray<string>, item: S.Schema<A, I>): Answer<ReadonlyArray<A>> =>
  Effect.map(bd(args, S.NullOr(S.Array(item))), (items) => items ?? [])

export const beads = (...args: ReadonlyArray<string>): Answer<ReadonlyArray<Bead>> => listOf(args, Bead)

/** bd takes a leading dash for a flag, and with no id acts on whichever bead was touched last. */
export const isBeadId = (id: string): boolean => /^\w[\w.-]*$/.test(id)

// Not its last words, "no issues found": it says those too when its database is down.
const NO_SUCH_BEAD = /no issue found matching|ambiguous ID|Issue \S+ not found/

/** Null if there is none. bd also matches part of an id, which is not the bead that was meant. */
export const show = (id: string): Answer<Bead | null> =>
  isBeadId(id)
    ? beads("show", id).pipe(
        Effect.map((found) => found.find((bead) => bead.id === id) ?? null),
        Effect.catchIf(
          ({ problem }) => NO_SUCH_BEAD.test(problem),
          () => Effect.succeed(null),
        ),
      )
    : Effect.succeed(null)

export const commentsOn = (id: string): Answer<ReadonlyArray<Remark>> =>
  Effect.map(listOf(["comments", id], BeadComment), (comments) =>
    comments.map((each) => ({ id: `bd-comment:${each.id}`, by: each.author, at: each.created_at, text: each.text })),
  )

/** A write, in the name of this bead's worker. */
export const change = (id: string, args: ReadonlyArray<string>): Answer<void> =>
  Effect.flatMap(actorFor(id), (actor) => Effect.asVoid(bd([...args, "--actor", actor], S.Unknown)))
