import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Config, CONFIG_PATH, DEFAULT_CONFIG } from "../../domain/config/schema.ts"
import type { GateResult } from "../../domain/gate/result.ts"
import { shortCommit } from "../../domain/story/words.ts"
import { oneLine } from "../../domain/text.ts"
import { BadInput, type Unavailable } from "../../services/errors.ts"
import { Gate } from "../../services/gate.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { baseLayer } from "../base.ts"
import { configFrom, type ProjectOptions } from "../project.ts"
import { RepositoryLive } from "../repository/index.ts"
import { standaloneGate } from "./standalone.ts"

/** Without `config`, the base commit's is used. */
export interface VerifyRefOptions extends ProjectOptions {
  /** Default: `HEAD`. */
  readonly ref?: string | undefined
  /** The base is the merge base with this ref. Default: the default branch. */
  readonly base?: string | undefined
  readonly labels?: ReadonlyArray<string> | undefined
  /** Run the tests again, whatever is cached. */
  readonly fresh?: boolean | undefined
}

export interface Verified {
  readonly base: string
  readonly commit: string
  readonly result: GateResult
}

type Reading<A> = Effect.Effect<A, BadInput | Unavailable, Repository>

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
            problem: `No commit is named "${oneLine(ref)}".`,
            fix: "Check the spelling, or fetch it first.",
          })
        : Effect.succeed(commit),
    ),
  )

/** The default branch, or the `base_branch` that its config names. */
const defaultTip = (given: Config | undefined): Reading<string> =>
  Effect.gen(function* () {
    const { commit } = yield* (yield* Repository).tip
    const branch = given === undefined ? (yield* configInCommit(commit)).base_branch : undefined
    if (branch === undefined) return commit
    return yield* Effect.orElse(commitNamed(`refs/heads/${branch}`), () => commitNamed(`origin/${branch}`))
  })

const locate = ({
  ref = "HEAD",
  base: target,
  config,
}: VerifyRefOptions): Reading<Omit<Verified, "result"> & { readonly config: Config }> =>
  Effect.gen(function* () {
    const commit = yield* commitNamed(ref)
    const other = yield* target === undefined ? defaultTip(config) : commitNamed(target)
    const base = yield* (yield* Repository).mergeBase(commit, other)
    if (base === null)
      return yield* new BadInput({
        problem: `${oneLine(ref)} and ${oneLine(target ?? "the default branch")} share no history.`,
        fix: "Name another --base, or run `git fetch --unshallow` if this clone is shallow.",
      })
    if (base === commit && target === undefined)
      yield* Effect.logWarning(`${ref} is in the default branch. To verify its own change, add --base ${ref}~1.`)
    return { base, commit, config: config ?? (yield* configInCommit(base)) }
  })

/** The gate alone, on any commit. The checkout's own config is never read: it may be the change under test. */
export const verifyRef = (options: VerifyRefOptions = {}): Effect.Effect<Verified, BadInput | Unavailable> =>
  Effect.gen(function* () {
    const { labels = [], fresh } = options
    const history = baseLayer({ ...options, config: { ...DEFAULT_CONFIG, base_branch: options.config?.base_branch } })
    const { base, commit, config } = yield* Effect.provide(locate(options), Layer.provide(RepositoryLive, history))
    const result = yield* Effect.flatMap(Effect.all([Gate, Project]), ([gate, project]) =>
      gate.verify({ base, commit, settings: project.config.verify, labels, fixesBug: false, fresh }),
    ).pipe(Effect.provide(standaloneGate({ ...options, config })))
    return { base, commit, result }
  })
