import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { type Conventions, Repository, type TrackedFile } from "../../services/repository.ts"
import type { Base } from "../base.ts"
import { identityOf, readSettings } from "../git-settings.ts"
import { once } from "../once.ts"
import { makeBranches } from "./branches.ts"
import { readChanges } from "./changes.ts"
import { merge, mergeBase, standing } from "./merging.ts"
import { keepRecent } from "./recent.ts"

const RECENT_COMMITS = 20

const listFiles = (commit: string): Effect.Effect<ReadonlyArray<TrackedFile>, Unavailable, Git> =>
  Effect.gen(function* () {
    const listed = yield* (yield* Git).run(["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit])
    const rows = listed.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g)
    return Array.from(rows, ([, mode = "", blob = "", path = ""]) => ({ path, mode, blob }))
  })

const readConventions = (commit: string): Effect.Effect<Conventions, Unavailable, Git | Project> =>
  Effect.gen(function* () {
    const format = "--format=%x00%s%x00%(trailers:key=Signed-off-by)"
    const flags = [`-${RECENT_COMMITS}`, "--no-merges", "--no-commit-header", "--encoding=UTF-8", format]
    const listed = yield* (yield* Git).run(["rev-list", ...flags, "--end-of-options", commit, "--"])
    const commits = [...listed.matchAll(/\0([^\0]*)\0([^\0]*)/g)]
    const subjects = commits.map(([, subject = ""]) => subject)
    // Dependabot signs off in every repository, whatever its custom.
    const signed = commits.filter(([, , trailers = ""]) => /^Signed-off-by: (?!.*\[bot\])/im.test(trailers))
    if (signed.length * 2 <= commits.length) return { subjects, signOff: null }
    const { name, email } = identityOf(yield* readSettings, (yield* Project).env)
    return { subjects, signOff: `${name} <${email}>` }
  })

/** A remote that is a folder tells no slug. */
const SLUG = /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]+:(?!\/\/)\/?)(?:.*\/)?([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/

const readSlug: Effect.Effect<string | null, never, Git | Project> = Effect.gen(function* () {
  const remote = (yield* Project).remote ?? "origin"
  const url = (yield* readSettings).get(`remote.${remote}.url`) ?? remote
  return SLUG.exec(url)?.[1] ?? null
}).pipe(Effect.orElseSucceed(() => null))

export const RepositoryLive: Layer.Layer<Repository, never, Base> = Layer.effect(
  Repository,
  Effect.gen(function* () {
    const git = yield* Git
    const here = Effect.provide(yield* Effect.context<Base>())
    return {
      ...(yield* makeBranches),
      slug: yield* once(here(readSlug)),
      readFile: (commit, path) =>
        Effect.map(git.object(`${commit}:${path}`), (found) => (found?.type === "blob" ? found.content : null)),
      files: keepRecent((commit: string) => here(listFiles(commit)), { most: 50_000, weigh: (files) => files.length }),
      changes: keepRecent((base: string, commit: string) => here(readChanges(base, commit)), {
        most: 16 << 20,
        weigh: (files) => files.reduce((sum, { patch }) => sum + patch.length + 500, 0),
      }),
      conventions: keepRecent((commit: string) => here(readConventions(commit)), { most: 16, weigh: () => 0 }),
      isCheckedOut: (branch) =>
        Effect.map(git.run(["worktree", "list", "--porcelain"]), (listed) =>
          listed.split("\n").includes(`branch refs/heads/${branch}`),
        ),
      mergeBase: (a, b) => here(mergeBase(a, b)),
      standing: (commit, tip) => here(standing(commit, tip)),
      merge: (commit, tip) => here(merge(commit, tip)),
    }
  }),
)
