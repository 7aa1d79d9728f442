import { lstatSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import {
  type CaptureRequest,
  TooLarge,
  type Workspace,
  type WorkspaceRequest,
  Workspaces,
} from "../../services/workspaces.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { gitFailure } from "../git.ts"
import { once } from "../once.ts"
import { capture, workspaceSource } from "./capture.ts"
import { type Checkout, checkOut, holdsWork, partsOf, recordedCheckout } from "./checkout.ts"
import { putAside } from "./excess.ts"
import { foreignSource } from "./foreign.ts"
import { writeInnerGit } from "./inner-git.ts"
import { applyOverlay } from "./overlay.ts"
import { claim, claimHeld, hold, letGo, release } from "./pool.ts"
import { makePrivateGit, type PrivateGit } from "./private-git.ts"
import { submoduleEdits } from "./submodule-edits.ts"
import { textOfPath } from "./survey.ts"

type Needs = Git | Process | Project

/** A workspace that this process has claimed. */
interface Use {
  readonly slot: string
  checkout: Checkout | null
  /** Whether it holds nothing that could be lost. */
  captured: boolean
}

/** No program can set a file's change time back. */
const stampOf = (path: string): string => {
  const stat = Either.getOrNull(Either.try(() => lstatSync(path, { bigint: true })))
  return stat === null || stat.isDirectory() ? "" : `${stat.ino} ${stat.ctimeNs} ${stat.size}`
}

export const WorkspacesLive: Layer.Layer<Workspaces, never, Needs> = Layer.effect(
  Workspaces,
  Effect.gen(function* () {
    const git = yield* Git
    const project = yield* Project
    // A workspace belongs to its caller's scope, not to one that this layer was built in.
    const here = Effect.provide(Context.omit(Scope.Scope)(yield* Effect.context<Needs>()))
    const privateGit = yield* once(here(makePrivateGit))
    const pool = yield* once(onDisk(() => join(cacheDir(project), "workspaces")))
    const tags = yield* once(git.run(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags/"]))
    const inUse = new Map<string, Use>()

    const begin = (slot: string): Use => {
      const use = { slot, checkout: null, captured: false }
      inUse.set(slot, use)
      return use
    }
    const end = (use: Use | null, exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> =>
      onDisk(() => {
        if (use === null) return
        inUse.delete(use.slot)
        if (use.captured || Exit.isSuccess(exit) || !holdsWork(use.slot, use.checkout)) letGo(use.slot)
        release(use.slot, use.checkout?.commit ?? "")
      }).pipe(Effect.ignore)

    const workspaceOf = (ours: PrivateGit, slot: string, checkout: Checkout): Workspace => {
      const paths = checkout.submodules.map(textOfPath)
      const submodules = { paths, edits: here(submoduleEdits(ours, slot, checkout)) }
      const workspace = { path: partsOf(slot).tree, commit: checkout.commit, readPaths: ours.objects }
      return paths.length === 0 ? workspace : { ...workspace, submodules }
    }

    const acquire = (request: WorkspaceRequest): Effect.Effect<Workspace, Unavailable, Needs | Scope.Scope> =>
      Effect.gen(function* () {
        const { purpose, base, overlay, heldFor } = request
        const commit = (yield* git.object(`${request.commit}^{commit}`))?.id
        if (commit === undefined) return yield* gitFailure("read-tree", `there is no commit ${request.commit} here`)
        const [ours, folder, listed] = yield* Effect.all([privateGit, pool, tags], { concurrency: "unbounded" })
        const use = yield* Effect.acquireRelease(
          onDisk(() => begin(claim(folder, commit))),
          end,
        )
        const checkout = yield* checkOut(ours, use.slot, commit)
        if (overlay !== undefined) yield* applyOverlay(ours, use.slot, overlay)
        yield* onDisk(() => {
          writeInnerGit(ours, use.slot, {
            commit,
            purpose,
            base,
            tags: listed && `${listed}\n`,
            usersGitDir: project.gitDir,
          })
          if (heldFor !== undefined) hold(use.slot, heldFor)
        })
        use.checkout = checkout
        use.captured = heldFor === undefined
        return workspaceOf(ours, use.slot, checkout)
      })

    const abandoned = (dispatchId: string): Effect.Effect<Workspace | null, Unavailable, Scope.Scope> =>
      Effect.gen(function* () {
        const folder = yield* pool
        const ours = yield* privateGit
        const found = onDisk(() => {
          const slot = claimHeld(folder, dispatchId)
          return slot === null ? null : Object.assign(begin(slot), { checkout: recordedCheckout(slot) })
        })
        const use = yield* Effect.acquireRelease(found, end)
        if (use === null || use.checkout === null) return null
        return workspaceOf(ours, use.slot, use.checkout)
      })

    const keepAside = (use: Use, { service, problem, fix }: TooLarge): Effect.Effect<never, Unavailable> =>
      Effect.flatMap(
        onDisk(() => putAside(partsOf(use.slot).tree, join(cacheDir(project), "too-large"))),
        (place) => {
          use.captured = true
          return new TooLarge({ service, problem: `${problem} It is kept in ${place}.`, fix })
        },
      )

    const captureFolder = (request: CaptureRequest): Effect.Effect<string | null, Unavailable, Needs> =>
      Effect.gen(function* () {
        const ours = yield* privateGit
        const use = inUse.get(dirname(request.path))
        const checkout = use?.checkout
        const source = yield* use !== undefined && checkout?.commit === request.start
          ? workspaceSource(ours, use.slot, checkout)
          : foreignSource(ours, request)
        const commit = yield* Effect.catchAll(capture(ours, request, source), (error) =>
          use !== undefined && error instanceof TooLarge ? keepAside(use, error) : error,
        )
        if (use !== undefined) use.captured = true
        return commit
      }).pipe(Effect.scoped)

    return {
      acquire: (request) => here(acquire(request)),
      abandoned,
      stamps: (workspace, paths) => Effect.sync(() => paths.map((path) => stampOf(join(workspace.path, path)))),
      capture: (request) => here(captureFolder(request)),
    }
  }),
)
