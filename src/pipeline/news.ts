import * as Effect from "effect/Effect"
import type { Decision } from "../domain/route/events.ts"
import { currentRound, type Route } from "../domain/route/route.ts"
import { isTerminal } from "../domain/route/states.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Notifier } from "../services/notifier.ts"
import { Repository, type Tip } from "../services/repository.ts"
import { Tracker } from "../services/tracker.ts"
import { orWarn } from "./or-warn.ts"

/** What happened to the open routes since the last cycle, by issue. */
export interface News {
  readonly decisions: ReadonlyMap<string, ReadonlyArray<Decision>>
  readonly merged: ReadonlySet<string>
  readonly conflicting: ReadonlySet<string>
}

/** Whether the default branch now holds the route's branch, or conflicts with it. A person may have added to the branch. */
const standingOf = (route: Route, tip: Tip): Effect.Effect<"merged" | "clean" | "conflict", Unavailable, Repository> =>
  Effect.gen(function* () {
    const { published, state } = route
    if (published === null || isTerminal(state) || currentRound(route)?.dispatch.base === tip.commit) return "clean"
    const repository = yield* Repository
    const known = (yield* repository.resolve(published.commit)) !== null
    const standing = known ? yield* repository.standing(published.commit, tip.commit) : "conflict"
    if (standing !== "conflict") return standing
    const head = yield* repository.branchHead(published.branch)
    return head === null ? "clean" : yield* repository.standing(head, tip.commit)
  })

/** People are heard only on the `asked` issues. Merges are seen for all, since an asked issue may depend on one. */
export const newsOf = (
  open: ReadonlyArray<Route>,
  asked: (id: string) => boolean,
): Effect.Effect<News, BadInput | Unavailable, Notifier | Repository | Tracker> =>
  Effect.gen(function* () {
    const tip = yield* (yield* Repository).tip
    const ours = open.filter(({ opened }) => asked(opened.issue))
    const said = [
      ...(yield* (yield* Tracker).instructions(ours)),
      ...((yield* orWarn((yield* Notifier).replies(ours))) ?? []),
    ]
    const news = {
      decisions: new Map<string, Array<Decision>>(),
      merged: new Set<string>(),
      conflicting: new Set<string>(),
    }
    const hear = (issue: string, decision: Decision): void => {
      if (decision.kind === "merged") news.merged.add(issue)
      if (asked(issue)) news.decisions.set(issue, [...(news.decisions.get(issue) ?? []), decision])
    }
    for (const { issue, decision } of said) hear(issue, decision)
    for (const route of open.filter(({ opened }) => !news.merged.has(opened.issue))) {
      const { issue } = route.opened
      const standing = yield* standingOf(route, tip)
      if (standing === "merged")
        hear(issue, { id: `merged-${tip.commit}`, kind: "merged", by: "a person", text: `it is in ${tip.branch}` })
      if (standing === "conflict" && route.state === "accepted") news.conflicting.add(issue)
    }
    return news
  })
