import { execFileSync } from "node:child_process"
import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { figuresOf } from "../../src/board/figures.ts"
import { shownPart } from "../../src/board/local.ts"
import { redact } from "../../src/domain/redaction.ts"
import { apply, fold } from "../../src/domain/route/fold.ts"
import { cardOf, DAY_MS } from "../../src/domain/story/card.ts"
import { standingOf } from "../../src/domain/story/standing.ts"
import { nextSteps } from "../../src/domain/story/steps.ts"
import { timelineOf } from "../../src/domain/story/timeline.ts"
import { dollars, duration, evidenceOf, webLink } from "../../src/domain/story/words.ts"
import { routeOf, STORY_NAMES } from "../support/stories.ts"

const commandsOf = (route, remote = null) => nextSteps(route, remote).map(({ command }) => command)

describe("where a route stands", () => {
  it.each([
    ["accepted", "ready", "Accepted", "git merge school/issue-7"],
    ["moved", "needs_you", "Needs your review", "school approve 7"],
    ["unverified", "needs_you", "Unverified", "school retry 7"],
    ["split", "needs_you", "Judges disagree", 'school fix 7 "what to change"'],
    ["question", "needs_you", "Has a question", 'school fix 7 "your answer"'],
    ["login", "needs_you", "Needs a login", "school run"],
    ["report", "needs_you", "Report to read", "school approve 7"],
    ["working", "working", "Agent at work", "school run"],
    ["retrying", "working", "Will retry", "school run"],
    ["failed", "failed", "Failed", "school retry 7"],
    ["merged", "closed", "Merged", undefined],
    ["cancelled", "closed", "Cancelled", undefined],
  ])("%s is in the lane %s as %s", (story, lane, label, command) => {
    const route = routeOf(story, { issue: "7" })
    expect(standingOf(route)).toMatchObject({ lane, label })
    expect(commandsOf(route)[0]).toBe(command)
  })

  it("offers no approval where a judge failed the change", () =>
    expect(commandsOf(routeOf("split")).join()).not.toContain("approve"))

  it("is ready to merge only once the accepted commit is on its branch, and not while it is sent back", () => {
    const { events } = routeOf("accepted")
    const unpublished = fold(
      events.slice(
        0,
        events.findIndex(({ type }) => type === "Published"),
      ),
    )
    const conflict = {
      type: "RepairAsked",
      at: events.at(-1).at,
      cause: "conflict",
      reason: "it conflicts",
      feedback: [],
    }
    expect(standingOf(unpublished).lane).toBe("working")
    expect(standingOf(apply(fold(events), conflict))).toMatchObject({ lane: "working", why: "it conflicts" })
  })

  it("stops asking about a failure once the issue has a newer route", () => {
    expect(standingOf(routeOf("failed"), true).lane).toBe("closed")
    expect(nextSteps(routeOf("failed"), null, true)).toEqual([])
  })

  it("can tell every route after each of its events", () => {
    for (const { events } of STORY_NAMES.map((story) => routeOf(story)))
      for (let length = 3; length <= events.length; length++) {
        const route = fold(events.slice(0, length))
        expect(standingOf(route).why).not.toBe("")
        expect(timelineOf(route).length).toBeGreaterThan(1)
      }
  })
})

describe("the next command", () => {
  it("fetches first where branches are pushed", () =>
    expect(commandsOf(routeOf("accepted"), "origin")[0]).toBe(
      "git fetch origin && git merge origin/school/issue-accepted",
    ))

  it("gives a real shell the id as one word, or the route's id where that cannot be", () => {
    const awkward = ["a b", "$(echo no)", "`echo no`", "it's!", "*", "~", "#1", "日本語", "a;b", "{a,b}", "-h", "a\nb"]
    const ids = [...awkward, ...FastCheck.sample(FastCheck.string({ minLength: 1 }), { seed: 8, numRuns: 200 })]
    const lines = ids.map((issue) => commandsOf(routeOf("failed", { issue, bead: "b" }))[0])
    const script = `school() { printf '%s:%s\\n' "$#" "$2"; }\n${lines.join("\n")}`
    expect(execFileSync("sh", { input: script, encoding: "utf8" }).split("\n").slice(0, -1)).toEqual(
      ids.map((id) => `2:${/^[- ]| $| {2}|\n/.test(id) ? "route-b" : id}`),
    )
  })
})

describe("evidence", () => {
  const told = (story) => evidenceOf(routeOf(story).rounds.at(-1)).map(({ tone, word }) => `${tone} ${word}`)

  it("never shows what was skipped, unavailable or not run as a pass", () => {
    expect(told("unverified")).toEqual(["unchecked unavailable", "good PASS 74", "good PASS 80", "unchecked skipped"])
    expect(told("working")).toEqual(Array(4).fill("unchecked not run"))
    expect(told("report")[0]).toBe("quiet not applicable")
  })

  it("shows a PASS with a serious finding as the failure that it is", () =>
    expect(told("split")[1]).toBe("bad FAIL 85"))

  it("keeps each fallback and repair in the timeline", () =>
    expect(timelineOf(routeOf("repaired")).map(({ title }) => title)).toEqual(
      expect.arrayContaining([
        "Round 1",
        "Fell back (timeout)",
        "Gate failed",
        "Sent back for repair",
        "Round 3",
        "Accepted",
      ]),
    ))

  it("words prices, times and links without misleading", () => {
    expect([null, 0, 0.001, 12.5].map(dollars)).toEqual(["no price", "$0.00", "<$0.01", "$12.50"])
    expect([999.7, 59_600, 3_599_700].map(duration)).toEqual(["1s", "1m 0s", "1h 0m"])
    expect(["javascript:alert(1)", " https://a", "https://a/b"].map(webLink)).toEqual([null, null, "https://a/b"])
  })

  it("leaves no part of a secret that lies across the cut of a long log", () => {
    const token = `ghp_${"Zq7".repeat(12)}`
    for (const before of [199_980, 231_980]) {
      const [near, far] = [" ".repeat(before), " ".repeat(300_000)]
      expect(shownPart(near + token + far, "head", redact)).not.toContain("Zq7")
      expect(shownPart(far + token + near, "tail", redact)).not.toContain("Zq7")
    }
  })
})

describe("the charts", () => {
  const now = Date.parse("2027-01-10T12:00:00Z")
  const card = (story, daysAgo, usd = 1) =>
    cardOf(routeOf(story, { at: now - daysAgo * DAY_MS - 3_600_000, usd }), false, now)
  const figures = (cards) => figuresOf({ scores: [], exams: [], changes: [] }, cards)

  it("counts settled routes in the rates, and failures in the cost", () => {
    const [rates, cost, time, failures] = figures([
      card("merged", 2),
      card("failed", 2),
      card("accepted", 0),
      card("cancelled", 0),
      card("working", 0),
    ])
    expect(rates.headline).toBe("67% accepted · 50% merged")
    expect(rates.series.map(({ values }) => values)).toEqual([
      [0.5, null, 1],
      [1, null, 0],
    ])
    // Two accepted changes at $1.14 with their judges, and two failed attempts at $1.
    expect(cost.headline).toBe("$2.14")
    expect(time.series[0].values[1]).toBe((48_000 * 4) / 3)
    expect([failures.labels, failures.series[0].values]).toEqual([["model"], [2]])
  })

  it("does not take a change with no price for a free one", () => {
    expect(figures([card("merged", 0), card("merged", 0, null)])[1].headline).toBe("$1.14")
    expect(figures([card("merged", 0, null)])[1].series[0].values).toEqual([null])
  })

  it("counts in the last day only what was spent in it", () =>
    expect([card("merged", 0).recentUsd > 1, card("merged", 1).recentUsd]).toEqual([true, null]))
})
