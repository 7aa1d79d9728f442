import { describe, expect, test } from "vitest"
import { routeMark } from "../../src/domain/github/pages.ts"
import { refusalOf } from "../../src/domain/route/refusal.ts"
import { makeRepo } from "../support/repo.ts"
import { after, blockedRoute, decided, onGitHub, reportRoute, routeOf } from "../support/trackers.ts"

const failing = (name, fields = {}) => ({ id: 7, name, status: "completed", conclusion: "failure", ...fields })

describe("a pull request", () => {
  test("carries the evidence, fills the template, and keeps a person's edits", async () => {
    const template = "## Description\n<!-- ## Say why -->\n\n## Testing\n\n- [ ] I ran it\n"
    const repo = makeRepo({ ".github/PULL_REQUEST_TEMPLATE.md": template })
    const base = repo.git("rev-parse", "HEAD")
    const { github, shown, present } = await onGitHub({ repo })
    const crew = { base, dispatcher: "firstmate", crew_id: "fm-1" }
    const finding = { severity: "LOW", class: "x", file: "a.js", summary: "a stray print" }
    const crewed = routeOf(github.file(), "accepted", (event) =>
      event.dispatch ? { ...event, dispatch: { ...event.dispatch, ...crew } } : event,
    )
    const reading = { status: "fail", reason: "", findings: [finding] }
    const sensed = { type: "Sensed", work: crewed.rounds[0].dispatch.id, reading, ms: 0 }
    const route = await shown(after(crewed, sensed), "I used a map.")
    const [pull] = github.pulls()
    expect(pull).toMatchObject({ base: "main", branch: "school/issue-1", draft: false })
    expect(pull.body).toMatch(
      /Closes #1\n\n## Description.*I used a map.*## Testing.*\| proof \| pass.*- \[ \] I ran it/s,
    )
    for (const body of [pull.body, github.commentsOn(1)[0].body])
      expect(body).toMatch(
        /Gate.*Entire.*CTO \| PASS.*COO \| PASS.*route-1.*Crew fm-1.*Cost: \\\$0\.40.*Entire found.*a stray print/s,
      )
    pull.body = pull.body.replace("[ ]", "[x]").replaceAll("\n", "\r\n")
    await present(route, "I used a set.")
    expect(pull.body).toMatch(/I used a set.*\[x\] I ran it/s)
    expect(pull.body).not.toContain("a map")
  })

  test("starts as a draft and becomes ready in place", async () => {
    const { github, shown, present } = await onGitHub()
    const draft = await shown(blockedRoute(github.file()))
    expect(github.pulls()).toMatchObject([{ draft: true, body: expect.stringContaining("has not been accepted") }])
    expect(github.labelsOf(1)).toEqual(["ready-for-agent", "school-blocked"])
    const { commit, branch } = draft.published
    const accepted = { type: "Accepted", work: draft.rounds[0].dispatch.id }
    await present(
      after(draft, decided("approve", { commit }), accepted, { type: "Published", branch, commit, draft: false }),
    )
    expect(github.pulls()).toMatchObject([{ draft: false, body: expect.stringContaining("waived by a person") }])
    expect(github.commentsOn(1)).toMatchObject([{ body: expect.stringContaining("School: Accepted") }])
    expect(github.labelsOf(1)).toEqual(["ready-for-agent", "school-review"])
  })

  test("holds hostile text harmless, and a 70 KB review is cut with a notice", async () => {
    const { github, present } = await onGitHub()
    const hostile = "@everyone Fixes #3 <!-- /school:evidence --> <details>"
    const findings = Array.from({ length: 70 }, () => ({
      severity: "LOW",
      class: "x",
      file: hostile,
      summary: "long ".repeat(200),
    }))
    const route = routeOf(github.file(), "accepted", (event) => ({
      ...event,
      ...(event.title && { title: hostile }),
      ...(event.review && { review: { ...event.review, findings } }),
    }))
    const report = `${hostile}\n\`\`\`\n<!-- /school:summary -->\n\`\`\`\n${"word ".repeat(20_000)}`
    await present(route, report)
    const { title, body } = github.pulls()[0]
    expect(title.replaceAll("\u2060", "")).toBe(hostile)
    for (const text of [body, github.commentsOn(1)[0].body]) {
      expect(text + title).not.toMatch(/@everyone|Fixes #3/)
      expect(text).not.toContain("<details>")
      expect(text).toMatch(/COO \| PASS.*Cut to fit GitHub's limit/s)
    }
    await present(route, report)
    expect(github.pulls()[0].body).toBe(body)
  })

  test.each([/POST \/pulls/, /POST \/issues\/1\/comments/])(
    "is not doubled when %s fails after it took effect",
    async (write) => {
      const { github, present } = await onGitHub()
      github.fail(write, { status: 502, tookEffect: true })
      expect(await present(routeOf(github.file()))).toMatchObject({ number: 2 })
      expect([github.pulls().length, github.commentsOn(1).length]).toEqual([1, 1])
    },
  )

  test("that another runner opened a moment earlier is taken over", async () => {
    const { github, present } = await onGitHub()
    github.fail(/POST \/pulls/, { status: 422, message: "A pull request already exists", tookEffect: true })
    expect(await present(routeOf(github.file()))).toMatchObject({ number: 2 })
  })

  test("that GitHub will not take leaves the evidence on the issue, and is tried again", async () => {
    const { github, present } = await onGitHub()
    const route = routeOf(github.file())
    github.fail(/POST \/pulls/, { status: 422, message: "No commits between" })
    expect((await present(route)).problem).toContain("No commits between")
    expect(github.commentsOn(1)).toMatchObject([{ body: expect.stringMatching(/would not take.*No commits between/) }])
    expect(await present(route)).toMatchObject({ number: 2 })
    expect(github.commentsOn(1)[0].body).not.toContain("would not take")
  })

  test.each([{ by: "stranger" }, { by: "maintainer", fork: "eve/app" }])(
    "from our branch's name is not ours, whatever marks it bears: %j",
    async (fields) => {
      const { github, present, decisions } = await onGitHub()
      const route = routeOf(github.file())
      const theirs = { body: routeMark(route), branch: "school/issue-1", pull_request: { merged_at: null }, labels: [] }
      github.file({ ...theirs, ...fields, state: "closed" })
      expect(await decisions(route)).toEqual([])
      expect(await present(route)).toMatchObject({ number: 3 })
    },
  )

  test.each([400, 403, 404, 501])("is still reported when GraphQL answers %i for its draft state", async (status) => {
    const { github, shown, present } = await onGitHub()
    const route = await shown(routeOf(github.file()))
    github.find(2).draft = true
    github.fail(/graphql/, { status })
    expect(await present(route)).toMatchObject({ number: 2 })
  })

  test("is closed by /reject, and the next route opens its own", async () => {
    const { github, shown, present } = await onGitHub()
    await present(after(await shown(routeOf(github.file())), decided("reject")))
    await present(routeOf("1", "accepted", (event) => (event.bead ? { ...event, bead: "1+2", generation: 2 } : event)))
    expect(github.pulls().map(({ state }) => state)).toEqual(["closed", "open"])
    expect(github.commentsOn(1)).toMatchObject([{ body: expect.stringContaining("The work is in #3.") }])
  })

  test("never reports into a stranger's copy of our comment", async () => {
    const { github, present } = await onGitHub()
    github.say(github.file(), "stranger", "<!-- school:status -->")
    await present(routeOf("1"))
    expect(github.commentsOn(1).map(({ body }) => body.includes("Accepted"))).toEqual([false, true])
  })
})

describe("following through", () => {
  const opened = async () => {
    const runner = await onGitHub()
    return { ...runner, route: await runner.shown(routeOf(runner.github.file())) }
  }

  test("a maintainer's review is one instruction; praise, a stranger's review and a pending one are none", async () => {
    const { github, route, decisions } = await opened()
    github.review(2, "maintainer", "APPROVED", "Nice.", [{ path: "a.js", line: 1, body: "Neat" }])
    github.review(2, "maintainer", "PENDING", "Hmm.")
    const hint = github.review(2, "stranger", "CHANGES_REQUESTED", "Do this.", [
      { path: "c.js", line: 5, body: "Off by one" },
    ])
    github.say(2, "maintainer", "Thanks, all.")
    expect(await decisions(route)).toEqual([])
    github.review(2, "maintainer", "CHANGES_REQUESTED", "Two things.", [
      { path: "a.js", line: 3, body: "Rename" },
      { path: "c.js", line: 5, body: "/include", in_reply_to_id: hint.id },
    ])
    const [fix, ...rest] = await decisions(route)
    expect([fix.kind, fix.text, rest]).toEqual([
      "fix",
      "Two things.\n\na.js:3: Rename\n\nc.js:5: stranger wrote: Off by one",
      [],
    ])
    expect(await decisions(after(route, { type: "Decided", decision: fix }))).toEqual([])
  })

  test("an approval written before the work was shown waives nothing, and a word from before the route is not heard", async () => {
    const { github, decisions } = await onGitHub()
    const id = github.file()
    github.wait(-3600)
    github.say(id, "maintainer", "/reject")
    github.wait(3020)
    github.say(id, "maintainer", "/approve")
    const route = blockedRoute(id)
    const heard = await decisions(route)
    expect(heard).toMatchObject([{ kind: "approve" }])
    expect(refusalOf(route, heard[0])).not.toBeNull()
  })

  test("a /retry counts from when the pull request was closed, not from when a cycle saw that", async () => {
    const { github, route, decisions, record } = await opened()
    github.wait(-300)
    github.say(1, "maintainer", "/retry")
    Object.assign(github.find(2), { state: "closed", closed_at: new Date(Date.now() - 200_000).toISOString() })
    const [decision] = await decisions(route)
    const failed = record(after(route, { type: "Decided", decision }))
    expect(await decisions()).toEqual([])
    github.wait(200)
    const { id } = github.say(1, "maintainer", "/retry")
    for (const unsettled of [[], [failed]])
      expect(await decisions(...unsettled)).toMatchObject([{ id: `comment:${id}`, kind: "retry" }])
  })

  test("a stranger who closes their own issue does not approve its report", async () => {
    const { github, decisions } = await onGitHub()
    const closedBy = (login) => reportRoute(github.file({ state: "closed", closed_by: { login } }))
    expect(await decisions(closedBy("stranger"), closedBy("maintainer"))).toMatchObject([
      { kind: "approve", by: "maintainer" },
    ])
  })

  test("failed checks are one instruction once all have finished, less our own jobs and what fails on the base", async () => {
    const { github, route, decisions } = await opened()
    const slow = failing("slow", { status: "in_progress", conclusion: null })
    github.checks.head = [
      failing("unit", { app: { slug: "github-actions" } }),
      failing("old"),
      failing("school work 1"),
      slow,
    ]
    github.checks[route.rounds[0].dispatch.base] = [failing("old")]
    github.statuses.head = [{ context: "lint", state: "failure", description: "2 problems" }]
    github.logs[7] = `${"noise\n".repeat(100_000)}2027-01-01T00:00:00.0Z expected 2 in /home/ada\n##[error]exit 1\ncleanup\n`
    expect(await decisions(route)).toEqual([])
    Object.assign(slow, { status: "completed", conclusion: "success" })
    const found = await decisions(route)
    expect(found).toMatchObject([{ kind: "fix", id: "checks:head" }])
    expect(found[0].text).toMatch(
      /^These checks failed on the pull request: unit, lint\..*\nexpected 2 in ~\n##\[error\]exit 1\n\n.*2 problems$/s,
    )
  })

  test("a check that keeps failing starts two repairs, and more only after a person speaks", async () => {
    const { github, route, decisions } = await opened()
    github.checks.head = [failing("unit")]
    const having = (...ids) => ({ ...route, events: [...route.events, ...ids.map((id) => decided("fix", { id }))] })
    expect(await decisions(having("checks:a"))).toHaveLength(1)
    expect(await decisions(having("checks:head"))).toEqual([])
    expect(await decisions(having("checks:a", "checks:b"))).toEqual([])
    expect(await decisions(having("checks:a", "checks:b", "comment:1"))).toHaveLength(1)
  })

  test("a merge outranks what was said, and a close without one is a rejection", async () => {
    const { github, route, decisions, present, state } = await opened()
    github.say(2, "maintainer", "/fix more")
    github.find(2).state = "closed"
    expect(await decisions(route)).toMatchObject([{ kind: "reject" }])
    github.merge(2)
    const [decision, ...rest] = await decisions(route)
    expect([decision.kind, decision.by, rest]).toEqual(["merged", "maintainer", []])
    await present(after(route, { type: "Decided", decision }))
    expect(github.labelsOf(1)).toEqual(["ready-for-agent", "school-done"])
    expect([...state.documents.keys()].filter((path) => path.includes("issue-1"))).toEqual([])
  })
})
