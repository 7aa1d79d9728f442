import { createHash } from "node:crypto"
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import type { Project } from "../../services/project.ts"
import { onDisk, readIfPresent } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import type { PrivateGit } from "./private-git.ts"
import { fillSubmodules, submodulesOf } from "./submodules.ts"
import {
  driftFrom,
  fileCount,
  lastChange,
  type Locate,
  locator,
  type Raw,
  scrub,
  survey,
  type Survey,
  under,
} from "./survey.ts"

/** What a workspace held when it was last handed out. */
export interface Checkout {
  readonly commit: string
  readonly survey: Survey
  readonly submodules: ReadonlyArray<Raw>
  /** Changes with the attributes or the submodules, whose effects git does not undo in files that stay the same. */
  readonly shape: string
}

/** Only `tree` is shown to what runs in a workspace. */
export const partsOf = (slot: string): Record<"tree" | "index" | "modules" | "record", string> => ({
  tree: join(slot, "checkout"),
  index: join(slot, "index"),
  modules: join(slot, "modules"),
  record: join(slot, "survey.json"),
})

/** Null for a new workspace, for one whose update was cut off, and for one whose files were deleted. */
export const recordedCheckout = (slot: string): Checkout | null => {
  try {
    if (!lstatSync(partsOf(slot).tree).isDirectory()) return null
    return JSON.parse(String(readIfPresent(partsOf(slot).record))) as Checkout | null
  } catch {
    return null
  }
}

/** With fewer files, to look at each costs less than to start git. */
const WORTH_GIT = 1000

/**
 * A checkout is handed out after its record is written. So a change to a file from an earlier second than the record
 * moves the file's change time to another second, which git sees. Null if we are to look at every file ourselves.
 */
export const gitKnowsBefore = (slot: string, checkout: Checkout): number | null =>
  fileCount(checkout.survey) < WORTH_GIT || checkout.submodules.length > 0
    ? null
    : Math.floor(statSync(partsOf(slot).record).mtimeMs / 1000) * 1000

/** Whether anything was written or committed since it was handed out. */
export const holdsWork = (slot: string, checkout: Checkout | null): boolean => {
  if (checkout === null) return false
  const { tree } = partsOf(slot)
  const { changed, gone, added } = driftFrom(locator(tree), checkout.survey)
  return changed.length + gone.length + added.length > 0 || existsSync(join(tree, ".git", "logs"))
}

const attributesIn = (at: Locate, surveyed: Survey, path: Raw = ""): ReadonlyArray<string> => {
  const file = under(path, ".gitattributes")
  const has = `/${surveyed.files}/`.includes("/.gitattributes/") && lstatSync(at(file)).isFile()
  return [
    ...(has ? [file, readFileSync(at(file), "latin1")] : []),
    ...surveyed.folders.flatMap(([name, inner]) => attributesIn(at, inner, under(path, name))),
  ]
}

const COARSEST_CLOCK_MS = 2000

/** A file written within the same tick of the file system's clock would keep its change time, so wait for the next. */
const record = (slot: string, checkout: Checkout): Effect.Effect<void, Unavailable> =>
  Effect.gen(function* () {
    const parts = partsOf(slot)
    yield* onDisk(() => writeFileSync(parts.record, JSON.stringify(checkout)))
    const last = lastChange(checkout.survey)
    // Dated ahead, the index spares git from reading again the files that it has just written.
    const ahead = new Date(last + COARSEST_CLOCK_MS)
    const tick = onDisk(() => {
      utimesSync(parts.index, ahead, ahead)
      return statSync(parts.index).ctimeMs > last
    })
    for (let waited = 0; !(yield* tick) && waited < COARSEST_CLOCK_MS; waited++) {
      yield* Effect.promise(() => new Promise((resume) => setTimeout(resume, 1)))
    }
  })

type Updating = Effect.Effect<Checkout, Unavailable, Git | Project>

const update = (ours: PrivateGit, slot: string, commit: string, earlier: Checkout | null): Updating =>
  Effect.gen(function* () {
    const { tree, index, modules } = partsOf(slot)
    const at = locator(tree)
    yield* (yield* Git).run(["read-tree", "--reset", "-u", commit], ours.on(tree, index))
    const submodules = yield* submodulesOf(ours.on(tree, index))
    yield* fillSubmodules(ours, { commit, submodules, tree, indexes: modules })
    return yield* onDisk(() => {
      const surveyed = survey(at, earlier?.survey)
      const shape = createHash("sha1").update(JSON.stringify([attributesIn(at, surveyed), submodules]))
      return { commit, survey: surveyed, submodules: submodules.map(({ path }) => path), shape: shape.digest("hex") }
    })
  })

const rebuild = (ours: PrivateGit, slot: string, commit: string): Updating =>
  Effect.zipRight(
    onDisk(() => {
      const { tree, index, modules } = partsOf(slot)
      for (const part of [tree, index, `${index}.lock`, modules]) removeTree(part)
      mkdirSync(tree)
    }),
    update(ours, slot, commit, null),
  )

/** Makes the workspace hold exactly this commit. In a small one, git runs only if a file must be written. */
export const checkOut = (ours: PrivateGit, slot: string, commit: string): Updating =>
  Effect.gen(function* () {
    const { tree, record: file } = partsOf(slot)
    const earlier = recordedCheckout(slot)
    const incomplete =
      earlier &&
      (yield* Effect.orElseSucceed(
        onDisk(() => scrub(locator(tree), earlier.survey, gitKnowsBefore(slot, earlier))),
        () => null,
      ))
    if (earlier?.commit === commit && incomplete === false) return earlier
    yield* onDisk(() => rmSync(file, { force: true }))
    const warm =
      incomplete === null ? null : yield* Effect.orElseSucceed(update(ours, slot, commit, earlier), () => null)
    const checkout = warm !== null && warm.shape === earlier?.shape ? warm : yield* rebuild(ours, slot, commit)
    yield* record(slot, checkout)
    return checkout
  })
