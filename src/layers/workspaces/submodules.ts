import { createHash } from "node:crypto"
import { existsSync, mkdirSync } from "node:fs"
import { join, posix } from "node:path"
import * as Effect from "effect/Effect"
import { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { entriesIn, onDisk } from "../files.ts"
import { parseSettings, type Settings } from "../git-settings.ts"
import { FETCH, NETWORK_MS } from "../repository/branches.ts"
import type { Aim, PrivateGit } from "./private-git.ts"
import { type Raw, textOfPath } from "./survey.ts"

export interface Submodule {
  readonly path: Raw
  readonly commit: string
}

/** Those in the index of a checkout that was just written. */
export const submodulesOf = (aim: Aim): Effect.Effect<ReadonlyArray<Submodule>, Unavailable, Git> =>
  Effect.gen(function* () {
    if (!existsSync(join(aim.cwd, ".gitmodules"))) return []
    const { stdout } = yield* (yield* Git).exec(["ls-files", "--stage", "-z"], aim)
    const rows = stdout.toString("latin1").matchAll(/(?<=^|\0)160000 (\w+) 0\t([^\0]+)/g)
    return Array.from(rows, ([, commit = "", path = ""]) => ({ path, commit }))
  })

/** The repository that has submodules: the user's, or a submodule itself. */
interface Parent {
  readonly declared: Settings
  /** The user's own settings and `.gitmodules`. A change cannot make us fetch from an address of its choice. */
  readonly trusted: Settings
  readonly url: string
  readonly gitDirs: ReadonlyArray<string>
  readonly usersCheckout: string
}

const readDeclared = (source: ReadonlyArray<string>, aim?: Aim): Effect.Effect<Settings, Unavailable, Git> =>
  Effect.flatMap(Git, (git) =>
    Effect.map(git.exec(["config", ...source, "--no-includes", "--list", "-z"], aim), ({ stdout }) =>
      parseSettings(stdout.toString()),
    ),
  )

/** git reads `../other.git` as a sibling of the parent's own address. */
const absoluteUrl = (url: string, parent: string): string => {
  if (!/^\.\.?\//.test(url)) return url
  const [, host = "", path = ""] = /^(\w+:\/\/[^/]*|[^/:]+:)?(.*)$/.exec(parent) ?? []
  return host + posix.join(path, url)
}

const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)

/** The git directory that holds the commit: the user's clone of the submodule, or else one of ours. */
const sourceOf = ({
  commit,
  path,
  url,
  clones,
}: {
  commit: string
  path: string
  url: string | undefined
  clones: ReadonlyArray<string>
}): Effect.Effect<string, Unavailable, Git | Project> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { storeDir } = yield* Project
    const own = join(storeDir, "submodules", commit)
    for (const gitDir of [...clones, own].filter((folder) => existsSync(join(folder, "objects")))) {
      const env = { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir }
      if ((yield* git.exec(["cat-file", "-e", `${commit}^{tree}`], { env })).code === 0) return gitDir
    }
    if (url !== undefined) {
      yield* git.exec([
        "init",
        "-q",
        "--bare",
        "--template=",
        `--object-format=sha${commit.length > 40 ? 256 : 1}`,
        own,
      ])
      const env = { GIT_DIR: own, GIT_PROTOCOL_FROM_USER: "0" }
      const fetched = yield* git.exec([...FETCH, "--depth=1", "--", url, commit], { env, timeoutMs: NETWORK_MS })
      if (fetched.code === 0) return own
    }
    return yield* new Unavailable({
      service: "git",
      problem: `The submodule ${JSON.stringify(path)} is at ${commit.slice(0, 12)}, which is not here and could not be fetched.`,
      fix: "Run `git submodule update --init --recursive`, or leave it out with `git config submodule.<name>.update none`.",
    })
  }).pipe(oneAtATime)

export const submoduleIndex = (indexes: string, folder: string): string =>
  join(indexes, createHash("sha1").update(folder).digest("hex"))

interface Filling {
  readonly submodules: ReadonlyArray<Submodule>
  readonly tree: string
  /** Where each submodule's index is kept. */
  readonly indexes: string
}

const fill = (
  ours: PrivateGit,
  { submodules, tree, indexes }: Filling,
  parent: Parent,
): Effect.Effect<void, Unavailable, Git | Project> =>
  Effect.forEach(
    submodules,
    (submodule) =>
      Effect.gen(function* () {
        const path = textOfPath(submodule.path)
        const section = [...parent.declared].find(([key, value]) => key.endsWith(".path") && value === path)?.[0]
        const name = section?.slice("submodule.".length, -".path".length)
        if (name === undefined || name.split("/").includes("..")) return
        if (parent.trusted.get(`submodule.${name}.update`) === "none") return
        const written = parent.trusted.get(`submodule.${name}.url`)
        const url = written === undefined ? undefined : absoluteUrl(written, parent.url)
        const usersCheckout = join(parent.usersCheckout, path)
        const clones = [...parent.gitDirs.map((gitDir) => join(gitDir, "modules", name)), join(usersCheckout, ".git")]
        const source = yield* sourceOf({ commit: submodule.commit, path, url, clones })
        const folder = join(tree, path)
        yield* onDisk(() => mkdirSync(indexes, { recursive: true }))
        const { env } = ours.on(folder, submoduleIndex(indexes, folder))
        const aim = { cwd: folder, env: { ...env, GIT_OBJECT_DIRECTORY: join(source, "objects") } }
        yield* (yield* Git).run(["read-tree", "--reset", "-u", submodule.commit], aim)
        const inner = yield* submodulesOf(aim)
        if (inner.length === 0) return
        const declared = yield* readDeclared(["--blob", `${submodule.commit}:.gitmodules`], aim)
        const asParent = { declared, trusted: declared, url: url ?? "", gitDirs: clones, usersCheckout }
        yield* fill(ours, { submodules: inner, tree: folder, indexes }, asParent)
      }),
    { discard: true },
  )

/** Writes the submodules' files, as plain folders. */
export const fillSubmodules = (
  ours: PrivateGit,
  filling: Filling & { readonly commit: string },
): Effect.Effect<void, Unavailable, Git | Project> =>
  Effect.gen(function* () {
    if (filling.submodules.length === 0) return
    const { root, gitDir, remote } = yield* Project
    const worktrees = join(gitDir, "worktrees")
    const linked = yield* onDisk(() => entriesIn(worktrees))
    yield* fill(ours, filling, {
      declared: yield* readDeclared(["--blob", `${filling.commit}:.gitmodules`]),
      trusted: new Map([...(yield* readDeclared(["--blob", "HEAD:.gitmodules"])), ...ours.settings]),
      url: ours.settings.get(`remote.${remote ?? "origin"}.url`) ?? root,
      gitDirs: [gitDir, ...linked.map((name) => join(worktrees, name))],
      usersCheckout: root,
    })
  })
