import { createHash } from "node:crypto"
import { appendFileSync, existsSync, readdirSync, renameSync, utimesSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { describe, expect, it } from "vitest"
import { captureRef } from "../../src/domain/dispatch.ts"
import { Envelope } from "../../src/domain/envelope.ts"
import { addRemote, makeRepo, writeFiles } from "../support/repo.ts"
import { routeBatches, seedRoutes, stateOf } from "../support/seed.ts"
import { record, runnerOn, scenario } from "./runner.ts"

const SHARED = { remote: "origin" }
const DAY = 86_400_000

const stored = ({ git }, path) => JSON.parse(git("show", `school-state:data/${path}`))
const pathsOf = ({ git }, folder) => git("ls-tree", "-r", "--name-only", "school-state", `data/${folder}`).split("\n")
const filesOf = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => name !== ".git/school/locks")
    .sort()
const once = (repo, config, use) => Effect.scoped(Effect.flatMap(runnerOn(stateOf(repo, config)), use))

const withCrew = (batches) =>
  batches.map((events) =>
    events.map((event) =>
      event.type === "Dispatched"
        ? { ...event, dispatch: { ...event.dispatch, dispatcher: "firstmate", crew_id: "fm-1" } }
        : event,
    ),
  )

describe("the state branch", () => {
  it(
    "holds the envelopes, bookbags and projections, and leaves the user's checkout alone",
    scenario(function* () {
      const repo = makeRepo()
      yield* Effect.promise(() => seedRoutes(repo, 6, { until: Date.UTC(2025, 0, 1) }))
      const runner = yield* runnerOn(stateOf(repo))
      yield* record(runner, "7", routeBatches("7", { end: "retry", cycle: "loop-b" }))
      yield* record(runner, "8", withCrew(routeBatches("8", { end: "in_flight", cycle: "loop-b" })))
      yield* runner.journal.sync
      expect(stored(repo, "last_run.json")).toMatchObject({
        cycle_session_id: "loop-b",
        results: [{ issue: "7" }, { issue: "8", crew: { crew_id: "fm-1", status: "running" } }],
      })
      expect(stored(repo, "retry_issues.json")).toMatchObject([{ issue: "7", attempt: 1 }])
      expect(stored(repo, "crew_runs.json")).toEqual([
        { crew_id: "fm-1", issue: "8", status: "running", started_at: expect.any(String), worktree_present: true },
      ])
      expect(stored(repo, "scores.json").reduce((sum, { lessons }) => sum + lessons, 0)).toBe(7)
      expect(stored(repo, "consolidation/index.json")).toEqual({ cycles: [] })
      expect(pathsOf(repo, "bookbags")).toHaveLength(8)
      const envelopes = pathsOf(repo, "envelopes").map((path) => stored(repo, path.slice("data/".length)))
      expect(envelopes.filter(Schema.is(Envelope))).toHaveLength(8)
      expect(repo.git("log", "--format=%s", "school-state")).toMatch(/^.*\[skip ci]\n.*\[skip ci]$/)
      expect([repo.git("status", "--porcelain"), repo.git("fsck")]).toEqual(["", ""])
    }),
  )

  it.each([{}, SHARED])("has a crew's record from its checkpoint on: %o", (config) =>
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      const { lease, journal } = yield* runnerOn(stateOf(repo, config))
      const claim = yield* lease.claim("7")
      yield* journal.append(claim, "7", withCrew(routeBatches("7")).slice(0, 2).flat())
      yield* journal.checkpoint(claim)
      expect(stored(config.remote ? remote : repo, "crew_runs.json")).toMatchObject([{ status: "running" }])
    })(),
  )

  it.each([{}, SHARED])("is not written by an idle sync, nor a fresh clone by a reader: %o", (config) =>
    scenario(function* () {
      const repo = makeRepo()
      yield* Effect.promise(() => seedRoutes(repo, 3))
      const remote = addRemote(repo)
      const clone = remote.clone()
      const before = [repo.dir, remote.dir, clone.dir].map(filesOf)
      yield* once(repo, config, ({ journal }) => journal.sync)
      expect(yield* once(clone, config, ({ journal }) => journal.read(["seed-1", "seed-3"]))).toHaveLength(2)
      expect([repo.dir, remote.dir, clone.dir].map(filesOf)).toEqual(before)
    })(),
  )

  it(
    "is written when the layer closes, for a command that never syncs",
    scenario(function* () {
      const repo = makeRepo()
      yield* once(repo, {}, (runner) => record(runner, "7"))
      expect(pathsOf(repo, "journal")[0]).toMatch(/\/7\.jsonl$/)
    }),
  )

  it.each([
    ['{"version":2}', /newer format 2.*Upgrade/],
    ["", /no format version/],
  ])("is refused if its format file is %o", (format, message) =>
    scenario(function* () {
      const repo = makeRepo()
      repo.git("branch", "school-state", repo.commit({ "data/format.json": format }))
      const { journal } = yield* runnerOn(stateOf(repo))
      for (const call of [journal.sync, journal.index, journal.latest("7")]) {
        expect(yield* Effect.flip(call)).toMatchObject({ _tag: "BadInput", message: expect.stringMatching(message) })
      }
    })(),
  )

  it(
    "merges what a clone kept alone into a remote that it begins to share",
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      yield* once(repo, {}, (runner) => Effect.andThen(record(runner, "7"), runner.documents.put("notes/a.json", 1)))
      yield* once(remote.clone(), SHARED, (runner) => record(runner, "8"))
      yield* once(repo, SHARED, ({ journal }) => journal.sync)
      expect(pathsOf(remote, "envelopes")).toHaveLength(2)
      expect(stored(remote, "notes/a.json")).toBe(1)
      expect(repo.git("rev-parse", "school-state")).toBe(remote.git("rev-parse", "school-state"))
    }),
  )

  it.each([
    ["deleted", ["-d", "refs/heads/school-state"]],
    ["forced back", ["refs/heads/school-state", "school-state~"]],
  ])("is restored if the remote's is %s during a cycle", (_, change) =>
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      const runner = yield* runnerOn(stateOf(repo, SHARED))
      for (const issue of ["7", "8"]) yield* record(runner, issue)
      remote.git("update-ref", ...change)
      yield* runner.journal.sync
      expect(pathsOf(remote, "envelopes")).toHaveLength(2)
    })(),
  )

  it(
    "is not moved under its checkout, and nothing is lost meanwhile",
    scenario(function* (warnings) {
      const repo = makeRepo()
      yield* once(repo, {}, (runner) => record(runner, "7"))
      repo.git("switch", "-q", "school-state")
      yield* once(repo, {}, (runner) => record(runner, "8"))
      expect([repo.git("status", "--porcelain"), warnings[0]]).toEqual(["", expect.stringContaining("checked out")])
      repo.git("switch", "-q", "main")
      yield* once(repo, {}, ({ journal }) => journal.sync)
      expect(pathsOf(repo, "envelopes")).toHaveLength(2)
    }),
  )

  it(
    "works in a shallow clone of one branch, whatever its hooks and settings",
    scenario(function* () {
      const repo = makeRepo()
      repo.commit({ a: "1" })
      const remote = addRemote(repo)
      yield* once(repo, SHARED, (runner) => record(runner, "7"))
      const clone = remote.clone()
      clone.write({ ".git": null, a: null, "README.md": null })
      clone.git("clone", "-q", "--depth=1", `file://${remote.dir}`, ".")
      clone.git("tag", "-a", "-m", "Mine", "mine")
      for (const key of ["fetch.prune", "fetch.pruneTags", "push.followTags", "push.gpgSign", "commit.gpgSign"]) {
        clone.git("config", key, "true")
      }
      clone.write({
        ".git/hooks/pre-push": "#!/bin/sh\nexit 1",
        ".git/hooks/reference-transaction": "#!/bin/sh\nexit 1",
      })
      yield* once(clone, SHARED, (runner) => record(runner, "8"))
      expect([pathsOf(clone, "envelopes").length, clone.git("tag"), remote.git("tag")]).toEqual([2, "mine", ""])
    }),
  )
})

describe("work", () => {
  it(
    "reaches another clone only once it has been vouched for",
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      const batches = routeBatches("7", { end: "accepted" })
      const ref = captureRef(batches[1][0].dispatch.id)
      repo.git("update-ref", ref, repo.commit({ a: "work" }))
      const runner = yield* runnerOn(stateOf(repo, SHARED))
      yield* record(runner, "7", batches)
      expect(remote.git("for-each-ref", ref)).toBe("")
      yield* Effect.scoped(Effect.flatMap(runner.lease.claim("7"), (claim) => runner.journal.checkpoint(claim, [ref])))
      const clone = remote.clone()
      yield* once(clone, SHARED, ({ lease }) => lease.claim("7"))
      expect(clone.git("show", `${ref}:a`)).toBe("work")
    }),
  )

  it.each([{}, SHARED])("is not published over a person's commit or checkout: %o", (config) =>
    scenario(function* () {
      const repo = makeRepo()
      const [from, theirs, to] = ["1", "2", "3"].map((a) => repo.commit({ a }))
      const remote = addRemote(repo)
      const where = config.remote ? remote : repo
      const { lease, journal } = yield* runnerOn(stateOf(repo, config))
      const [claim, branch, [opening, next]] = [yield* lease.claim("7"), "school/issue-7", routeBatches("7")]
      yield* journal.publish(claim, "7", opening, [{ branch, from: null, to: from }])
      const refusal = Effect.flip(journal.publish(claim, "7", next, [{ branch, from, to }]))
      repo.git("switch", "-q", branch)
      expect(yield* refusal).toMatchObject({ service: "branch", problem: expect.stringContaining("checked out") })
      repo.git("switch", "-q", "main")
      where.git("branch", "-f", branch, theirs)
      expect(yield* refusal).toMatchObject({ service: "branch", problem: expect.stringContaining("has moved") })
      expect(where.git("rev-parse", branch)).toBe(theirs)
    })(),
  )
})

describe("a fault", () => {
  it(
    "that tears the last line loses no other, and is told once",
    scenario(function* (warnings) {
      const repo = makeRepo()
      const runner = yield* runnerOn(stateOf(repo))
      const batches = routeBatches("7")
      yield* record(runner, "7", batches.slice(0, 3))
      const folder = join(repo.dir, ".git/school/pending/journal")
      appendFileSync(join(folder, readdirSync(folder)[0]), '{"id":"abc","after":"')
      expect((yield* record(runner, "7", batches.slice(3))).state).toBe("closed")
      yield* Effect.repeatN(runner.journal.sync, 1)
      expect(warnings).toEqual([expect.stringContaining("torn line")])
      expect((yield* runner.journal.latest("7")).events).toEqual(batches.flat())
    }),
  )

  it(
    "that left a lock on one of our refs is cleared, and one on the user's is left",
    scenario(function* (warnings) {
      const repo = makeRepo()
      const locks = ["refs/heads/school-state.lock", "refs/heads/main.lock", "index.lock"].map((name) => `.git/${name}`)
      for (const lock of locks) {
        repo.write({ [lock]: "" })
        utimesSync(join(repo.dir, lock), 0, 0)
      }
      yield* once(repo, {}, (runner) => record(runner, "7"))
      expect(pathsOf(repo, "envelopes")).toHaveLength(1)
      expect(warnings).toEqual([expect.stringContaining("school-state.lock, a stale lock")])
      expect(locks.map((lock) => existsSync(join(repo.dir, lock)))).toEqual([false, true, true])
    }),
  )

  it(
    "of the remote keeps the state and its capture for the next sync",
    scenario(function* (warnings) {
      const repo = makeRepo()
      const remote = addRemote(repo)
      repo.git("update-ref", captureRef("w"), repo.commit({ a: "work" }))
      const { lease, journal } = yield* runnerOn(stateOf(repo, SHARED))
      yield* Effect.gen(function* () {
        const claim = yield* lease.claim("7")
        renameSync(remote.dir, `${remote.dir}.away`)
        yield* journal.append(claim, "7", routeBatches("7").flat())
        expect(yield* Effect.flip(journal.checkpoint(claim, [captureRef("w")]))).toMatchObject({ service: "remote" })
      }).pipe(Effect.scoped)
      expect(warnings).toEqual([expect.stringContaining("The state is kept here")])
      expect(yield* Effect.flip(lease.claim("8"))).toMatchObject({ service: "remote" })
      renameSync(`${remote.dir}.away`, remote.dir)
      yield* journal.sync
      expect([pathsOf(remote, "envelopes").length, remote.git("show", `${captureRef("w")}:a`)]).toEqual([1, "work"])
      expect(remote.git("for-each-ref", "refs/school/leases")).toBe("")
    }),
  )

  it(
    "of a remote whose branch is locked for a while costs no capture",
    scenario(function* (warnings) {
      const repo = makeRepo()
      const remote = addRemote(repo)
      repo.git("update-ref", captureRef("w"), repo.commit({ a: "work" }))
      const { lease, journal } = yield* runnerOn(stateOf(repo, SHARED))
      const claim = yield* lease.claim("7")
      const lock = "refs/heads/school-state.lock"
      const freesOnThirdPush = `#!/bin/sh\necho >> pushes; [ $(wc -l < pushes) -lt 3 ] || rm -f ${lock}`
      writeFiles(remote.dir, { [lock]: "", "hooks/pre-receive": freesOnThirdPush })
      yield* journal.append(claim, "7", routeBatches("7").flat())
      yield* journal.checkpoint(claim, [captureRef("w")])
      expect([remote.git("show", `${captureRef("w")}:a`), warnings]).toEqual(["work", []])
    }),
  )

  it(
    "of a remote that declines pushes is told in its words",
    scenario(function* () {
      const repo = makeRepo()
      writeFiles(addRemote(repo).dir, { "hooks/pre-receive": "#!/bin/sh\necho 'read only today'; exit 1" })
      const { lease } = yield* runnerOn(stateOf(repo, SHARED))
      expect((yield* Effect.flip(lease.claim("7"))).message).toContain("read only today")
    }),
  )

  it(
    "of a remote that declines a capture holds up neither the journal nor the release",
    scenario(function* (warnings) {
      const repo = makeRepo()
      const remote = addRemote(repo)
      writeFiles(remote.dir, { "hooks/pre-receive": "#!/bin/sh\n! grep -q refs/school/captures/" })
      repo.git("update-ref", captureRef("w"), repo.commit({ a: "work" }))
      yield* once(repo, SHARED, ({ lease, journal }) =>
        Effect.flatMap(lease.claim("7"), (claim) =>
          Effect.andThen(
            journal.append(claim, "7", routeBatches("7").flat()),
            journal.checkpoint(claim, [captureRef("w")]),
          ),
        ),
      )
      expect([pathsOf(remote, "envelopes").length, remote.git("for-each-ref", "refs/school")]).toEqual([1, ""])
      expect(warnings).toEqual([expect.stringContaining("only this clone has it")])
    }),
  )

  it(
    "that loses the answer to a push publishes once",
    scenario(function* () {
      const repo = makeRepo()
      const remote = addRemote(repo)
      const { lease, journal } = yield* runnerOn(stateOf(repo, SHARED))
      const claim = yield* lease.claim("7")
      repo.write({ "receive.sh": '#!/bin/sh\ngit receive-pack "$@"; exit 1' })
      repo.git("config", "remote.origin.receivepack", join(repo.dir, "receive.sh"))
      const [opening] = routeBatches("7")
      const to = repo.git("rev-parse", "HEAD")
      yield* journal.publish(claim, "7", opening, [{ branch: "school/issue-7", from: null, to }])
      expect((yield* journal.latest("7")).events).toEqual(opening)
      expect([remote.git("rev-list", "--count", "school-state"), repo.git("rev-parse", "school/issue-7")]).toEqual([
        "1",
        to,
      ])
    }),
  )
})

it(
  "caps trajectories, runs and captures, and keeps every envelope and all of an open route",
  scenario(function* () {
    const repo = makeRepo()
    const remote = addRemote(repo)
    const runner = yield* runnerOn(stateOf(repo, SHARED))
    const routes = { old: ["closed", 40], recent: ["closed", 2], open: ["accepted", 40] }
    const work = {}
    for (const [issue, [end, days]] of Object.entries(routes)) {
      const route = yield* record(runner, issue, routeBatches(issue, { end, start: Date.now() - days * DAY }))
      work[issue] = route.rounds[0].dispatch.id
      for (const { git } of [repo, remote]) git("update-ref", captureRef(work[issue]), "HEAD")
      repo.write({ [`.git/school/runs/${work[issue]}/agent.log`]: "" })
      utimesSync(join(repo.dir, ".git/school/runs", work[issue]), 0, 0)
    }
    for (let n = 1000; n < 1502; n++) {
      if (n < 1500) repo.write({ [`.git/school/runs/${n}/agent.log`]: "" })
      repo.write({ [`.git/school/standing/${n}a`]: "", [`.git/school/standing/${n}b`]: "" })
      yield* runner.documents.put(`trajectories/${n}.json`, n)
    }
    yield* runner.journal.sync
    expect([pathsOf(remote, "trajectories").length, pathsOf(remote, "trajectories")[0]]).toEqual([
      500,
      "data/trajectories/1002.json",
    ])
    expect(readdirSync(join(repo.dir, ".git/school/runs")).filter((name) => name.startsWith("loop"))).toEqual([
      work.open,
    ])
    expect(readdirSync(join(repo.dir, ".git/school/standing"))).toHaveLength(1000)
    for (const { git } of [repo, remote]) {
      expect(git("for-each-ref", "--format=%(refname:lstrip=3)", captureRef(""))).toBe(`${work.open}\n${work.recent}`)
    }
    expect(pathsOf(remote, "envelopes")).toHaveLength(3)
  }),
)

it.each([
  ["6700", 1],
  ["0", 0],
])("packs loose objects as git would with gc.auto %s", (auto, packs) =>
  scenario(function* () {
    const repo = makeRepo()
    repo.git("config", "gc.auto", auto)
    // git judges by the objects whose ids begin with 17.
    const idOf = (text) => createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex")
    const texts = Array.from({ length: 10_000 }, (_, n) => String(n)).filter((text) => idOf(text).startsWith("17"))
    repo.commit(Object.fromEntries(texts.map((text) => [text, text])))
    yield* once(repo, {}, (runner) => Effect.andThen(record(runner, "7"), runner.journal.sync))
    expect(repo.git("count-objects", "-v")).toContain(`packs: ${packs}`)
  })(),
)
