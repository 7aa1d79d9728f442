import * as Effect from "effect/Effect"
import { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { gitFailure } from "../git.ts"
import { identityOf, readSettings } from "../git-settings.ts"
import { FETCH, NETWORK_MS } from "./branches.ts"

type Standing = "merged" | "clean" | "conflict"

/** A squash touches all of a change's files, so a few of them are enough to find it. */
const PATHS_TO_FOLLOW = 100

const tooOld = new Unavailable({
  service: "git",
  problem: "This git cannot merge without a checkout.",
  fix: "Install git 2.38 or later.",
})

export const mergeBase = (a: string, b: string): Effect.Effect<string | null, Unavailable, Git | Project> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { remote } = yield* Project
    const ask = Effect.flatMap(git.exec(["merge-base", "--end-of-options", a, b]), ({ code, stdout, stderr }) =>
      code === 0 || code === 1
        ? Effect.succeed(stdout.toString().trim() || null)
        : gitFailure("merge-base", stderr.toString()),
    )
    const found = yield* ask
    if (found !== null || remote === null) return found
    if ((yield* git.run(["rev-parse", "--is-shallow-repository"])) !== "true") return null
    yield* git.exec([...FETCH, "--unshallow", "--", remote, "HEAD"], { timeoutMs: NETWORK_MS })
    return yield* ask
  })

const mergeTrees = (
  ours: string,
  theirs: string,
): Effect.Effect<{ tree: string; clean: boolean; conflicts: ReadonlyArray<string> }, Unavailable, Git> =>
  Effect.gen(function* () {
    const flags = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"]
    const { code, stdout, stderr } = yield* (yield* Git).exec(["merge-tree", ...flags, ours, theirs])
    const [tree, ...conflicts] = stdout.toString().split("\0").filter(Boolean)
    if (tree !== undefined && (code === 0 || code === 1)) return { tree, clean: code === 0, conflicts }
    return yield* code === 129 ? tooOld : gitFailure("merge-tree", stderr.toString())
  })

/** `merged` where merging the commit would change nothing. */
const standingAt = (commit: string, tip: string): Effect.Effect<Standing, Unavailable, Git> =>
  Effect.gen(function* () {
    const { tree, clean } = yield* mergeTrees(tip, commit)
    if (!clean) return "conflict"
    return tree === (yield* (yield* Git).object(`${tip}^{tree}`))?.id ? "merged" : "clean"
  })

/** `searched` is a tip whose history is known not to hold the change. */
const findStanding = (
  commit: string,
  tip: string,
  searched: string | undefined,
): Effect.Effect<Standing, Unavailable, Git | Project> =>
  Effect.gen(function* () {
    const git = yield* Git
    const base = yield* mergeBase(commit, tip)
    if (base === commit) return "merged"
    if (base === tip) return "clean"
    const now = yield* standingAt(commit, tip)
    if (now === "merged" || base === null) return now
    // Later commits may have rewritten the same lines, so ask each commit that touched these files.
    const paths = (yield* git.run(["diff-tree", "-r", "-z", "--name-only", base, commit])).split("\0").filter(Boolean)
    const range = [tip, `^${base}`, ...(searched === undefined ? [] : [`^${searched}`])]
    const touching = yield* git.run(
      ["rev-list", "--reverse", "--ignore-missing", ...range, "--", ...paths.slice(0, PATHS_TO_FOLLOW)],
      { env: { GIT_LITERAL_PATHSPECS: "1" } },
    )
    const earlier = touching.split("\n").filter((id) => id !== "" && id !== tip)
    const held = yield* Effect.exists(earlier, (id) => Effect.map(standingAt(commit, id), (then) => then === "merged"))
    return held ? "merged" : now
  })

/** One small file for each commit holds the answer for the last tip that was asked about. */
export const standing = (
  commit: string,
  tip: string,
): Effect.Effect<Standing, Unavailable, Git | Project | LocalStore> =>
  Effect.gen(function* () {
    const store = yield* LocalStore
    const file = `standing/${commit}`
    const [askedAt, said] = (yield* store.read(file))?.split(" ") ?? []
    const known = (["merged", "clean", "conflict"] as const).find((answer) => answer === said)
    if (known !== undefined && askedAt === tip) return known
    const found = yield* findStanding(commit, tip, known === undefined || known === "merged" ? undefined : askedAt)
    yield* store.write(file, `${tip} ${found}`)
    return found
  })

export const merge = (
  commit: string,
  tip: string,
): Effect.Effect<{ commit: string; conflicts: ReadonlyArray<string> }, Unavailable, Git | Project> =>
  Effect.gen(function* () {
    const { tree, conflicts } = yield* mergeTrees(commit, tip)
    const { env } = identityOf(yield* readSettings, (yield* Project).env)
    const args = ["commit-tree", "-p", commit, "-p", tip, "-m", `Merge commit '${tip.slice(0, 12)}'`, tree]
    return { commit: yield* (yield* Git).run(args, { env }), conflicts }
  })
