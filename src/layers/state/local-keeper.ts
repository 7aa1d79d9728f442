import * as Effect from "effect/Effect"
import { STATE_BRANCH } from "../../domain/state/layout.ts"
import { branchMoved } from "../../services/journal.ts"
import { onDisk } from "../files.ts"
import { changesFor } from "./changes.ts"
import type { CloneLease } from "./clone-lease.ts"
import { branchRef, CHECKPOINT_MESSAGE, type Fence, type Keeper, refuseCheckedOut, warnOf } from "./keeper.ts"
import type { RefMove } from "./plumbing.ts"
import { STATE_REF, type Store } from "./store.ts"

/** Pending files are as safe as the branch, so a release commits only once in this many claims. */
const CLAIMS_PER_COMMIT = 64

/** The keeper of a clone that shares nothing. */
export const makeLocalKeeper = (store: Store): Keeper => {
  const { plumbing, writeAhead } = store
  const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)
  let claims = 0

  /** False if another process committed first. */
  const commit = Effect.gen(function* () {
    const segments = yield* store.pending()
    const documents = yield* onDisk(writeAhead.documents)
    const from = yield* plumbing.resolve(STATE_REF)
    const snapshot = yield* store.snapshot
    if (segments.size === 0 && documents.values.size === 0) return true
    const files = yield* changesFor(snapshot, { segments, documents: documents.values, summarize: true })
    if (files.size > 0) {
      if (from !== null) yield* refuseCheckedOut(plumbing, STATE_BRANCH)
      const [to = null] = yield* plumbing.commit([{ parent: snapshot.commit, message: CHECKPOINT_MESSAGE, files }])
      if (!(yield* plumbing.move([{ ref: STATE_REF, from, to }]))) return false
    }
    yield* onDisk(documents.forget)
    return true
  })

  const sync = Effect.gen(function* () {
    claims = 0
    yield* Effect.repeat(commit, { until: (done) => done })
    yield* store.clearStored()
  }).pipe(
    // Readers see what is pending, so work can go on while the user looks at the branch.
    Effect.catchIf((error) => error._tag === "Unavailable" && error.service === "branch", warnOf),
    oneAtATime,
  )

  const publish = (lease: CloneLease): Fence["publish"] =>
    Effect.fnUntraced(function* (segment, moves) {
      const needed: Array<RefMove> = []
      for (const { branch, from, to } of moves) {
        const now = yield* plumbing.resolve(branchRef(branch))
        // It is there already if we died between the move and its record.
        if (now === to) continue
        if (now !== from) return yield* branchMoved(branch)
        if (now !== null) yield* refuseCheckedOut(plumbing, branch)
        needed.push({ ref: branchRef(branch), from, to })
      }
      if (!(yield* plumbing.move(needed))) return yield* branchMoved(moves.map(({ branch }) => branch).join(" or "))
      yield* onDisk(() => writeAhead.append(lease.token, lease.issue, [segment]))
    }, lease.during)

  return {
    refresh: Effect.void,
    sync,
    flush: sync,
    take: Effect.fnUntraced(function* (issue, force) {
      yield* Effect.addFinalizer(() => (++claims < CLAIMS_PER_COMMIT ? Effect.void : Effect.catchAll(sync, warnOf)))
      const lease = yield* store.leases.take(issue, force)
      return {
        lease,
        checkpoint: Effect.andThen(lease.renew, sync),
        publish: publish(lease),
        confirm: Effect.void,
        keepAlive: Effect.never,
      }
    }),
  }
}
