import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { onDisk } from "../files.ts"
import { type Checkout, partsOf } from "./checkout.ts"
import { isUnder, newFiles } from "./new-files.ts"
import type { PrivateGit } from "./private-git.ts"
import { submoduleIndex } from "./submodules.ts"
import { driftFrom, locator, type Raw, textOfPath } from "./survey.ts"

/** The files in a workspace's submodules that differ from their commits. No capture can hold them. */
export const submoduleEdits = (
  ours: PrivateGit,
  slot: string,
  { survey, submodules }: Checkout,
): Effect.Effect<ReadonlyArray<string>, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { tree, index, modules } = partsOf(slot)
    const { changed, gone, added } = yield* onDisk(() => driftFrom(locator(tree), survey))
    // The removal of a whole submodule is captured.
    const kept = new Set(submodules.filter((path) => !gone.includes(path)))
    const inside = (paths: ReadonlyArray<Raw>): ReadonlyArray<Raw> => paths.filter((path) => isUnder(path, kept))
    const indexOf = (folder: string): string => submoduleIndex(modules, join(tree, folder))
    const holderOf = (path: string): string =>
      path === "." || existsSync(indexOf(path)) ? path : holderOf(dirname(path))
    // A file that was only touched, or written again as it was, is no edit.
    const holders = new Set(inside(changed).map((path) => holderOf(textOfPath(path))))
    const modified = yield* Effect.forEach(holders, (folder) =>
      Effect.map(git.run(["ls-files", "--modified", "-z"], ours.on(join(tree, folder), indexOf(folder))), (listed) =>
        listed.split("\0").flatMap((name) => (name === "" ? [] : [`${folder}/${name}`])),
      ),
    )
    const others = [...inside(gone), ...(yield* newFiles(inside(added), ours.on(tree, index)))]
    return [...new Set([...modified.flat(), ...others.map(textOfPath)])].sort()
  })
