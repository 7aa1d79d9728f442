import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { textAt, valueAt } from "../../domain/agents/preset.ts"
import { Worktree } from "../../domain/crews/crew.ts"
import { parseJson } from "../../domain/json.ts"
import { CrewUnavailableError, Orca } from "../../services/crews.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { gitEnv } from "../git.ts"
import { lastWords } from "../last-words.ts"
import { findOrca } from "./programs.ts"

const PATIENCE_MS = 5 * 60_000
const STATUS_PATIENCE_MS = 30_000
const MAX_ANSWER_BYTES = 32_000_000
const START_ORCA = "Start the Orca app, and check it with `orca status`."
const MEND_IN_ORCA = "Mend that in Orca."

const Status = S.Struct({ runtime: S.Struct({ state: S.String, reachable: S.Boolean }) })
const Repo = S.Struct({ repo: S.Struct({ id: S.String }) })
const Listed = S.Struct({
  worktrees: S.Array(S.Struct({ ...Worktree.fields, displayName: S.optional(S.NullOr(S.String)) })),
  truncated: S.optional(S.Boolean),
})
const Removed = S.Struct({
  removed: S.Literal(true),
  preservedBranch: S.optional(S.NullOr(S.Struct({ branchName: S.String }))),
})

export const OrcaLive: Layer.Layer<Orca, never, Process | Project> = Layer.effect(
  Orca,
  Effect.gen(function* () {
    const [{ root, env, redact }, processes] = [yield* Project, yield* Process]
    const refusal = (problem: string, fix = START_ORCA): CrewUnavailableError =>
      new CrewUnavailableError({ problem, fix })

    /** The `result` of a command. With `whenUnknown`, a worktree or repository that Orca does not know is no failure. */
    const ask = <A, I>(
      args: ReadonlyArray<string>,
      result: S.Schema<A, I>,
      whenUnknown?: Effect.Effect<A, CrewUnavailableError>,
    ): Effect.Effect<A, CrewUnavailableError> =>
      Effect.gen(function* () {
        const program = findOrca(env)
        if (program === undefined)
          return yield* new CrewUnavailableError({
            problem: "orca is not on PATH.",
            fix: "Install Orca, and turn on its command line in its settings.",
          })
        const command = `orca ${args.slice(0, 2).join(" ")}`
        const exited = yield* processes
          .run({
            argv: [program, ...args, "--json"],
            cwd: root,
            env: gitEnv(env),
            timeoutMs: args[0] === "status" ? STATUS_PATIENCE_MS : PATIENCE_MS,
            keepBytes: MAX_ANSWER_BYTES,
          })
          .pipe(Effect.mapError((cause) => new CrewUnavailableError({ problem: cause.problem, fix: cause.fix })))
        const answer = Option.getOrNull(parseJson(exited.stdout.toString()))
        if (valueAt(answer, "ok") === false) {
          const code = textAt(answer, "error.code")
          if (whenUnknown !== undefined && /^(?:selector|repo)_not_found$/.test(code)) return yield* whenUnknown
          const problem = `${command} refused: ${redact(textAt(answer, "error.message"))} (${code}).`
          return yield* refusal(problem, code === "runtime_unavailable" ? START_ORCA : MEND_IN_ORCA)
        }
        return yield* Effect.mapError(S.decodeUnknown(result)(valueAt(answer, "result")), () =>
          refusal(`${command} gave no usable answer. It ${lastWords(exited, redact)}`),
        )
      })

    const repo = ask(["repo", "show", "--repo", `path:${root}`], Repo, ask(["repo", "add", "--path", root], Repo))
    const selecting = ({ id }: Worktree): ReadonlyArray<string> => ["--worktree", `id:${id}`]

    return {
      // It exits 0, with `ok: true`, when the app is down.
      ready: Effect.flatMap(ask(["status"], Status), ({ runtime }) =>
        runtime.reachable && runtime.state === "ready"
          ? Effect.void
          : refusal(`Orca is not ready (${runtime.state}${runtime.reachable ? "" : ", unreachable"}).`),
      ),
      create: (name) =>
        Effect.gen(function* () {
          const flags = ["--repo", `id:${(yield* repo).repo.id}`, "--name", name, "--no-parent", "--setup", "skip"]
          return (yield* ask(["worktree", "create", ...flags], S.Struct({ worktree: Worktree }))).worktree
        }),
      find: (name) =>
        Effect.gen(function* () {
          const list = ["worktree", "list", "--repo", `path:${root}`, "--limit", "10000"]
          const { worktrees, truncated } = yield* ask(list, Listed, Effect.succeed({ worktrees: [] }))
          const found = worktrees.find(({ displayName, path }) => displayName === name || basename(path) === name)
          if (found === undefined && truncated === true)
            return yield* refusal("Orca did not list every worktree.", MEND_IN_ORCA)
          return found === undefined ? null : { id: found.id, path: found.path }
        }),
      start: (worktree, line) =>
        ask(
          ["terminal", "create", ...selecting(worktree), "--title", "school", "--command", line],
          S.Struct({ terminal: S.Struct({ handle: S.String }) }),
        ).pipe(Effect.map(({ terminal }) => terminal.handle)),
      stop: (worktree) =>
        Effect.asVoid(ask(["terminal", "stop", ...selecting(worktree)], S.Object, Effect.succeed({}))),
      remove: (worktree) =>
        ask(
          ["worktree", "rm", ...selecting(worktree), "--force"],
          Removed,
          Effect.succeed<typeof Removed.Type>({ removed: true }),
        ).pipe(Effect.map(({ preservedBranch }) => preservedBranch?.branchName ?? null)),
    }
  }),
)
