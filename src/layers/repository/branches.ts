import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import { BadInput, Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import type { Tip } from "../../services/repository.ts"
import { oneLine } from "../../domain/text.ts"
import { once } from "../once.ts"

export const NETWORK_MS = 10 * 60_000
/** With these a fetch writes only the refs that it names. */
export const FETCH = ["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="]

export interface Branches {
  readonly resolve: (ref: string) => Effect.Effect<string | null, Unavailable>
  readonly refresh: Effect.Effect<void, Unavailable>
  readonly tip: Effect.Effect<Tip, BadInput | Unavailable>
  readonly branchHead: (branch: string) => Effect.Effect<string | null, Unavailable>
}

/** Hashed, so that `a` and `a/b` can follow one another. */
const mirrorOf = (remote: string, branch: string): string =>
  `refs/school/remote/${createHash("sha1").update(`${remote}\n${branch}`).digest("hex")}`

const SET_BASE = "set `base_branch` in .school/config.yaml."

const noRemote = (name: string): Unavailable =>
  new Unavailable({
    service: "remote",
    problem: `This repository has no remote named ${name}.`,
    fix: `Add it with \`git remote add ${name} URL\`, or correct \`remote\` in .school/config.yaml.`,
  })

export const makeBranches: Effect.Effect<Branches, never, Git | Project> = Effect.gen(function* () {
  const git = yield* Git
  const { config, remote, redact } = yield* Project
  const tracking = `refs/remotes/${remote ?? "origin"}/`
  const fetching = yield* Effect.makeSemaphore(1)

  const resolve: Branches["resolve"] = (ref) => Effect.map(git.object(`${ref}^{commit}`), (found) => found?.id ?? null)
  const line = (...args: ReadonlyArray<string>): Effect.Effect<string, Unavailable> =>
    Effect.map(git.exec(args, { timeoutMs: NETWORK_MS }), ({ stdout }) => stdout.toString().trim())

  const fetch = (from: string, branch: string): Effect.Effect<string | null, Unavailable> =>
    Effect.gen(function* () {
      const mirror = mirrorOf(from, branch)
      const args = [...FETCH, "--", from, `+refs/heads/${branch}:${mirror}`]
      const { code, stderr } = yield* git.exec(args, { timeoutMs: NETWORK_MS })
      if (code === 0) return yield* resolve(mirror)
      if (/couldn't find remote ref|invalid refspec/.test(stderr.toString())) return null
      const isName = /^[\w.-]+$/.test(from)
      if (isName && (yield* line("config", `remote.${from}.url`)) === "") return yield* noRemote(from)
      return yield* new Unavailable({
        service: "remote",
        problem: redact(`Could not fetch ${branch} from ${from}: ${oneLine(stderr.toString())}`),
        fix: redact(`Check that \`git fetch ${from}\` works.`),
      })
    }).pipe(
      // Another runner in this clone may be moving the same ref.
      Effect.retry({ times: 5, while: ({ problem }) => /cannot lock ref|\.lock'/.test(problem) }),
      fetching.withPermits(1),
    )

  const guessName = Effect.gen(function* () {
    const listed = yield* git.run(["for-each-ref", "--format=%(refname) %(symref) %(HEAD)", "refs/heads/", tracking])
    const refs = listed.split("\n").map((row) => row.split(" "))
    const short = (ref = ""): string => ref.slice(ref.startsWith(tracking) ? tracking.length : "refs/heads/".length)
    const remoteHead = refs.find(([name]) => name === `${tracking}HEAD`)?.[1]
    if (remoteHead) return short(remoteHead)
    if (remote !== null) {
      const told = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(yield* line("ls-remote", "--symref", "--", remote, "HEAD"))
      if (told?.[1] !== undefined) return told[1]
    }
    const names = new Set(refs.map(([name]) => short(name)).filter((name) => !/^(?:school[/-]|HEAD$|$)/.test(name)))
    const usual = ["main", "master", "trunk"].find((name) => names.has(name))
    if (usual !== undefined) return usual
    const initial = yield* line("config", "init.defaultBranch")
    if (names.has(initial)) return initial
    const current = refs.find(([, , head]) => head === "*")?.[0]
    const only = names.size === 1 ? [...names][0] : current && short(current)
    if (only !== undefined) return only
    return yield* (yield* resolve("HEAD")) === null && names.size === 0
      ? new BadInput({ problem: "This repository has no commits.", fix: "Make one with `git commit`, and try again." })
      : new BadInput({ problem: "No branch here looks like the default one.", fix: `Check it out, or ${SET_BASE}` })
  })
  const name = yield* once(config.base_branch === undefined ? guessName : Effect.succeed(config.base_branch))

  const headOf = (branch: string): Effect.Effect<string | null, Unavailable> =>
    Effect.gen(function* () {
      // `main~1` names a commit, but it is no branch.
      if (/[~^:\s]|@\{/.test(branch)) return null
      if (remote !== null) return (yield* resolve(mirrorOf(remote, branch))) ?? (yield* fetch(remote, branch))
      return (yield* resolve(`refs/heads/${branch}`)) ?? (yield* resolve(tracking + branch))
    })

  const tip = Effect.gen(function* () {
    const branch = yield* name
    const commit = yield* headOf(branch)
    if (commit !== null) return { branch, commit }
    return yield* new BadInput({
      problem: redact(`There is no branch named ${branch} ${remote === null ? "in this repository" : `on ${remote}`}.`),
      fix: `${remote === null ? "Commit to" : "Push"} it, or ${SET_BASE}`,
    })
  })

  return {
    resolve,
    tip,
    refresh:
      remote === null
        ? Effect.void
        : name.pipe(
            Effect.flatMap((branch) => fetch(remote, branch)),
            // `tip` reports it.
            Effect.catchTag("BadInput", () => Effect.void),
            Effect.asVoid,
          ),
    branchHead: (branch) => (remote === null ? resolve(`refs/heads/${branch}`) : fetch(remote, branch)),
  }
})
