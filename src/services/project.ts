import * as Context from "effect/Context"
import type { Config } from "../domain/config/schema.ts"

export type Env = Readonly<Record<string, string | undefined>>

/** The repository that we work on, and its settings. Layers read the environment here, never from `process.env`. */
export class Project extends Context.Tag("school-core/Project")<
  Project,
  {
    /** The user's checkout. We never write its branch, index, files or git config. */
    readonly root: string
    /** The git directory that all of its worktrees share. */
    readonly gitDir: string
    /** `<gitDir>/school`: all that stays on this runner. */
    readonly storeDir: string
    /** With `CREW_ENABLED`, `CREW_MAX_PER_CYCLE` and `VERIFY_GATE_STRICT` applied. */
    readonly config: Config
    /** The remote that runners share, or null if nothing is pushed. */
    readonly remote: string | null
    readonly env: Env
    /** Removes credentials and home paths, by their shape and by the values in our own environment. */
    readonly redact: (text: string) => string
  }
>() {}
