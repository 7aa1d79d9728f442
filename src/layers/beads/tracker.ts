import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Issue } from "../../domain/issue.ts"
import type { Decision } from "../../domain/route/events.ts"
import type { Route } from "../../domain/route/route.ts"
import { type Bead, isForUs, isOurActor, issueOfBead } from "../../domain/tracker/bead.ts"
import { commandIn, decisionIn, endingId } from "../../domain/tracker/commands.ts"
import { discussed } from "../../domain/tracker/fields.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Journal } from "../../services/journal.ts"
import type { Process } from "../../services/process.ts"
import type { Project } from "../../services/project.ts"
import type { Instruction, Listing } from "../../services/tracker.ts"
import { failedRoutes, instructionsFor, stateOutage } from "../instructions.ts"
import { type Answer, beads, change, commentsOn, isBeadId, show } from "./bd.ts"

type Needs = Journal | Process | Project

export const ready = (wanted: (id: string) => boolean): Answer<Listing> =>
  Effect.gen(function* () {
    const begun = (yield* beads("list", "--status", "in_progress", "-n", "0")).filter(({ assignee }) =>
      isOurActor(assignee),
    )
    const free = (yield* beads("ready", "-n", "0")).filter(isForUs)
    const byId = new Map([...begun, ...free].map((bead) => [bead.id, bead]))
    const [odd, usable] = Arr.partition(
      [...byId.values()].filter(({ id }) => wanted(id)),
      ({ id }: Bead) => isBeadId(id),
    )
    return {
      issues: usable.map(issueOfBead),
      refused: odd.map(({ id }) => ({
        id,
        reason: "its id has characters other than letters, digits, `.`, `_` and `-`",
      })),
    }
  })

export const isDone = (id: string): Answer<boolean> => Effect.map(show(id), (bead) => bead?.status === "closed")

export const claim = ({ id }: Issue): Effect.Effect<boolean, Unavailable, Needs> =>
  change(id, ["update", id, "--claim"]).pipe(
    Effect.as(true),
    Effect.catchIf(
      ({ problem }) => /already claimed|not claimable/.test(problem),
      () =>
        Effect.gen(function* () {
          // Another of our workers hands it over only through the journal, under the lease that we now hold.
          const route = yield* (yield* Journal).latest(id)
          const bead = yield* show(id)
          return bead?.status === "in_progress" && isOurActor(bead.assignee) && (route?.rounds.length ?? 0) > 0
        }),
    ),
    Effect.catchTag("BadInput", stateOutage),
  )

export const withDiscussion = (issue: Issue): Answer<Issue> =>
  Effect.map(commentsOn(issue.id), (remarks) =>
    discussed(
      issue,
      remarks.filter(({ by, text }) => !isOurActor(by) && commandIn(text) === null),
    ),
  )

const decisionsFor = (route: Route): Answer<ReadonlyArray<Decision>> =>
  Effect.gen(function* () {
    const { issue } = route.opened
    const bead = yield* show(issue)
    if (bead !== null && bead.status !== "closed") {
      const remarks = (yield* commentsOn(issue)).filter(({ by }) => !isOurActor(by))
      return remarks.flatMap((remark) => decisionIn(route, remark) ?? [])
    }
    const isReport = route.classified.deliverable === "report"
    // An accepted change ends when its branch is merged, which git shows.
    if (route.state === "failed" || (route.state === "accepted" && !isReport)) return []
    const kind = route.state === "accepted" ? "approve" : "cancel"
    return [{ id: endingId(kind, route), kind, by: "bd", text: "the bead was closed" }]
  })

export const instructions = (
  routes: ReadonlyArray<Route>,
): Effect.Effect<ReadonlyArray<Instruction>, Unavailable, Needs> =>
  Effect.gen(function* () {
    const failed = yield* failedRoutes(routes, () => true)
    const stillOpen = failed.length === 0 ? [] : yield* beads("list", "--status", "open", "-n", "0")
    const retriable = failed.filter(({ opened }) => stillOpen.some(({ id }) => id === opened.issue))
    return yield* instructionsFor([...routes, ...retriable], decisionsFor)
  })
