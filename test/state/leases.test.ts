import { readdirSync, renameSync, utimesSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, it, vi } from "vitest"
import { expiryOf } from "../../src/domain/state/expiry.ts"
import { addRemote, makeRepo } from "../support/repo.ts"
import { routeBatches, stateOf } from "../support/seed.ts"
import { holderIn, record, runnerOn, scenario } from "./runner.ts"

const SHARED = { remote: "origin" }
const [MINUTE, HOUR] = [60_000, 3_600_000]
const LEASE = "refs/school/leases/7"

const refusal = (effect) => Effect.map(Effect.flip(effect), ({ _tag }) => _tag)

/** Sets the lease as a runner on another machine would, whose clock is `offMs` from ours. */
const leaseFromAfar = (remote, offMs, lease_ms) => {
  const renewed_at = new Date(Date.now() + offMs).toISOString()
  const message = `Lease\n\n${JSON.stringify({ issue: "7", token: "afar-1-1-a-b", renewed_at, lease_ms })}`
  remote.git("update-ref", LEASE, remote.git("commit-tree", "-m", message, "HEAD^{tree}"))
}

/** A claim whose lease another machine has since taken. */
const lostUnawares = Effect.gen(function* () {
  const repo = makeRepo()
  const remote = addRemote(repo)
  const { lease, journal } = yield* runnerOn(stateOf(repo, SHARED))
  const claim = yield* lease.claim("7")
  leaseFromAfar(remote, 0, MINUTE)
  return { repo, remote, journal, claim }
})

describe("a lease in one clone", () => {
  it(
    "is held against other processes, which see its appends, and is lost at once by a SIGKILL",
    scenario(function* () {
      const repo = makeRepo()
      const holder = yield* holderIn(repo, "7")
      const { lease, journal } = yield* runnerOn(stateOf(repo))
      expect(yield* refusal(lease.claim("7"))).toBe("ClaimHeld")
      expect(yield* journal.index).toMatchObject([{ state: "in_flight" }])
      yield* holder.kill
      yield* lease.claim("7")
      expect((yield* journal.latest("7")).state).toBe("in_flight")
    }),
  )

  it(
    "is free when its pid has passed to another process",
    scenario(function* () {
      const repo = makeRepo()
      const { lease } = yield* runnerOn(stateOf(repo, { lease: MINUTE }))
      yield* lease.claim("7")
      const folder = join(repo.dir, ".git/school/leases/7")
      const [name] = readdirSync(folder)
      const earlier = join(folder, name.replace(/^(\w+-\d+)-\d+/, "$1-1"))
      renameSync(join(folder, name), earlier)
      // Without /proc the start of a process is not known, and the lease must run out.
      if (process.platform !== "linux") utimesSync(earlier, 0, 0)
      yield* lease.claim("7")
    }),
  )

  it(
    "waits for the silence of a holder in another container, whatever its pid",
    scenario(function* () {
      const repo = makeRepo()
      const name = ".git/school/leases/7/0123456789abcdef-4194000-1-a-b"
      repo.write({ [name]: "" })
      const { lease } = yield* runnerOn(stateOf(repo))
      expect(yield* refusal(lease.claim("7"))).toBe("ClaimHeld")
      utimesSync(join(repo.dir, name), 0, 0)
      yield* lease.claim("7")
    }),
  )
})

describe("a lease on a remote", () => {
  it(
    "passes at once from a dead process of another clone, whose unpushed events then change nothing",
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      const holder = yield* holderIn(repo, "7", SHARED)
      const stored = remote.git("cat-file", "commit", LEASE)
      for (const secret of [repo.dir, repo.home, `"${hostname()}`]) expect(stored).not.toContain(secret)
      const heir = yield* runnerOn(stateOf(remote.clone(), SHARED))
      expect(yield* refusal(heir.lease.claim("7"))).toBe("ClaimHeld")
      yield* holder.kill
      const route = yield* record(heir, "7", routeBatches("7", { end: "failed" }).slice(1))
      const restarted = yield* runnerOn(stateOf(repo, SHARED))
      yield* restarted.journal.sync
      expect(yield* restarted.journal.latest("7")).toEqual(route)
      expect(remote.git("grep", "-h", "Started", "school-state", "--", "data/journal").split("\n")).toHaveLength(3)
      expect(remote.git("for-each-ref", "refs/school/leases")).toBe("")
      expect(readdirSync(join(repo.dir, ".git/school/pending/journal"))).toEqual([])
    }),
  )

  it(
    "leaves what a dead process had not pushed to its clone's next sync",
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      yield* (yield* holderIn(repo, "7", SHARED)).kill
      yield* (yield* runnerOn(stateOf(repo, SHARED))).journal.sync
      const fresh = yield* runnerOn(stateOf(remote.clone(), SHARED))
      expect((yield* fresh.journal.latest("7")).state).toBe("in_flight")
    }),
  )

  it(
    "tells a process of another clone that it was forced out, long before its next renewal",
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      const holder = yield* holderIn(repo, "7", { ...SHARED, lease: 24 * HOUR })
      yield* (yield* runnerOn(stateOf(remote.clone(), SHARED))).lease.claim("7", { force: true })
      expect(yield* holder.ended).toEqual([0, null])
    }),
  )

  it(
    "stops the push of a holder that has not yet heard of its loss",
    scenario(function* () {
      const { repo, remote, journal, claim } = yield* lostUnawares
      const before = remote.git("for-each-ref")
      const moves = [{ branch: "school/issue-7", from: null, to: repo.git("rev-parse", "HEAD") }]
      expect(yield* refusal(journal.publish(claim, "7", routeBatches("7")[0], moves))).toBe("LeaseLost")
      expect(yield* refusal(claim.lost)).toBe("LeaseLost")
      expect([remote.git("for-each-ref"), repo.git("branch", "--list", "school/*")]).toEqual([before, ""])
    }),
  )

  it(
    "is asked about before the first append after the machine has slept",
    scenario(function* () {
      const { journal, claim } = yield* lostUnawares
      vi.setSystemTime(Date.now() + HOUR)
      yield* Effect.addFinalizer(() => Effect.sync(() => vi.useRealTimers()))
      expect(yield* refusal(journal.append(claim, "7", routeBatches("7")[0]))).toBe("LeaseLost")
    }),
  )

  it(
    "is renewed while work goes on",
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      yield* (yield* runnerOn(stateOf(repo, { ...SHARED, lease: 500 }))).lease.claim("7")
      const first = remote.git("rev-parse", LEASE)
      while (remote.git("rev-parse", LEASE) === first) yield* Effect.sleep(100)
    }),
  )

  it.each([-HOUR, 0, HOUR])("stays with a live holder whose clock is %i ms off", (offMs) =>
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      const renew = Effect.sync(() => leaseFromAfar(remote, offMs, 20_000))
      yield* Effect.andThen(renew, Effect.forkScoped(Effect.forever(Effect.delay(renew, 400))))
      const { lease } = yield* runnerOn(stateOf(repo, SHARED))
      expect(yield* refusal(lease.claim("7"))).toBe("ClaimHeld")
    })(),
  )

  it.each([
    ["an hour behind", -HOUR, 1000],
    ["an hour ahead", HOUR, 1000],
    ["a day old, with no wait", -24 * HOUR, HOUR],
  ])("passes to a new runner from a silent holder whose stamp is %s", (_, offMs, leaseMs) =>
    scenario(function* () {
      const remote = addRemote(makeRepo())
      leaseFromAfar(remote, offMs, leaseMs)
      yield* (yield* runnerOn(stateOf(remote.clone(), SHARED))).lease.claim("7")
      expect(remote.git("cat-file", "commit", LEASE)).not.toContain("afar")
    })(),
  )
})

it.each([
  [0, 0, false, "live"],
  [4 * MINUTE, 3 * MINUTE, false, "live"],
  [0, 5 * MINUTE, false, "expired"],
  [HOUR, 0, false, "doubtful"],
  [2 * HOUR, 2 * MINUTE, false, "doubtful"],
  [-HOUR, 0, false, "doubtful"],
  [HOUR, 2.5 * MINUTE, false, "expired"],
  [HOUR, 4 * MINUTE, true, "live"],
  [3 * HOUR, 0, false, "expired"],
  [3 * HOUR, 0, true, "live"],
])(
  "a five-minute lease stamped %i ms ago, watched for %i ms, misled %s, is %s",
  (stampAgeMs, watchedMs, misled, is) => {
    expect(expiryOf({ leaseMs: 5 * MINUTE, stampAgeMs, watchedMs, misled })).toBe(is)
  },
)
