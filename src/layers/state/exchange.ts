import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { missingFrom, type Segment } from "../../domain/state/segments.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { type BranchMove, branchMoved } from "../../services/journal.ts"
import { LeaseLost } from "../../services/lease.ts"
import { onDisk } from "../files.ts"
import { changesFor } from "./changes.ts"
import { type CloneLease, makeCloneLeases } from "./clone-lease.ts"
import { branchRef, CHECKPOINT_MESSAGE, type Fenced } from "./keeper.ts"
import { adopt } from "./mirror.ts"
import { leaseDraft, leaseRef, LEASES, SEEN_LEASES, seenLease } from "./remote-lease.ts"
import { backOff, type Push, type Remote } from "./remote.ts"
import { STATE_REF, type Store } from "./store.ts"

/** A push that lost a race is tried again for as long as is reasonable; one refused for another cause, a few times. */
const RACES = 200
export const REFUSALS = 4
const DECLINES = 2
const TURN_MS = 20_000
const TURN_POLL_MS = 20

/** A lease that we hold on the remote. */
export interface Tenure {
  readonly lease: CloneLease
  /** The commit that its ref names now. */
  id: string
}

export interface Shipment {
  /** Its issue's pending segments go too. A journal changes on the remote only in a push that moves its lease. */
  readonly tenure?: Tenure
  readonly release?: boolean
  /** It is recorded by this push or not at all. */
  readonly segment?: Segment
  readonly moves?: ReadonlyArray<BranchMove>
  readonly summarize?: boolean
}

/** The traffic with the remote's state branch, one call at a time. */
export interface Exchange {
  /** Fetches the state and the leases. */
  readonly refresh: Effect.Effect<void, BadInput | Unavailable>
  /** Pushes pending state on top of whatever other runners have pushed. */
  readonly ship: (shipment: Shipment) => Fenced<void>
}

/**
 * Lets one act at a time reach the remote, among all the processes of this clone: a slow fetch could otherwise set our
 * copy of the state back behind a later one. A process that keeps its turn for long is overtaken.
 */
const takingTurns = ({
  project,
  holders,
}: Store): (<E>(act: Effect.Effect<void, E>) => Effect.Effect<void, E | Unavailable>) => {
  const inThisProcess = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const locks = makeCloneLeases(join(project.storeDir, "locks"), TURN_MS, holders)
  const turn = Effect.retry(locks.take("remote", false), {
    while: ({ _tag }) => _tag === "ClaimHeld",
    schedule: Schedule.spaced(TURN_POLL_MS),
    times: TURN_MS / TURN_POLL_MS,
  }).pipe(Effect.catchTag("ClaimHeld", () => Effect.void))
  return (act) => inThisProcess(Effect.scoped(Effect.andThen(turn, act)))
}

export const makeExchange = (store: Store, remote: Remote): Exchange => {
  const { plumbing, trackingRef } = store
  const oneAtATime = takingTurns(store)
  let crowded = false

  /** Whether another runner has pushed since we last looked. */
  const refresh = Effect.gen(function* () {
    const before = yield* plumbing.resolve(trackingRef)
    yield* remote.fetch([`+${STATE_REF}*:${trackingRef}*`, `+${LEASES}*:${SEEN_LEASES}*`], true)
    const moved = (yield* plumbing.resolve(trackingRef)) !== before
    if (moved && before !== null) yield* adopt(store, before)
    return moved
  })
  const catchUp = Effect.tap(refresh, (moved) => void (crowded = moved))

  const captureMoves = Effect.fnUntraced(function* (segments: ReadonlyArray<Segment>) {
    const moves: Array<Push> = []
    for (const ref of new Set(segments.flatMap(({ captures }) => captures ?? []))) {
      const to = yield* plumbing.resolve(ref)
      if (to !== null) moves.push({ ref, to })
    }
    return moves
  })

  /** Null if it went through. */
  const attempt = Effect.fnUntraced(function* (shipment: Shipment, from: string | null, withCaptures: boolean) {
    const { tenure, release = false, segment, moves = [], summarize = false } = shipment
    const issue = tenure?.lease.issue
    const own = issue === undefined ? [] : ((yield* store.pending(issue)).get(issue) ?? []).concat(segment ?? [])
    const documents = yield* onDisk(store.writeAhead.documents)
    const snapshot = yield* from === null ? store.snapshot : store.open(from)
    const segments = new Map(issue === undefined ? [] : [[issue, own]])
    const files = yield* changesFor(snapshot, { segments, documents: documents.values, summarize })
    const renews = tenure !== undefined && !release
    const commits = yield* plumbing.commit([
      ...(files.size > 0 ? [{ parent: snapshot.commit, message: CHECKPOINT_MESSAGE, files }] : []),
      ...(renews ? [leaseDraft(store, tenure.lease)] : []),
    ])
    const to = (files.size > 0 ? commits[0] : snapshot.commit) ?? null
    const renewal = (renews ? commits.at(-1) : null) ?? null
    const captures = issue === undefined ? [] : yield* captureMoves(missingFrom(yield* snapshot.segments(issue), own))
    const refs: ReadonlyArray<Push> = [
      ...(to === from ? [] : [{ ref: STATE_REF, from, to }]),
      ...(tenure === undefined ? [] : [{ ref: leaseRef(tenure.lease.issue), from: tenure.id, to: renewal }]),
      ...moves.map((move) => ({ ...move, ref: branchRef(move.branch) })),
      ...(withCaptures ? captures : []),
    ]
    const refusal = refs.length === 0 ? null : yield* remote.push(refs)
    if (refusal !== null) return refusal
    if (tenure !== undefined && renewal !== null) tenure.id = renewal
    // git has moved it already, unless the clone follows a single branch.
    if ((yield* plumbing.resolve(trackingRef)) === from) yield* plumbing.move([{ ref: trackingRef, from, to }])
    yield* onDisk(documents.forget)
    if (!withCaptures && captures.length > 0) {
      yield* Effect.logWarning(`The remote declines the work captured for ${issue}, so only this clone has it.`)
    }
    return null
  })

  const isStored = (segment: Segment): Effect.Effect<boolean, BadInput | Unavailable> =>
    Effect.flatMap(store.snapshot, (snapshot) => snapshot.segments(segment.issue)).pipe(
      Effect.map((stored) => missingFrom(stored, [segment]).length === 0),
    )

  /** The moves that are still to be made. Fails if one of those that were refused is in the way. */
  const withoutDone = Effect.fnUntraced(function* (moves: ReadonlyArray<BranchMove>, stale: ReadonlyArray<string>) {
    const refused = moves.filter(({ branch }) => stale.includes(branchRef(branch)))
    for (const { branch, to } of refused) {
      const now = (yield* remote.list(branchRef(branch))).get(branchRef(branch)) ?? null
      if (now !== to) return yield* branchMoved(branch)
    }
    return moves.filter((move) => !refused.includes(move))
  })

  const ship = Effect.fnUntraced(function* (shipment: Shipment) {
    const { tenure, segment } = shipment
    let { moves = [] } = shipment
    // Alone, a push needs no fetch first. Among others, one without it is sure to lose.
    if (crowded && tenure !== undefined) yield* catchUp
    for (let tries = 1, refusals = 0, declines = 0; ; tries++) {
      const [began, from] = [performance.now(), yield* plumbing.resolve(trackingRef)]
      // A remote may decline a commit for what it holds, such as a workflow. The journal must still get through.
      const refusal = yield* attempt({ ...shipment, moves }, from, declines < DECLINES)
      if (refusal === null) return
      if (crowded || tries > 1) yield* backOff(tries, performance.now() - began)
      const overtaken = yield* catchUp
      const seen = tenure && (yield* seenLease(store, tenure.lease.issue))
      const ours = tenure !== undefined && seen?.terms?.token === tenure.lease.token
      if (ours) tenure.id = seen.id
      // A push can go through and its answer be lost.
      if (segment !== undefined && (yield* isStored(segment))) return
      if (tenure !== undefined && !ours) return yield* new LeaseLost({ issue: tenure.lease.issue })
      moves = yield* withoutDone(moves, refusal.stale)
      const raced = refusal.stale.length > 0 || overtaken
      if (!raced && refusal.declined) declines++
      if (raced ? tries >= RACES : ++refusals >= REFUSALS) return yield* refusal.error
    }
  })

  return { refresh: oneAtATime(Effect.asVoid(refresh)), ship: (shipment) => oneAtATime(ship(shipment)) }
}
