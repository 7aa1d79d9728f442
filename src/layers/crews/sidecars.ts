import { renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import type * as Scope from "effect/Scope"
import { Crew } from "../../domain/crews/crew.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { entriesIn, ifPresent, onDisk, readIfPresent, writeWhole } from "../files.ts"
import { isAlive, selfTag } from "../workspaces/owner.ts"

/** A sidecar is the file `<dispatch>@<holder>.json`. To hold it is to rename it, which only one process can do. */
const NAME = /^(.+)@([^@]+)\.json$/
const FREE = "free"

/** The sole right to watch, capture and tear down a crew. It lasts until its scope closes, or we die. */
export interface Sidecar {
  /** As last saved. */
  readonly crew: () => Crew
  readonly save: (changes: Partial<Crew>) => Effect.Effect<void, Unavailable>
  readonly discard: Effect.Effect<void, Unavailable>
}

type Holding<A> = Effect.Effect<A, Unavailable, Project | Scope.Scope>

const sidecarFolder = Effect.map(Project, ({ storeDir }) => join(storeDir, "crews"))
const pathOf = (folder: string, id: string, holder: string): string => join(folder, `${id}@${holder}.json`)

const holdersIn = (folder: string): ReadonlyMap<string, string> =>
  new Map(
    entriesIn(folder).flatMap((name) => {
      const [, id, holder] = NAME.exec(name) ?? []
      return id === undefined || holder === undefined ? [] : [[id, holder] as const]
    }),
  )

const holding = (folder: string, first: Crew): Effect.Effect<Sidecar, never, Scope.Scope> => {
  let crew = first
  const { id } = crew.dispatch
  const path = pathOf(folder, id, selfTag())
  const release = Effect.ignore(onDisk(() => renameSync(path, pathOf(folder, id, FREE))))
  return Effect.as(
    Effect.addFinalizer(() => release),
    {
      crew: () => crew,
      save: (changes) => onDisk(() => writeWhole(path, JSON.stringify((crew = { ...crew, ...changes })))),
      discard: onDisk(() => rmSync(path, { force: true })),
    },
  )
}

/** The dispatches that have a sidecar here. */
export const sidecarIds: Effect.Effect<ReadonlyArray<string>, Unavailable, Project> = Effect.flatMap(
  sidecarFolder,
  (folder) => onDisk(() => [...holdersIn(folder).keys()]),
)

export const newSidecar = (crew: Crew): Holding<Sidecar> =>
  sidecarFolder.pipe(
    Effect.flatMap((folder) => holding(folder, crew)),
    Effect.tap((sidecar) => sidecar.save({})),
    Effect.uninterruptible,
  )

/** `held`: a live process has it, which may be this one. */
export const takeSidecar = (id: string): Holding<Sidecar | "held" | "missing" | "unreadable"> =>
  Effect.gen(function* () {
    const folder = yield* sidecarFolder
    const taken = yield* onDisk(() => {
      const holder = holdersIn(folder).get(id)
      if (holder === undefined) return "missing"
      if (holder !== FREE && isAlive(holder)) return "held"
      const text = readIfPresent(pathOf(folder, id, holder))?.toString()
      if (text === undefined) return "held"
      const crew = Option.getOrNull(S.decodeOption(S.parseJson(Crew))(text))
      if (crew === null) return "unreadable"
      const won = ifPresent(() => renameSync(pathOf(folder, id, holder), pathOf(folder, id, selfTag()))) !== null
      return won ? crew : "held"
    })
    return typeof taken === "string" ? taken : yield* holding(folder, taken)
  }).pipe(Effect.uninterruptible)
