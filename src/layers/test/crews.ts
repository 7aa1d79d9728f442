import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type CrewFiles, firstMateWorktree, isCrewId, type Worktree } from "../../domain/crews/crew.ts"
import { CrewUnavailableError, FirstMate, Orca } from "../../services/crews.ts"
import { Entire } from "../../services/entire.ts"
import { Unavailable } from "../../services/errors.ts"

/** An Orca in memory. A test may change it between calls. */
export interface OrcaState {
  up: boolean
  /** By name. */
  readonly worktrees: Map<string, Worktree>
  /** The lines typed into terminals, in order. None is run. */
  readonly typed: Array<string>
}

export const makeOrcaState = (): OrcaState => ({ up: true, worktrees: new Map(), typed: [] })

const refuse = (problem: string): Effect.Effect<never, CrewUnavailableError> =>
  new CrewUnavailableError({ problem, fix: "Change the test's Orca." })

const orcaOver = (state: OrcaState): Orca["Type"] => {
  const whenUp = <A>(act: () => Effect.Effect<A, CrewUnavailableError>): Effect.Effect<A, CrewUnavailableError> =>
    Effect.suspend(() => (state.up ? act() : refuse("Orca is not ready (not_running).")))
  const nameOf = ({ id }: Worktree): string | undefined =>
    [...state.worktrees].find(([, known]) => known.id === id)?.[0]
  return {
    ready: whenUp(() => Effect.void),
    create: (name) =>
      whenUp(() => {
        if (state.worktrees.has(name)) return refuse(`The worktree ${name} exists.`)
        const worktree = { id: `repo::/orca/${name}`, path: `/orca/${name}` }
        state.worktrees.set(name, worktree)
        return Effect.succeed(worktree)
      }),
    find: (name) => whenUp(() => Effect.succeed(state.worktrees.get(name) ?? null)),
    start: (worktree, line) =>
      whenUp(() =>
        nameOf(worktree) === undefined ? refuse("No such worktree.") : Effect.succeed(`term_${state.typed.push(line)}`),
      ),
    stop: () => whenUp(() => Effect.void),
    remove: (worktree) =>
      whenUp(() => {
        state.worktrees.delete(nameOf(worktree) ?? "")
        return Effect.succeed(null)
      }),
  }
}

const filesOf = (id: string): Effect.Effect<CrewFiles, CrewUnavailableError> =>
  isCrewId(id)
    ? Effect.succeed({
        folder: `/firstmate/data/${id}`,
        briefPath: `/firstmate/data/${id}/brief.md`,
        reportPath: `/firstmate/data/${id}/report.md`,
        statusPath: `/firstmate/state/${id}.status`,
      })
    : refuse(`FirstMate takes no id such as "${id}".`)

/** Orca, and a FirstMate over it, with no process or disk. */
export const memoryCrews = (state: OrcaState): Layer.Layer<FirstMate | Orca> => {
  const orca = orcaOver(state)
  const spawn: FirstMate["Type"]["spawn"] = ({ id, line }) =>
    Effect.gen(function* () {
      yield* filesOf(id)
      const worktree = yield* orca.create(firstMateWorktree(id))
      return { worktree, terminal: yield* orca.start(worktree, `${line} '${worktree.path}'`) }
    })
  return Layer.succeedContext(Context.make(Orca, orca).pipe(Context.add(FirstMate, { filesOf, spawn })))
}

/** An Entire that calls no model: `printed` gives its review against a base, or null where it would exit 1. */
export const scriptedEntire = (printed: (base: string) => string | null): Layer.Layer<Entire> =>
  Layer.succeed(Entire, {
    review: (_checkout, base) =>
      Effect.mapError(
        Effect.suspend(() => Effect.fromNullable(printed(base))),
        () =>
          new Unavailable({
            service: "entire",
            problem: "entire review exited with code 1.",
            fix: "Change the script.",
          }),
      ),
  })
