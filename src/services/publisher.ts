import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Route } from "../domain/route/route.ts"
import type { Unavailable } from "./errors.ts"

/** Shows a route to people, once its branch has moved. */
export class Publisher extends Context.Tag("school-core/Publisher")<
  Publisher,
  {
    /** With pull requests a draft keeps the final branch's name; without, it is `school/draft/issue-<id>`. */
    readonly hasPullRequests: boolean
    /** How many more new issues may be taken, given the open routes. */
    readonly room: (open: ReadonlyArray<Route>) => Effect.Effect<number, Unavailable>
    /** Makes the pull request, comment, labels and issue state match the route. Harmless to repeat. */
    readonly present: (route: Route, report: string | null) => Effect.Effect<Route["pullRequest"], Unavailable>
  }
>() {}
