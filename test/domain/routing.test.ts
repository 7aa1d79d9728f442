import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { classify } from "../../src/domain/classify.ts"
import { commitMessage } from "../../src/domain/commit-message.ts"
import { parseDeadline } from "../../src/domain/deadline.ts"
import { waitingOnDependencies } from "../../src/domain/dependencies.ts"
import { beadOf, branchOf, crewIdOf, cycleIdOf } from "../../src/domain/names.ts"

const issue = (title, labels = [], body = "") => ({ id: "1", title, labels, body, dependsOn: [] })

test.each([
  [issue("parse crashes on empty input"), "debug", "change"],
  [issue("add returns the wrong sum"), "debug", "change"],
  [issue("Totals", [], "Steps to reproduce: open it"), "debug", "change"],
  [issue("Anything", ["type: bug"]), "debug", "change"],
  [issue("Fix a typo in the README"), "work", "change"],
  [issue("Add an option to fail fast"), "work", "change"],
  [issue("Fix crash when the docs folder is missing"), "debug", "change"],
  [issue("Add a bug report template"), "work", "change"],
  [issue("Start-up is slow"), "optimize", "change"],
  [issue("Research and review the plan"), "work", "change"],
  [issue("Why does it crash?", ["bug", "research"]), "research", "report"],
])("$title is classified", (given, intent, deliverable) =>
  expect(classify(given)).toMatchObject({ classification: { intent }, deliverable }),
)

test("a route has at most two overlays, and says why it was chosen", () => {
  expect(
    classify(issue("SQL injection in the migration is a breaking deadlock", ["bug", "hard"])).classification,
  ).toMatchObject({
    overlays: ["security-review", "data-safety"],
    route_reason: 'debug (label bug), security ("injection" in the title), hard (label hard)',
  })
})

test("any id gives its own valid branch, bead and crew id", () => {
  const ids = ["7", "a b", "a-b", "a..b", "x.lock", "-rf", "日本語", "$(x)", "@{", "a/b", "7+2", "x".repeat(250)]
  for (const id of ids) {
    execFileSync("git", ["check-ref-format", `refs/heads/${branchOf(id, "draft")}/${beadOf(id, 2)}`])
    expect(crewIdOf(cycleIdOf("2030-01-01T00:00:00.000Z", "abcde"), id)).toMatch(/^[\w.-]{1,64}$/)
  }
  expect(new Set(ids.flatMap((id) => [beadOf(id, 1), beadOf(id, 2), branchOf(id, "final")])).size).toBe(ids.length * 3)
  expect([branchOf("7", "final"), branchOf("日本語", "draft")]).toEqual(["school/issue-7", "school/draft/issue-日本語"])
})

const message = (title, subjects, signOff = null) =>
  commitMessage({
    issue: "1",
    title,
    labels: [],
    classification: classify(issue(title)).classification,
    subjects,
    signOff,
  })

test("a commit follows the repository's convention", () => {
  expect(message("Parser crashes", ["feat: a", "fix(x): b", "Merge branch x"])).toMatch(/^fix: parser crashes\n/)
  expect(message("Parser crashes", ["[New] a", "[Tests] b"])).toMatch(/^\[Fix\] Parser crashes\n/)
  expect(message("Parser crashes", ["Add a"], "Test <test@example.com>")).toBe(
    "Parser crashes\n\nSchool-Issue: 1\nSigned-off-by: Test <test@example.com>\n",
  )
})

test("a title looks as typed in a commit, but closes nothing, pings nobody and skips no check", () => {
  const title = "Fixes #3 @everyone [skip ci]"
  expect(message(title, [])).not.toMatch(/Fixes #3|@everyone|\[skip ci/)
  expect(message(title, []).replaceAll("\u2060", "")).toContain(title)
})

test("a deadline is a time of day, a duration or a date", () => {
  const now = new Date(2030, 0, 1, 22, 0).getTime()
  const expected = [
    new Date(2030, 0, 2, 6, 30),
    new Date(2030, 0, 1, 23, 0),
    new Date(2030, 0, 2, 6, 0),
    new Date("2030-02-01T00:00Z"),
  ]
  expect(["06:30", "11pm", "8h", "2030-02-01T00:00Z"].map((text) => parseDeadline(text, now))).toEqual(
    expected.map(Number),
  )
  expect(["6", "25:00", "soon"].map((text) => parseDeadline(text, now))).toEqual([undefined, undefined, undefined])
})

test("a ring of 50,000 dependencies is reported without exhausting the stack", () => {
  const issues = Array.from({ length: 50_000 }, (_, index) => ({
    id: `${index}`,
    dependsOn: [`${(index + 1) % 50_000}`],
  }))
  expect(waitingOnDependencies(issues, () => "open").filter(({ reason }) => reason.includes("cycle"))).toHaveLength(
    50_000,
  )
})
