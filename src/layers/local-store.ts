import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { LocalStore } from "../services/local-store.ts"
import { Project } from "../services/project.ts"
import { onDisk, readIfPresent, writeWhole } from "./files.ts"

export const LocalStoreLive: Layer.Layer<LocalStore, never, Project> = Layer.effect(
  LocalStore,
  Effect.map(Project, ({ storeDir }) => {
    // A ref may come from another runner's journal. Rooting it first keeps `..` inside the store.
    const path = (ref: string): string => join(storeDir, join("/", ref))
    return {
      path,
      read: (ref) => onDisk(() => readIfPresent(path(ref))?.toString() ?? null),
      write: (ref, text) => onDisk(() => writeWhole(path(ref), text)),
    }
  }),
)
