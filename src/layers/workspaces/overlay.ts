import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import type { WorkspaceRequest } from "../../services/workspaces.ts"
import { onDisk } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import { partsOf } from "./checkout.ts"
import type { PrivateGit } from "./private-git.ts"

/** Whether real folders lead to the path. A link on the way could lead out of the checkout, so `make` replaces it. */
const reach = (tree: string, path: string, make: boolean): boolean => {
  const names = path.split("/")
  if (names.some((name) => /^(?:|\.|\.\.|\.git)$/i.test(name))) throw new Error(`${path} is no path in a checkout`)
  let folder = tree
  for (const name of names.slice(0, -1)) {
    folder = join(folder, name)
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === true) continue
    if (!make) return false
    removeTree(folder)
    mkdirSync(folder)
  }
  return true
}

const put = (tree: string, path: string, content: Uint8Array): void => {
  reach(tree, path, true)
  const file = join(tree, path)
  const old = lstatSync(file, { throwIfNoEntry: false })
  const isScript = Buffer.from(content.subarray(0, 2)).toString() === "#!"
  removeTree(file)
  writeFileSync(file, content, { mode: old?.isFile() === true ? old.mode : isScript ? 0o755 : 0o644 })
}

export const applyOverlay = (
  ours: PrivateGit,
  slot: string,
  overlay: NonNullable<WorkspaceRequest["overlay"]>,
): Effect.Effect<void, Unavailable, Git> =>
  Effect.gen(function* () {
    const { tree } = partsOf(slot)
    const index = join(slot, "overlay-index")
    const tracked: Array<string> = []
    yield* onDisk(() => {
      for (const [path, file] of overlay) if (file === null && reach(tree, path, false)) removeTree(join(tree, path))
      for (const [path, file] of overlay) {
        if (file instanceof Uint8Array) put(tree, path, file)
        else if (file !== null) tracked.push(`${file.mode} ${file.blob}\t${path}\0`)
      }
    })
    if (tracked.length === 0) return
    const git = yield* Git
    yield* onDisk(() => [index, `${index}.lock`].forEach((file) => rmSync(file, { force: true })))
    yield* git.run(["update-index", "-z", "--index-info"], { ...ours.on(tree, index), stdin: tracked.join("") })
    yield* git.run(["checkout-index", "--all", "--force"], ours.on(tree, index))
  })
