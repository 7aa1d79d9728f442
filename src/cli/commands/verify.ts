import { appendFileSync, readFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Config, CONFIG_PATH, DEFAULT_CONFIG } from "../../domain/config/schema.ts"
import type { GateResult } from "../../domain/gate/result.ts"
import { shortCommit } from "../../domain/story/words.ts"
import { baseLayer } from "../../layers/base.ts"
import { onDisk } from "../../layers/files.ts"
import { standaloneGate } from "../../layers/gate/standalone.ts"
import { configFrom } from "../../layers/project.ts"
import { RepositoryLive } from "../../layers/repository/index.ts"
import { BadInput, describeCause, type Unavailable } from "../../services/errors.ts"
import { Gate } from "../../services/gate.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { execute } from "../execute.ts"
import { EXIT } from "../exit-codes.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { gateSummary } from "../render/gate-summary.ts"
import { renderGate } from "../render/gate.ts"
import { plain } from "../render/plain.ts"

export interface VerifyOptions extends OutputOptions {
  readonly base?: string
  readonly config?: string
  readonly label?: ReadonlyArray<string>
  readonly fresh?: boolean
}

type Reading<A> = Effect.Effect<A, BadInput | Unavailable, Repository>

const exitCodeOf = ({ project_gate, needs_human }: GateResult): number => {
  if (project_gate === "fail") return needs_human ? EXIT.needsPerson : EXIT.failed
  return project_gate === "skipped" || project_gate === "unavailable" ? EXIT.missing : EXIT.done
}

const configInFile = (file: string): Effect.Effect<Config, BadInput> =>
  Effect.try({
    try: () => readFileSync(file),
    catch: (cause) =>
      new BadInput({
        problem: `The config cannot be read: ${describeCause(cause)}.`,
        fix: "Check the path after --config.",
      }),
  }).pipe(Effect.flatMap((bytes) => configFrom(bytes, file)))

const configInCommit = (commit: string): Reading<Config> =>
  Effect.flatMap(Repository, (repository) => repository.readFile(commit, CONFIG_PATH)).pipe(
    Effect.flatMap((bytes) => configFrom(bytes, `${CONFIG_PATH} in ${shortCommit(commit)}`)),
    Effect.catchTag(
      "BadInput",
      ({ problem }) => new BadInput({ problem, fix: "Correct it at the base, or pass --config." }),
    ),
  )

const commitNamed = (ref: string): Reading<string> =>
  Effect.flatMap(Repository, (repository) => repository.resolve(ref)).pipe(
    Effect.flatMap((commit) =>
      commit === null
        ? new BadInput({
            problem: `No commit is named "${plain(ref)}".`,
            fix: "Check the spelling, or fetch it first.",
          })
        : Effect.succeed(commit),
    ),
  )

/** The default branch, or the `base_branch` that its config names. */
const defaultTip = (given: Config | null): Reading<string> =>
  Effect.gen(function* () {
    const { commit } = yield* (yield* Repository).tip
    const branch = given === null ? (yield* configInCommit(commit)).base_branch : undefined
    return branch === undefined
      ? commit
      : yield* Effect.orElse(commitNamed(`origin/${branch}`), () => commitNamed(branch))
  })

const locate = (
  ref: string,
  options: VerifyOptions,
  given: Config | null,
): Reading<{ readonly base: string; readonly commit: string; readonly config: Config }> =>
  Effect.gen(function* () {
    const commit = yield* commitNamed(ref)
    const target = yield* options.base === undefined ? defaultTip(given) : commitNamed(options.base)
    const base = yield* (yield* Repository).mergeBase(commit, target)
    if (base === null)
      return yield* new BadInput({
        problem: `${plain(ref)} and ${plain(options.base ?? "the default branch")} share no history.`,
        fix: "Name another --base, or run `git fetch --unshallow` if this clone is shallow.",
      })
    if (base === commit && options.base === undefined)
      yield* Effect.logWarning(
        `${ref} is already in the default branch. To verify its own change, add --base ${ref}~1.`,
      )
    return { base, commit, config: given ?? (yield* configInCommit(base)) }
  })

export const verify = (ref: string, options: VerifyOptions): Promise<void> =>
  execute(
    options,
    Effect.gen(function* () {
      const given = options.config === undefined ? null : yield* configInFile(options.config)
      // The checkout's own config is never read: it may be the change under test.
      const history = baseLayer({ config: { ...DEFAULT_CONFIG, base_branch: given?.base_branch } })
      const { base, commit, config } = yield* Effect.provide(
        locate(ref, options, given),
        Layer.provide(RepositoryLive, history),
      )
      return yield* Effect.gen(function* () {
        const project = yield* Project
        const result = yield* (yield* Gate).verify({
          base,
          commit,
          settings: project.config.verify,
          labels: options.label ?? [],
          fixesBug: false,
          fresh: options.fresh,
        })
        const summaryFile = project.env["GITHUB_STEP_SUMMARY"]
        if (summaryFile) yield* onDisk(() => appendFileSync(summaryFile, `${gateSummary(result)}\n`))
        printResult(
          options,
          result,
          () => `Verifying ${shortCommit(commit)} against ${shortCommit(base)}\n\n${renderGate(result)}`,
        )
        return exitCodeOf(result)
      }).pipe(Effect.provide(standaloneGate({ config })))
    }),
  )
