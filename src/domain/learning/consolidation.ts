import { groupBy } from "effect/Array"
import * as S from "effect/Schema"
import { plural } from "../text.ts"
import type { Passage } from "./context.ts"
import { byText } from "./scores.ts"
import { describeRemark, Remark, Trajectory } from "./trajectory.ts"

export const CONSOLIDATIONS = "consolidation"
export const CONSOLIDATION_INDEX = `${CONSOLIDATIONS}/index.json`

export const KEPT_CYCLES = 50
const MAX_ROUTES = 20
const MAX_THEMES = 8

const Theme = S.Struct({ issues: S.Number, example: Remark })
type Theme = typeof Theme.Type

/** What one cycle showed. */
export const Consolidation = S.Struct({
  session_id: S.String,
  at: S.String,
  worked: S.Number,
  routes: S.Array(Trajectory.pick("route_id", "issue", "title", "outcome")),
  /** The kinds of finding, the most widespread first. */
  themes: S.Array(Theme),
})
export type Consolidation = typeof Consolidation.Type

/** The newest first. */
export const ConsolidationIndex = S.Struct({ cycles: S.Array(Consolidation.pick("session_id", "at", "worked")) })

export const consolidationPath = (sessionId: string): string => `${CONSOLIDATIONS}/${sessionId}.json`

export const themesOf = (trajectories: ReadonlyArray<Trajectory>): ReadonlyArray<Theme> => {
  const remarks = trajectories.flatMap(({ issue, findings }) => findings.map((remark) => ({ issue, remark })))
  return Object.values(groupBy(remarks, ({ remark }) => `class ${remark.class.toLowerCase()}`))
    .map((group) => ({ issues: new Set(group.map(({ issue }) => issue)).size, example: group[0].remark }))
    .sort((a, b) => b.issues - a.issues)
}

export const consolidationOf = (sessionId: string, trajectories: ReadonlyArray<Trajectory>): Consolidation => ({
  session_id: sessionId,
  at: trajectories.reduce((latest, { at }) => (at > latest ? at : latest), ""),
  worked: trajectories.length,
  routes: trajectories
    .slice(0, MAX_ROUTES)
    .map(({ route_id, issue, title, outcome }) => ({ route_id, issue, title, outcome })),
  themes: themesOf(trajectories).slice(0, MAX_THEMES),
})

export const indexOf = (consolidations: ReadonlyArray<Consolidation>): typeof ConsolidationIndex.Type => ({
  cycles: consolidations
    .map(({ session_id, at, worked }) => ({ session_id, at, worked }))
    .sort((a, b) => byText(b.at, a.at) || byText(b.session_id, a.session_id)),
})

export const describeCycle = ({ session_id, worked, routes, themes }: Consolidation): Passage => ({
  source: session_id,
  text: [
    `Cycle ${session_id} worked on ${plural(worked, "issue")}.`,
    ...themes.map(({ issues, example }) => `${describeRemark(example)} [on ${plural(issues, "issue")}]`),
    ...routes.map(({ issue, title, outcome }) => `- ${issue}, "${title}": ${outcome}`),
  ].join("\n"),
})
