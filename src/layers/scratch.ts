import { mkdirSync, mkdtempSync, readdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "../services/errors.ts"
import { onDisk } from "./files.ts"
import { removeTree, removeTreeSoon } from "./remove-tree.ts"
import { isAlive, selfTag } from "./workspaces/owner.ts"

/** A private folder under `root` that lasts until the scope closes. Those that dead processes left are removed. */
export const scratchFolder = (root: string): Effect.Effect<string, Unavailable, Scope.Scope> =>
  Effect.gen(function* () {
    const parent = join(root, "scratch")
    yield* onDisk(() => mkdirSync(parent, { recursive: true }))
    for (const name of yield* onDisk(() => readdirSync(parent)))
      if (!isAlive(name.replace(/-.*/, ""))) yield* Effect.ignore(onDisk(() => removeTree(join(parent, name))))
    return yield* Effect.acquireRelease(
      onDisk(() => mkdtempSync(join(parent, `${selfTag()}-`))),
      removeTreeSoon,
    )
  })
