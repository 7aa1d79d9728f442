import * as Effect from "effect/Effect"
import { jsonIn } from "../../domain/json.ts"
import { captureRef } from "../../domain/dispatch.ts"
import { eventsOf, type Route } from "../../domain/route/route.ts"
import { isDocumentPath, JOURNALS, STATE_BRANCH } from "../../domain/state/layout.ts"
import { missingFrom, parseSegments } from "../../domain/state/segments.ts"
import type { BranchMove } from "../../services/journal.ts"
import { onDisk } from "../files.ts"
import { branchRef, refuseCheckedOut, warnOf } from "./keeper.ts"
import type { Remote } from "./remote.ts"
import { STATE_REF, type Store } from "./store.ts"

// What the user's clone gets of the remote.

/** Repeats a published move in this clone, unless the user has commits of their own on the branch. */
export const mirrorMove = Effect.fnUntraced(function* (
  { plumbing }: Store,
  route: Route | undefined,
  { branch, from, to }: BranchMove,
) {
  const now = yield* plumbing.resolve(branchRef(branch))
  const published = route === undefined ? [] : eventsOf(route, "Published").map(({ commit }) => commit)
  const isOurs = now === null || [from, to, ...published].includes(now)
  if (isOurs || (from !== null && (yield* plumbing.isAncestor(now, from)))) {
    yield* plumbing.move([{ ref: branchRef(branch), from: now, to }])
  } else {
    yield* Effect.logWarning(`Your ${branch} has commits of its own, so only the remote's was moved.`)
  }
}, Effect.catchAll(warnOf))

/** Fetches the work that a route names and this clone lacks. Work that was never pushed stays absent. */
export const fetchWork = Effect.fnUntraced(function* (store: Store, remote: Remote, route: Route) {
  const { plumbing } = store
  const captures = route.rounds.flatMap(({ dispatch, artifact }) => (artifact?.commit ? captureRef(dispatch.id) : []))
  const lacking = yield* Effect.filter(captures, (ref) => Effect.map(plumbing.resolve(ref), (id) => id === null))
  if (lacking.length > 0) {
    yield* remote.fetch(
      lacking.map((ref) => `+${ref}*:${ref}*`),
      false,
    )
  }
  // Its runner may have died between the push and the move in its own clone.
  const { published, presented } = route
  if (published === null || presented || (yield* plumbing.resolve(branchRef(published.branch))) !== null) return
  const to = yield* plumbing.resolve(published.commit)
  yield* mirrorMove(store, route, { branch: published.branch, from: null, to })
})

/**
 * Makes pending again what a commit holds and the state now lacks: when a remote is first configured, or after its
 * branch was deleted or forced back.
 */
export const adopt = Effect.fnUntraced(function* (store: Store, commit: string) {
  const [ours, theirs] = [yield* store.open(commit), yield* store.snapshot]
  if (theirs.commit !== null && (yield* store.plumbing.isAncestor(commit, theirs.commit))) return
  const listing =
    theirs.commit === null
      ? ["ls-tree", "-r", "-z", "--name-only", `${commit}:data`]
      : ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", `${theirs.commit}:data`, `${commit}:data`]
  const token = store.holders.newToken()
  for (const path of (yield* store.git.run(listing)).split("\0")) {
    const text = (yield* ours.text(path)) ?? ""
    const { segments } = parseSegments(path.startsWith(`${JOURNALS}/`) ? text : "")
    const issue = segments[0]?.issue
    if (issue !== undefined) {
      const missing = missingFrom(yield* theirs.segments(issue), segments)
      if (missing.length > 0) yield* onDisk(() => store.writeAhead.append(token, issue, missing))
    } else if (isDocumentPath(path) && (yield* theirs.text(path)) === null) {
      yield* onDisk(() => store.writeAhead.put(path, jsonIn(text)))
    }
  }
})

/** Brings the local state branch to the remote's, and loses nothing that it held. */
export const mirrorState = Effect.fnUntraced(function* (store: Store) {
  const { plumbing } = store
  const [from, to] = [yield* plumbing.resolve(STATE_REF), yield* plumbing.resolve(store.trackingRef)]
  if (to === null || from === to) return
  if (from !== null) yield* adopt(store, from)
  const free = from === null ? Effect.void : refuseCheckedOut(plumbing, STATE_BRANCH)
  yield* Effect.catchAll(Effect.andThen(free, plumbing.move([{ ref: STATE_REF, from, to }])), warnOf)
})
