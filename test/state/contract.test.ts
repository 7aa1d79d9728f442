import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Scope from "effect/Scope"
import { describe, expect, it } from "vitest"
import { beadOf } from "../../src/domain/names.ts"
import { summaryOf } from "../../src/domain/route/summary.ts"
import { digestsOf } from "../../src/domain/state/digests.ts"
import { historyOf, parseSegments } from "../../src/domain/state/segments.ts"
import { emptyMemoryState, stateOver } from "../../src/layers/test/state.ts"
import { addRemote, makeRepo } from "../support/repo.ts"
import { routeBatches, stateOf } from "../support/seed.ts"
import { record, runnerOn } from "./runner.ts"

const TOKEN = `ghp_${"a1".repeat(18)}`

const inRepo =
  (config, { shareClone = false } = {}) =>
  () => {
    const repo = makeRepo()
    const commits = [repo.commit({ a: "1" }), repo.commit({ a: "2" })]
    const remote = config.remote && addRemote(repo)
    const other = remote && !shareClone ? remote.clone() : repo
    const branch = (name) => repo.git("for-each-ref", "--format=%(objectname)", `refs/heads/${name}`) || null
    return { first: stateOf(repo, config), second: stateOf(other, config), commits, branch }
  }

const WORLDS = {
  "in memory": () => {
    const state = emptyMemoryState()
    const branch = (name) => state.branches.get(name) ?? null
    return { first: stateOver(state), second: stateOver(state), commits: ["c1", "c2"], branch }
  },
  "in one clone": inRepo({}),
  "in one clone with a remote": inRepo({ remote: "origin" }, { shareClone: true }),
  "over a remote": inRepo({ remote: "origin" }),
}

describe.each(Object.entries(WORLDS))("the state %s", (_, makeWorld) => {
  /** `a` and `b` are two runners. */
  const test = (name, body) =>
    it(name, () => {
      const world = makeWorld()
      return Effect.gen(function* () {
        const [a, b] = [yield* runnerOn(world.first), yield* runnerOn(world.second)]
        yield* Effect.gen(() => body({ a, b, ...world }))
      }).pipe(Effect.scoped, Effect.runPromise)
    })

  test("is empty at first", function* ({ a }) {
    yield* a.journal.sync
    expect(yield* a.journal.index).toEqual([])
    expect(yield* a.journal.latest("7")).toBeUndefined()
    expect(yield* a.journal.read(["7"])).toEqual([])
    expect(yield* a.documents.get("policy/none.json")).toBeUndefined()
  })

  test("gives the next holder all that the last one recorded", function* ({ a, b }) {
    const route = yield* record(a, "7")
    expect(route.state).toBe("closed")
    yield* b.lease.claim("7")
    expect(yield* b.journal.latest("7")).toEqual(route)
    expect(yield* b.journal.read(["none", "7"])).toEqual([route])
    expect(yield* b.journal.index).toMatchObject([summaryOf(route)])
  })

  test("hands over a route's digest with the lines that fold into it, pending or stored", function* ({ a }) {
    const route = yield* record(a, "7")
    const scanned = a.journal.scan(Date.now(), (digests, lines) => [
      digests,
      historyOf(parseSegments(Buffer.from(lines).toString()).segments).routes.get("7"),
    ])
    expect(yield* scanned).toEqual([[digestsOf([route], Date.now()), route]])
    yield* a.journal.sync
    expect(yield* scanned).toEqual([[digestsOf([route], Date.now()), route]])
  })

  test("keeps each generation of an issue whose id is any text", function* ({ a, b }) {
    const issue = '../日本語 "x"\n.lock'
    yield* record(a, issue)
    const [[opened, ...rest]] = routeBatches(issue)
    yield* record(b, issue, [[{ ...opened, bead: beadOf(issue, 2), generation: 2 }, ...rest]])
    yield* Effect.all([b.journal.sync, a.journal.sync])
    expect((yield* a.journal.latest(issue)).opened).toMatchObject({ issue, generation: 2 })
    expect((yield* a.journal.index).map(({ state }) => state).sort()).toEqual(["closed", "ready"])
    expect(yield* a.journal.scan(0, (digests) => digests.map(({ card }) => card.superseded))).toEqual([[true, false]])
  })

  test("refuses a held claim until its scope closes, and then the old claim", function* ({ a, b }) {
    const scope = yield* Scope.make()
    const claim = yield* Scope.extend(a.lease.claim("7"), scope)
    for (const { lease } of [a, b]) expect((yield* Effect.flip(lease.claim("7")))._tag).toBe("ClaimHeld")
    yield* b.lease.claim("8")
    yield* Scope.close(scope, Exit.void)
    yield* b.lease.claim("7")
    expect((yield* Effect.flip(a.journal.append(claim, "7", routeBatches("7")[0])))._tag).toBe("LeaseLost")
  })

  test("gives one of eight claims at once the lease", function* ({ a, b }) {
    const tries = [a, b, a, b, a, b, a, b].map(({ lease }) => Effect.isSuccess(lease.claim("7")))
    expect((yield* Effect.all(tries, { concurrency: 8 })).filter(Boolean)).toHaveLength(1)
  })

  test("tells a holder that was forced out, and publishes nothing of it", function* ({ a, b, commits, branch }) {
    const [opening, ...rest] = routeBatches("7")
    const old = yield* a.lease.claim("7")
    yield* a.journal.append(old, "7", opening)
    yield* a.journal.checkpoint(old)
    yield* b.lease.claim("7", { force: true })
    expect((yield* Effect.flip(old.lost))._tag).toBe("LeaseLost")
    const moves = [{ branch: "school/issue-7", from: null, to: commits[0] }]
    expect((yield* Effect.flip(a.journal.publish(old, "7", rest[0], moves)))._tag).toBe("LeaseLost")
    expect(branch("school/issue-7")).toBeNull()
    expect((yield* b.journal.latest("7")).events).toEqual(opening)
  })

  test("moves branches and records events together, or does neither", function* ({ a, commits, branch }) {
    const [opening, dispatched, started] = routeBatches("7")
    const [draft, final] = ["school/draft/issue-7", "school/issue-7"]
    const claim = yield* a.lease.claim("7")
    yield* a.journal.publish(claim, "7", opening, [{ branch: draft, from: null, to: commits[0] }])
    const promotion = (from) => [
      { branch: final, from: null, to: commits[1] },
      { branch: draft, from, to: null },
    ]
    const refusal = yield* Effect.flip(a.journal.publish(claim, "7", dispatched, promotion(commits[1])))
    expect(refusal).toMatchObject({ _tag: "Unavailable", service: "branch" })
    expect([branch(draft), branch(final), (yield* a.journal.latest("7")).state]).toEqual([commits[0], null, "ready"])
    expect((yield* a.journal.publish(claim, "7", dispatched, promotion(commits[0]))).state).toBe("dispatched")
    expect([branch(draft), branch(final)]).toEqual([null, commits[1]])
    // The same moves again are no conflict: a crash may have come between them and their record.
    expect((yield* a.journal.publish(claim, "7", started, promotion(commits[0]))).state).toBe("in_flight")
  })

  test("loses none of many appends and checkpoints at once", function* ({ a, b }) {
    const issues = Array.from({ length: 8 }, (_, n) => `i${n}`)
    const work = (issue, n) =>
      Effect.gen(function* () {
        const { lease, journal } = n % 2 === 0 ? a : b
        const claim = yield* lease.claim(issue)
        const [opening, ...rest] = routeBatches(issue, { end: "accepted" })
        yield* journal.append(claim, issue, opening)
        const appends = rest.map((events) => journal.append(claim, issue, events))
        yield* Effect.all([journal.checkpoint(claim), ...appends], { concurrency: "unbounded" })
      }).pipe(Effect.scoped)
    yield* Effect.forEach(issues, work, { concurrency: "unbounded" })
    yield* Effect.all([a.journal.sync, b.journal.sync], { concurrency: 2 })
    yield* a.journal.refresh
    const length = routeBatches("x", { end: "accepted" }).flat().length
    expect((yield* a.journal.read(issues)).map(({ events }) => events.length)).toEqual(issues.map(() => length))
  })

  test("lets a finalizer append while it is being interrupted", function* ({ a, b }) {
    const working = yield* Effect.makeLatch()
    const fiber = yield* Effect.gen(function* () {
      const claim = yield* a.lease.claim("7")
      yield* Effect.addFinalizer(() => Effect.orDie(a.journal.append(claim, "7", routeBatches("7")[0])))
      yield* Effect.andThen(working.open, Effect.never)
    }).pipe(Effect.scoped, Effect.fork)
    yield* Effect.andThen(working.await, Fiber.interrupt(fiber))
    yield* b.lease.claim("7")
    expect((yield* b.journal.latest("7")).state).toBe("ready")
  })

  test("redacts text, and never a name", function* ({ a }) {
    const issue = "token=abcdef1234567890"
    const [[opened, ...rest]] = routeBatches(issue)
    const route = yield* record(a, issue, [[{ ...opened, title: `${TOKEN} in /home/ada/x` }, ...rest]])
    expect(route.opened).toMatchObject({ issue, title: "[redacted] in ~/x" })
    yield* a.documents.put("notes/a.json", { issue, said: [TOKEN] })
    expect(yield* a.documents.get("notes/a.json")).toEqual({ issue, said: ["[redacted]"] })
  })

  test("shares documents, lists them at any depth and removes them", function* ({ a, b }) {
    yield* a.documents.put("notes/a.json", 1)
    yield* a.documents.put("notes/a.json", 2)
    yield* a.documents.put("notes-too/c.json", 0)
    yield* b.documents.put("notes/deep/b é.json", { b: true })
    yield* Effect.all([a.journal.sync, b.journal.sync, a.journal.sync])
    expect(Object.fromEntries(yield* a.documents.list("notes"))).toEqual({
      "notes/a.json": 2,
      "notes/deep/b é.json": { b: true },
    })
    yield* a.documents.put("notes/a.json", undefined)
    expect([...(yield* a.documents.list("notes")).keys()]).toEqual(["notes/deep/b é.json"])
    yield* Effect.all([a.journal.sync, b.journal.sync])
    expect(yield* b.documents.get("notes/a.json")).toBeUndefined()
  })
})
