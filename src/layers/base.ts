import * as Layer from "effect/Layer"
import type { BadInput, Unavailable } from "../services/errors.ts"
import type { Git } from "../services/git.ts"
import type { LocalStore } from "../services/local-store.ts"
import type { Process } from "../services/process.ts"
import type { Project } from "../services/project.ts"
import { GitLive } from "./git.ts"
import { LocalStoreLive } from "./local-store.ts"
import { ProcessLive } from "./process.ts"
import { ProjectLive, type ProjectOptions } from "./project.ts"

export type Base = Process | Project | Git | LocalStore

/** What every other live layer stands on. */
export const baseLayer = (options: ProjectOptions = {}): Layer.Layer<Base, BadInput | Unavailable> =>
  Layer.merge(GitLive, LocalStoreLive).pipe(Layer.provideMerge(ProjectLive(options)), Layer.provideMerge(ProcessLive))
