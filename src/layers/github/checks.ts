import * as Effect from "effect/Effect"
import { type Check, checksId, checksOf, failuresIn, heedsChecks, logExcerpt } from "../../domain/github/checks.ts"
import { publishedRound } from "../../domain/github/pages.ts"
import { Annotation, CheckRun, CombinedStatus } from "../../domain/github/resources.ts"
import type { Decision } from "../../domain/route/events.ts"
import type { Route } from "../../domain/route/route.ts"
import { bounded } from "../../domain/text.ts"
import { Project } from "../../services/project.ts"
import { ifOffered, type Refusal } from "./failure.ts"
import { Session, shelfOf } from "./session.ts"

const DESCRIBED_CHECKS = 4
const CHECK_TEXT_LIMIT = 4500

const checksOn = (shelf: string, commit: string): Effect.Effect<ReadonlyArray<Check>, Refusal, Session> =>
  Effect.gen(function* () {
    const { api } = yield* Session
    const runs = yield* ifOffered(api.all(shelf, `/commits/${commit}/check-runs`, CheckRun))
    const combined = yield* ifOffered(api.one(shelf, `/commits/${commit}/status?per_page=100`, CombinedStatus))
    return checksOf(runs ?? [], combined?.statuses ?? [])
  })

const describe = (shelf: string, { name, said, run }: Check): Effect.Effect<string, Refusal, Session | Project> =>
  Effect.gen(function* () {
    const { api } = yield* Session
    const { redact } = yield* Project
    const notes =
      run === null || run.output.annotations_count === 0
        ? null
        : yield* ifOffered(api.all(shelf, `/check-runs/${run.id}/annotations`, Annotation))
    const log = run?.app.slug === "github-actions" ? yield* ifOffered(api.tail(`/actions/jobs/${run.id}/logs`)) : null
    const lines = (notes ?? []).map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`)
    const told = bounded(redact([`Check "${name}":`, said, ...lines].join("\n")), CHECK_TEXT_LIMIT / 2)
    return `${told}\n${logExcerpt(redact(log ?? "")).slice(told.length - CHECK_TEXT_LIMIT)}`.trim()
  })

/** One `fix` for all the checks that fail on the pull request's head and not on its base. */
export const failedChecks = (route: Route, head: string): Effect.Effect<Decision | null, Refusal, Session | Project> =>
  Effect.gen(function* () {
    if (!heedsChecks(route, head)) return null
    const shelf = shelfOf(route.opened.issue)
    const failures = failuresIn(yield* checksOn(shelf, head))
    const base = publishedRound(route)?.dispatch.base
    if (failures.length === 0 || base === undefined) return null
    const atBase = yield* checksOn(shelf, base)
    const ours = failures.filter(({ name }) => !atBase.some((check) => check.name === name && check.state === "failed"))
    if (ours.length === 0) return null
    const details = yield* Effect.forEach(ours.slice(0, DESCRIBED_CHECKS), (check) => describe(shelf, check))
    const heading = `These checks failed on the pull request: ${ours.map(({ name }) => name).join(", ")}.`
    return { id: checksId(head), kind: "fix", by: "CI", text: [heading, ...details].join("\n\n") }
  })
