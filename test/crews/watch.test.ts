import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { appendFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/TestClock"
import * as TestContext from "effect/TestContext"
import { describe, expect, it } from "vitest"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { berthInMeta, withoutOrcaIds } from "../../src/domain/crews/crew.ts"
import { keepVigil } from "../../src/domain/crews/vigil.ts"
import { feedStatus, NO_STATUS } from "../../src/domain/status-grammar.ts"
import { watchCrew } from "../../src/layers/crews/watch.ts"
import { scratch } from "../support/repo.ts"

const LIMITS = DEFAULT_CONFIG.crew
const SEEDED = { seed: 7, numRuns: 300 }

const crewAt = (folder = scratch()) => ({ folder, files: { statusPath: join(folder, "status") }, startedAt: 0 })

/** Plays what happens at each second, and gives the verdict and its second. Only the backstop poll can see changes. */
const play = (script, crew = crewAt()) =>
  Effect.gen(function* () {
    const act = (step) => (typeof step === "string" ? appendFileSync(crew.files.statusPath, step) : step?.(crew))
    act(script[0])
    const fiber = yield* Effect.fork(watchCrew(crew, LIMITS))
    for (let second = 0; ; second += 15) {
      yield* TestClock.adjust(second === 0 ? 0 : "15 seconds")
      if ((yield* Fiber.poll(fiber))._tag === "Some") {
        const verdict = yield* Fiber.join(fiber)
        return [verdict.line?.verb ?? verdict.kind, second]
      }
      if (second > 0) yield* Effect.promise(async () => act(script[second]))
    }
  }).pipe(Effect.provide(TestContext.TestContext), Effect.runPromise)

const launched = ({ folder }) => writeFileSync(join(folder, "pid"), `${process.pid}\n`)

describe("the watch", () => {
  it.each([
    ["working, then done", { 0: "working: a\n", 30: "done [at=1]: ok\n" }, "done", 45],
    ["failed is not a timeout", { 0: "failed: no\n" }, "failed", 0],
    ["a block lasts the grace", { 0: "blocked: key?\n" }, "blocked", 60],
    ["so does a question", { 0: "needs-decision: which?\n" }, "needs-decision", 60],
    ["working does not close a block", { 0: "blocked: x\n", 15: "working: y\n" }, "blocked", 60],
    ["resolved closes it", { 0: "blocked: x\n", 15: "resolved: y\n" }, "timeout", 900],
    ["but only with its key", { 0: "blocked [key=a]: x\n", 15: "resolved [key=b]: y\n" }, "blocked", 60],
    ["a pause has no grace", { 0: "paused: for CI\n" }, "timeout", 900],
    ["an unknown verb is prose", { 0: "working: a\ncheckpointing: done: b\n" }, "timeout", 900],
    ["half a line waits for its end", { 0: "working: a\ndo", 30: "ne: o", 60: "k\n" }, "done", 75],
    ["a last line without its end counts at the deadline", { 0: "done: ok" }, "done", 900],
    ["a crew that never starts", {}, "never_started", 120],
    ["a silent crew that did start", { 0: launched }, "timeout", 900],
    ["an agent that exits", { 0: ({ folder }) => writeFileSync(join(folder, "exit"), "3\n") }, "exited", 0],
    [
      "a status file written anew",
      { 0: "working: a long line\n", 15: ({ files }) => writeFileSync(files.statusPath, "done: x\n") },
      "done",
      30,
    ],
    [
      "a pipe for a status file",
      { 0: ({ files }) => execFileSync("mkfifo", [files.statusPath]) },
      "never_started",
      120,
    ],
  ])("%s", async (_, script, verdict, second) => {
    expect(await play(script)).toEqual([verdict, second])
  })

  it("notices a launcher that was killed", async () => {
    const child = spawn("sleep", ["300"])
    const script = {
      0: ({ folder }) => writeFileSync(join(folder, "pid"), `${child.pid}\n`),
      15: () => child.kill("SIGKILL") && once(child, "exit"),
    }
    expect(await play(script)).toEqual(["exited", 30])
  })

  it("sees a line while the clock stands still", async () => {
    const crew = crewAt()
    setTimeout(() => appendFileSync(crew.files.statusPath, "done: ok\n"), 500)
    const verdict = await watchCrew(crew, LIMITS).pipe(Effect.provide(TestContext.TestContext), Effect.runPromise)
    expect(verdict).toMatchObject({ line: { verb: "done" } })
  })
})

describe("the state machine", () => {
  const piece = fc.constantFrom(
    "working: a\n",
    "paused: b\n",
    "blocked: c\n",
    "needs-decision [key=k]: d\n",
    "resolved: e\n",
    "resolved [key=k]: f\n",
    "prose done: g\n",
    "note: h\n",
    "\n",
  )
  const history = fc.array(fc.tuple(fc.nat(200_000), piece), { maxLength: 12 })
  const sighting = (status) => ({ status, oversized: false, launched: true, exit: null })

  it("never invents an end, never cuts a grace short, and always wakes before the deadline", () => {
    const holds = (steps) => {
      let [now, status, vigil, clearAt] = [0, NO_STATUS, { startedAt: 0, blockedSince: null }, 0]
      for (const [wait, text] of steps) {
        now += wait
        if (status.open.length === 0) clearAt = now
        status = feedStatus(status, text)
        const next = keepVigil(vigil, sighting(status), now, LIMITS)
        if (next.kind === "timeout") return now >= LIMITS.timeout
        if (next.kind !== "waiting") return status.open.includes(next.line) && now - clearAt >= LIMITS.grace
        if (next.until <= now || next.until > LIMITS.timeout) return false
        vigil = next.vigil
      }
      return true
    }
    fc.assert(fc.property(history, holds), SEEDED)
  })

  it("takes a final done, whatever came before and however late it is seen", () => {
    const holds = (steps, now) => {
      const status = feedStatus(NO_STATUS, `${steps.map(([, text]) => text).join("")}done: ok\n`)
      return keepVigil({ startedAt: 0, blockedSince: 0 }, sighting(status), now, LIMITS).line.verb === "done"
    }
    fc.assert(fc.property(history, fc.nat(), holds), SEEDED)
  })
})

describe("a meta file", () => {
  const META = "worktree=/old\nworktree=/a b=c\norca_worktree_id=r::/a b=c\nterminal=term_1\nendpoint_task_id=c1\n"

  it("gives its last values, and only to its own crew", () => {
    expect(berthInMeta(META, "c1")).toEqual({ worktree: { id: "r::/a b=c", path: "/a b=c" }, terminal: "term_1" })
    expect(berthInMeta(META, "c2")).toBeNull()
  })

  it("gives a whole berth or none, however it is damaged", () => {
    const holds = (at, noise) => {
      const berth = berthInMeta(META.slice(0, at) + noise + META.slice(at + 3), "c1")
      return (
        berth === null || (berth.worktree.id.includes("::") && berth.worktree.path[0] === "/" && berth.terminal !== "")
      )
    }
    fc.assert(fc.property(fc.nat(META.length), fc.string({ unit: "binary" }), holds), SEEDED)
  })
})

it.each([
  ["refused: id:1b3e-3f14::/srv/work trees/fm-1 (selector_not_found).", "refused: id:[Orca id] (selector_not_found)."],
  ["no term_9f-2 in 1b3e::~/orca/fm-1. Try again.", "no [Orca id] in [Orca id]. Try again."],
  ["std::fs failed", "std::fs failed"],
])("a refusal is recorded without Orca's ids: %s", (said, kept) => expect(withoutOrcaIds(said)).toBe(kept))
