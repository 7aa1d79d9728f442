import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Config } from "../../domain/config/schema.ts"
import { redact } from "../../domain/redaction.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { Publisher } from "../../services/publisher.ts"
import { Repository } from "../../services/repository.ts"
import { Tracker } from "../../services/tracker.ts"
import type { World } from "./world.ts"

const repositoryOver = (world: World): Repository["Type"] => {
  const descends = (commit: string, from: string): boolean =>
    commit === from || (world.commits.get(commit) ?? []).some((parent) => descends(parent, from))
  return {
    refresh: Effect.void,
    tip: Effect.sync(() => ({ branch: "main", commit: world.tip })),
    slug: Effect.succeed(null),
    resolve: (ref) => Effect.succeed(ref),
    branchHead: (branch) => Effect.sync(() => world.state.branches.get(branch) ?? null),
    isCheckedOut: () => Effect.succeed(false),
    mergeBase: (a, b) => Effect.sync(() => (descends(b, a) ? a : descends(a, b) ? b : "base")),
    files: () => Effect.succeed([]),
    readFile: () => Effect.succeed(null),
    changes: () => Effect.succeed([]),
    standing: (commit) => Effect.sync(() => world.standings.get(commit) ?? "clean"),
    merge: (commit, other) =>
      Effect.sync(() => {
        world.commits.set(`${commit}+${other}`, [commit, other])
        return { commit: `${commit}+${other}`, conflicts: [] }
      }),
    conventions: () => Effect.succeed({ subjects: [], signOff: null }),
  }
}

/** The project, its history, its tracker and the local store, over a world in memory. */
export const surroundingsLayer = (
  world: World,
  config: Config,
): Layer.Layer<Project | Repository | Tracker | Publisher | LocalStore> =>
  Layer.succeedContext(
    Context.make(Project, {
      root: "/repo",
      gitDir: "/repo/.git",
      storeDir: "/repo/.git/school",
      config,
      remote: config.remote ?? null,
      env: {},
      redact,
    }).pipe(
      Context.add(Repository, repositoryOver(world)),
      Context.add(Tracker, {
        ready: (wanted) => Effect.sync(() => ({ issues: world.issues.filter(({ id }) => wanted(id)), refused: [] })),
        isDone: () => Effect.succeed(false),
        claim: () => Effect.succeed(true),
        instructions: () => Effect.sync(() => [...world.instructions]),
      }),
      Context.add(Publisher, {
        hasPullRequests: config.tracker === "github",
        room: (open) =>
          Effect.succeed(
            config.tracker === "github"
              ? config.github.max_open_prs - open.filter(({ published }) => published !== null).length
              : Infinity,
          ),
        present: (route) => Effect.sync(() => world.presented.set(route.opened.issue, route)).pipe(Effect.as(null)),
      }),
      Context.add(LocalStore, {
        path: (ref) => `/repo/.git/school/${ref}`,
        read: (ref) => Effect.sync(() => world.files.get(ref) ?? null),
        write: (ref, text) => Effect.sync(() => void world.files.set(ref, text)),
      }),
    ),
  )
