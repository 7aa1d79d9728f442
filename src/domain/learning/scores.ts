import type { Difficulty, SchoolRole } from "../envelope.ts"
import type { Lesson } from "../route/events.ts"
import type { RouteSummary } from "../route/summary.ts"

const KEPT = 0.7

/** The least score of each role. */
export const ROLE_FLOOR: Readonly<Record<SchoolRole, number>> = {
  student: 0,
  "senior-student": 25,
  teacher: 50,
  faculty: 75,
}

/** The score that a task asks for. */
export const ASKED: Readonly<Record<Difficulty, number>> = { easy: 0, medium: 25, hard: 50, diploma: 75 }

export const roleOf = (score: number): SchoolRole =>
  (["faculty", "teacher", "senior-student"] as const).find((role) => score >= ROLE_FLOOR[role]) ?? "student"

/** All that scores need of a route. */
export type Taught = Pick<RouteSummary, "bead" | "lessons">

export interface Standing {
  readonly agent: string
  readonly domain: string
  readonly score: number
  readonly role: SchoolRole
  /** How many lessons have moved it. */
  readonly lessons: number
}

/** Each agent's score before its first lesson, in every domain. An agent that sat no exam starts at 0. */
export type FirstScores = ReadonlyMap<string, number>

export const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0)

/** In an order that every runner agrees on, however the journals reached it. */
export const lessonsOf = (index: ReadonlyArray<Taught>): ReadonlyArray<Lesson> =>
  index
    .flatMap(({ bead, lessons }) => lessons.map((lesson) => ({ bead, lesson })))
    .sort((a, b) => byText(a.lesson.at, b.lesson.at) || byText(a.bead, b.bead) || a.lesson.attempt - b.lesson.attempt)
    .map(({ lesson }) => lesson)

export const standingOf = (lessons: ReadonlyArray<Lesson>, agent: string, domain: string, first = 0): Standing => {
  const own = lessons.filter((lesson) => lesson.agent === agent && lesson.domain === domain)
  const exact = own.reduce((old, { score }) => KEPT * old + (1 - KEPT) * score, first)
  const score = Math.round(exact * 100) / 100
  return { agent, domain, score, role: roleOf(score), lessons: own.length }
}

/** One row for each agent and domain that has a lesson, sorted by both. */
export const scoresOf = (
  index: ReadonlyArray<Taught>,
  firstScores: FirstScores = new Map(),
): ReadonlyArray<Standing> => {
  const lessons = lessonsOf(index)
  const pairs = new Map(lessons.map((lesson) => [JSON.stringify([lesson.agent, lesson.domain]), lesson]))
  return [...pairs.values()]
    .sort((a, b) => byText(a.agent, b.agent) || byText(a.domain, b.domain))
    .map(({ agent, domain }) => standingOf(lessons, agent, domain, firstScores.get(agent)))
}
