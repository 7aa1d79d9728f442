import { join } from "node:path"
import { pathToFileURL } from "node:url"
import axe from "axe-core"
import * as Effect from "effect/Effect"
import { afterAll, afterEach, beforeAll, expect, it } from "vitest"
import { Documents } from "../../src/services/journal.ts"
import { launchChromium, serveBoard } from "../support/board.ts"
import { makeRepo, scratch } from "../support/repo.ts"
import { seedRoutes, stateOf } from "../support/seed.ts"
import { routeOf, storeRoutes, STORY_NAMES } from "../support/stories.ts"

const MARKUP = `</script><!--<img src="x" onerror="window.ran=1"><b>bold</b> $& 日本語`
const SEEDED = 110

const repo = makeRepo()
let browser, full, empty
const opened = []

const build = async (from) => {
  const out = scratch()
  expect((await from.school(["board", "--out", out])).code).toBe(0)
  return pathToFileURL(join(out, "index.html")).href
}

const storeExamAndTrial = () => {
  const at = "2027-01-01T00:00:00.000Z"
  const tasks = Array.from({ length: 10 }, (_, n) => `c${n}`)
  const usage = { ms: 1000, usd: 0.5, input_tokens: 1, output_tokens: 1 }
  const marks = (passed) => tasks.map((commit, n) => ({ commit, passed: n < passed, reason: "", usage }))
  const documents = {
    "exam/results/claude.json": { agent: "claude", settings: "s", set: "practice", at, marks: marks(7) },
    "policy/proposals/p1.json": {
      id: "p1",
      at,
      change: { kind: "policy", context_scale: 2 },
      agent: "claude",
      revision: 0,
      cause: null,
    },
    "policy/trials/p1.json": {
      proposal: "p1",
      at,
      settings: "s",
      tasks,
      repeats: 1,
      baseline: marks(1),
      candidate: marks(9),
    },
  }
  return Effect.flatMap(Documents, ({ put }) =>
    Effect.forEach(Object.entries(documents), ([path, value]) => put(path, value)),
  ).pipe(Effect.provide(stateOf(repo)), Effect.runPromise)
}

beforeAll(async () => {
  const findings = [{ severity: "LOW", class: MARKUP, file: MARKUP, summary: MARKUP }]
  await seedRoutes(repo, SEEDED)
  await storeRoutes(repo, [
    ...STORY_NAMES.map((story) => routeOf(story, { title: `The ${story} one` })),
    routeOf("accepted", {
      issue: "markup",
      title: MARKUP,
      branch: MARKUP,
      agent: MARKUP,
      url: "javascript:window.ran=1",
      findings,
    }),
  ])
  await storeExamAndTrial()
  ;[full, empty, browser] = await Promise.all([build(repo), build(makeRepo()), launchChromium()])
})
afterAll(() => browser?.close())

/** Whatever a test does, the page logs no error and asks nothing of any other origin. */
const open = async (url, options = {}) => {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options })
  const faults = []
  const own = url.split("#")[0]
  page.on(
    "request",
    (request) => request.url().startsWith(own) || request.url().startsWith("data:") || faults.push(request.url()),
  )
  page.on("pageerror", (error) => faults.push(error.message))
  page.on(
    "console",
    (message) =>
      message.type() === "error" && !message.text().includes("ERR_CONNECTION") && faults.push(message.text()),
  )
  opened.push({ page, faults })
  await page.goto(url)
  return page
}
afterEach(async () => {
  for (const { page, faults } of opened.splice(0)) {
    await page.close()
    expect(faults).toEqual([])
  }
})

const eventually = (read) => expect.poll(read, { timeout: 30_000 })
const titles = (page) => () => page.locator(".card h3").allTextContents()

it("opens on what needs a person, what is ready, what failed and what it cost", async () => {
  const page = await open(full)
  expect(await page.locator(".lane h2").allTextContents()).toEqual([
    "Needs you 6",
    "Ready to merge 3",
    "Failed 12",
    "In progress 2",
    "Closed 101",
  ])
  expect(await page.locator(".tile strong").allTextContents()).toEqual(["6", "3", "1", "$10.42"])
  expect(await page.locator(".card", { hasText: "The failed one" }).textContent()).toContain(
    "1 test that passed at the base now fails",
  )
  await page.getByRole("button", { name: "Show more" }).click()
  await eventually(() => page.locator(".lane.quiet .card").count()).toBe(60)
})

it("searches and filters, and its address brings another reader to the same view", async () => {
  const page = await open(full)
  await page.getByLabel("Lane").selectOption("needs_you")
  await page.getByRole("searchbox").fill("REFUND currency")
  await eventually(titles(page)).toEqual(["The question one"])
  expect(await titles(await open(page.url()))()).toEqual(["The question one"])
  await page.getByLabel("Agent").selectOption("codex")
  await page.getByText("No route matches").waitFor()
  await page.getByRole("button", { name: "Clear filters" }).click()
  await page.getByLabel("Period").selectOption("1")
  await page.getByText("14 of 124 routes").waitFor()
})

it("tells a route's story: each fallback and repair, the crew, Entire and both verdicts", async () => {
  const page = await open(`${full}#route=repaired`)
  await page.getByText("Sent back for repair").waitFor()
  const text = await page.locator(".route").innerText()
  for (const part of [
    "Fell back (timeout)",
    "fm-k3f9-repaired: timeout",
    "An empty ledger",
    "PASS 88",
    "PASS 92",
    "admits it",
    "git merge school/issue-repaired",
  ])
    expect(text).toContain(part)
  await page.goto(`${full}#route=moved`)
  await eventually(() => page.locator(".excerpt .added").textContent()).toContain("2026-03-09")
  await page.goto(`${full}#route=seed-1`)
  await page.getByText("school/issue-seed-1 at").first().waitFor()
  await page.goto(`${full}#route=nowhere`)
  await page.getByText("has no route").waitFor()
})

it("gives skipped and unavailable neither the colour nor the shape of a pass", async () => {
  const page = await open(`${full}#route=unverified`)
  const look = (word) =>
    page
      .locator(".pill", { hasText: word })
      .evaluate((pill) => [getComputedStyle(pill).color, pill.querySelector("path").getAttribute("d")])
  const [colour, shape] = await look("PASS 74")
  for (const word of ["unavailable", "skipped"]) {
    expect(await look(word)).not.toContain(colour)
    expect(await look(word)).not.toContain(shape)
  }
})

it("can be used with the keyboard alone", async () => {
  const page = await open(full, { permissions: ["clipboard-read", "clipboard-write"] })
  const focused = () => page.evaluate(() => document.activeElement.textContent)
  const tabTo = async (text) => {
    for (let presses = 0; presses < 20 && (await focused()) !== text; presses++) await page.keyboard.press("Tab")
    expect(await focused()).toBe(text)
  }
  await page.keyboard.press("/")
  await page.keyboard.type("moved")
  await eventually(titles(page)).toEqual(["The moved one"])
  await tabTo("The moved one")
  await page.keyboard.press("Enter")
  await page.getByText("Waive the gate").waitFor()
  await tabTo("Copy school approve moved")
  await page.keyboard.press("Enter")
  await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe("school approve moved")
  await page.keyboard.press("Escape")
  await eventually(() => page.evaluate(() => document.activeElement.id)).toBe("card-moved")
})

it("shows markup in a title, a finding, a branch or a link as text", async () => {
  const page = await open(full)
  expect(await titles(page)()).toContain(MARKUP)
  await page.getByRole("link", { name: "bold" }).click()
  expect(await page.locator(".route h1").textContent()).toBe(MARKUP)
  expect(await page.locator(".findings li", { hasText: "bold" }).locator("bdi").textContent()).toBe(MARKUP)
  expect(await page.locator(".facts div", { hasText: /^Branch/ }).textContent()).toContain(MARKUP)
  expect(await page.locator("main img, b, a[href^=javascript]").count()).toBe(0)
  expect(await page.evaluate(() => window.ran)).toBeUndefined()
})

it("draws every chart, and has its numbers in a table", async () => {
  const page = await open(`${full}#view=insights`)
  const inked = () =>
    page
      .locator("canvas")
      .evaluateAll((all) => all.map((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some(Boolean)))
  await eventually(inked).toEqual(Array(7).fill(true))
  const cells = (title) => page.locator(".figure", { hasText: title }).locator("tbody td").allTextContents()
  expect([await cells("Exam results"), await cells("Trials of")]).toEqual([["70%"], ["10%", "90%"]])
})

it.each([
  ["light", 1440],
  ["dark", 360],
])("has no axe finding and no sideways scroll, %s and %i pixels wide", async (colorScheme, width) => {
  const page = await open(full, { colorScheme, viewport: { width, height: 800 } })
  for (const [hash, ready] of [
    ["#q=one", ".card"],
    ["#route=moved", ".round"],
    ["#route=unverified", ".pill.unchecked"],
    ["#view=insights", "canvas"],
  ]) {
    await page.goto(full + hash)
    await page.locator(ready).first().waitFor()
    await audit(page)
  }
  await audit(await open(empty, { colorScheme, viewport: { width, height: 800 } }))
})

const audit = async (page) => {
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }))
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([])
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0)
}

it("follows a running cycle and the agent's log when it is served, and says when the server has gone", async () => {
  const live = makeRepo()
  const server = await serveBoard(live)
  try {
    const page = await open(server.url)
    await page.getByText("No routes yet").waitFor()
    live.write({ ".git/school/runs/working-r1/agent.log": "reading" })
    await storeRoutes(live, [routeOf("working")])
    await page.getByRole("link", { name: "Totals are off" }).click()
    await page.getByRole("button", { name: "Agent's log" }).click()
    await page.getByText("reading").waitFor()
    live.write({ ".git/school/runs/working-r1/agent.log": MARKUP })
    await eventually(() => page.locator(".local pre").textContent()).toBe(MARKUP)
    await server.stop()
    await page.getByText("Not connected").waitFor()
  } finally {
    await server.stop()
  }
})
