import * as S from "effect/Schema"
import { Deliverable, type Delivery, Dispatch } from "../dispatch.ts"

/** Orca's id holds the path, and so a home folder: neither leaves this machine. */
export const Worktree = S.Struct({ id: S.NonEmptyString, path: S.NonEmptyString })
export type Worktree = typeof Worktree.Type

/** Orca and FirstMate quote worktree ids and terminal handles when they refuse. An id runs to the end of its sentence. */
export const withoutOrcaIds = (text: string): string =>
  text.replace(/\b[\w-]{1,64}::[/~].*?(?=["']|\. | \(|\.?$)|\bterm_[\w-]+/gm, "[Orca id]")

/** Where a crew works. */
export interface Berth {
  readonly worktree: Worktree
  readonly terminal: string
}

/** The files through which a crew is briefed and answers. The brief and the report are in `folder`. */
export const CrewFiles = S.Struct({
  folder: S.String,
  briefPath: S.String,
  statusPath: S.String,
  reportPath: S.String,
  /** FirstMate's own record of the crew. */
  metaPath: S.optional(S.String),
})
export type CrewFiles = typeof CrewFiles.Type

/** The sidecar: all that another process on this machine needs to adopt a crew, or to capture it and tear it down. */
export const Crew = S.Struct({
  dispatch: Dispatch,
  issue: S.String,
  deliverable: Deliverable,
  commitMessage: S.String,
  /** Milliseconds since 1970. */
  startedAt: S.Number,
  /** The folder of its launcher. */
  folder: S.String,
  files: CrewFiles,
  /** Null until the spawn has returned. Orca can still find it by its name. */
  worktree: S.NullOr(Worktree),
  /** Its work is under its capture ref, which must not move again. */
  captured: S.Boolean,
})
export type Crew = typeof Crew.Type

/** What a crew hands back, however it ended. */
export interface CrewResult extends Delivery {
  readonly teardown_ok: boolean
}

export const isCrewId = (id: string): boolean => /^(?!\.)[\w.-]{1,64}$/.test(id)

/** FirstMate chooses this name itself. */
export const firstMateWorktree = (crewId: string): string => `fm-${crewId}`

export const worktreeNameOf = ({ id, crew_id }: Dispatch): string =>
  crew_id === null ? `school-${id.replace(/\W/g, "-")}` : firstMateWorktree(crew_id)

/** The berth in FirstMate's meta file: `key=value` lines, of which the last wins. Null if it is not this crew's. */
export const berthInMeta = (text: string, crewId: string): Berth | null => {
  const values = new Map(Array.from(text.matchAll(/^(\w+)=(.*)$/gm), ([, key, value = ""]) => [key, value]))
  const [id = "", path = "", terminal = ""] = ["orca_worktree_id", "worktree", "terminal"].map((key) => values.get(key))
  const fits =
    (values.get("endpoint_task_id") ?? crewId) === crewId &&
    /^[^:]+::./.test(id) &&
    path.startsWith("/") &&
    terminal !== "" &&
    !/[\p{Cc}\ufffd]/u.test(id + path + terminal)
  return fits ? { worktree: { id, path }, terminal } : null
}
