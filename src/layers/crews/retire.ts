import { existsSync } from "node:fs"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import { type Crew, type Worktree, worktreeNameOf } from "../../domain/crews/crew.ts"
import { LAUNCHER } from "../../domain/crews/launcher.ts"
import { hasBegun } from "../../domain/crews/vigil.ts"
import { captureRef } from "../../domain/dispatch.ts"
import { Orca } from "../../services/crews.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import type { LocalStore } from "../../services/local-store.ts"
import type { Project } from "../../services/project.ts"
import type { Repository } from "../../services/repository.ts"
import { Workspaces } from "../../services/workspaces.ts"
import { storedEnded } from "../dispatchers/ended.ts"
import { isTooLarge, mindExcess, mindSubmodules } from "../dispatchers/uncaptured.ts"
import { onDisk } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import type { Sidecar } from "./sidecars.ts"
import { stopAgent } from "./stop.ts"
import { submoduleEditsOf } from "./submodules.ts"
import { lookout } from "./watch.ts"

type Needs = Git | LocalStore | Orca | Project | Repository | Workspaces

/** Until the launcher has run, the worktree holds another commit than the start, and none of it is work. */
const neverBegan = (crew: Crew): Effect.Effect<boolean, Unavailable> =>
  Effect.map(lookout(crew), (seen) => !hasBegun(seen) && existsSync(join(crew.folder, LAUNCHER.script)))

const capture = (crew: Crew, { path }: Worktree): Effect.Effect<void, Unavailable, Needs> =>
  Effect.gen(function* () {
    if (!existsSync(path) || (yield* neverBegan(crew))) return
    const { id, start, base, parents } = crew.dispatch
    // A crew that Orca would not remove may have gone on working.
    const ref = captureRef(crew.captured ? `${id}.late` : id)
    const { commitMessage: message, startedAt: since } = crew
    const ended = crew.deliverable === "change" ? yield* storedEnded(crew) : null
    yield* Effect.tapError((yield* Workspaces).capture({ path, start, base, parents, message, ref, since }), (error) =>
      ended !== null && !crew.captured && isTooLarge(error) ? mindExcess(crew, ended, error) : Effect.void,
    )
    if (ended !== null) yield* mindSubmodules(crew, ended, path, yield* submoduleEditsOf(path, start))
  })

/**
 * Stops a crew, captures its work, and only then tears it down. Gives null, or else why Orca would not or the work is too
 * large to capture, and then the sidecar stays for a later sweep. `fm-teardown.sh` is never used: it refuses Orca's ids, and work that has not landed.
 */
export const retire = (sidecar: Sidecar): Effect.Effect<string | null, Unavailable, Needs> =>
  Effect.gen(function* () {
    const orca = yield* Orca
    const crew = sidecar.crew()
    const name = worktreeNameOf(crew.dispatch)
    const worktree = crew.worktree ?? (yield* Effect.tapError(orca.find(name), () => stopAgent(crew)))
    if (worktree !== null) {
      // Orca goes first, since it also ends the agent's children. With Orca down, the files are still there to capture.
      yield* Effect.ignore(orca.stop(worktree))
      yield* stopAgent(crew)
      yield* capture(crew, worktree)
      yield* sidecar.save({ worktree, captured: true })
      const branch = yield* orca.remove(worktree)
      if (branch !== null && basename(branch) === name) yield* (yield* Git).exec(["branch", "-q", "-D", "--", branch])
    }
    const { folder, statusPath, metaPath = statusPath } = crew.files
    yield* Effect.ignore(onDisk(() => [statusPath, metaPath, folder, crew.folder].forEach((path) => removeTree(path))))
    yield* sidecar.discard
    return null
  }).pipe(
    Effect.catchTag("CrewUnavailableError", ({ message }) => Effect.succeed(message)),
    Effect.catchIf(isTooLarge, ({ problem, fix }) => Effect.succeed(`${problem} Its worktree is kept in Orca. ${fix}`)),
  )
