import * as Effect from "effect/Effect"
import { code, fitted, prose } from "../../domain/markdown.ts"
import { scrub } from "../../domain/state/scrub.ts"
import { reasonOf, type Route } from "../../domain/route/route.ts"
import { bounded, oneLine } from "../../domain/text.ts"
import { isOurActor } from "../../domain/tracker/bead.ts"
import { accountOf } from "../../domain/tracker/evidence.ts"
import { isStatusLabel, statusOf } from "../../domain/tracker/status.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { change, commentsOn, show } from "./bd.ts"

// bd keeps a comment in a column of 65,535 bytes, and a character takes up to three.
const LIMITS = { account: 6000, report: 15_000 }

/** bd's comments cannot be edited, so one is added only when there is something new to say. */
const comment = (
  route: Route,
  report: string | null,
): Effect.Effect<void, Unavailable, LocalStore | Process | Project> =>
  Effect.gen(function* () {
    const store = yield* LocalStore
    const { issue } = route.opened
    const where = route.published && `The work is on the branch ${code(route.published.branch)}.`
    const account = fitted(accountOf(route, where), LIMITS.account).trimEnd()
    if ((yield* commentsOn(issue)).findLast(({ by }) => isOurActor(by))?.text.startsWith(account)) return
    const shown = report !== null && route.classified.deliverable === "report"
    const file = `beads/${issue}.md`
    yield* store.write(file, shown ? `${account}\n\n${fitted(prose(report), LIMITS.report)}` : account)
    yield* change(issue, ["comments", "add", issue, "-f", store.path(file)])
  })

export const present = (
  unredacted: Route,
  report: string | null,
): Effect.Effect<null, Unavailable, LocalStore | Process | Project> =>
  Effect.gen(function* () {
    const { redact } = yield* Project
    const route = scrub(unredacted, redact)
    const bead = yield* show(route.opened.issue)
    if (bead === null) return null
    yield* comment(route, report === null ? null : redact(report))
    const { label } = statusOf(route)
    const givenBack = route.state === "failed" && bead.status === "in_progress" && isOurActor(bead.assignee)
    const changes = [
      ...(bead.labels.includes(label) ? [] : ["--add-label", label]),
      ...bead.labels
        .filter((each) => isStatusLabel(each) && each !== label)
        .flatMap((each) => ["--remove-label", each]),
      ...(givenBack ? ["--status", "open", "--assignee", ""] : []),
    ]
    if (changes.length > 0) yield* change(bead.id, ["update", bead.id, ...changes])
    if (route.state === "closed" && bead.status !== "closed")
      yield* change(bead.id, ["close", bead.id, "--reason", bounded(oneLine(reasonOf(route)), 200)])
    return null
  })
