import { describe, expect, test } from "vitest"
import { LocalTrackerLive } from "../../src/layers/local-tracker.ts"
import { after, blockedRoute, decided, onBeads, onGitHub, reportRoute, routeOf, runnerOf } from "../support/trackers.ts"

const local = async () => {
  const runner = runnerOf(LocalTrackerLive)
  let count = 0
  const file = ({ title = "A title", body = "", labels = [] }) => {
    const front = `title: ${JSON.stringify(title)}\nlabels: ${JSON.stringify(labels)}`
    runner.repo.write({ [`.school/issues/${++count}.md`]: `---\n${front}\n---\n${body}` })
    return String(count)
  }
  return { ...runner, file, page: () => runner.repo.git("status", "--porcelain") }
}

const github = async () => {
  const { github, ...runner } = await onGitHub()
  return {
    ...runner,
    file: ({ labels = [], ...fields }) => github.file({ ...fields, labels: ["ready-for-agent", ...labels] }),
    say: (id, text) => github.say(id, "maintainer", text),
    close: (id) => (github.find(id).state = "closed"),
    page: (id) => ({
      comments: github.commentsOn(id).map(({ body }) => body),
      labels: github.labelsOf(id),
      pulls: github.pulls().length,
    }),
  }
}

const beads = async () => {
  const { bd, ...runner } = onBeads()
  return {
    ...runner,
    file: ({ body = "", ...fields }) => bd.file({ ...fields, description: body }),
    say: (id, text) => bd.say(id, "maintainer", text),
    close: (id) => bd.update(id, (bead) => (bead.status = "closed")),
    page: (id) => ({ comments: bd.find(id).comments.map(({ text }) => text), labels: bd.find(id).labels }),
  }
}

describe.each<[string, any]>(Object.entries({ local, github, beads }))("the %s tracker", (_, open) => {
  test("lists issues in order and as typed, and only those wanted", async () => {
    const tracker = await open()
    expect(await tracker.ready()).toEqual({ issues: [], refused: [] })
    const title = "-rf `id` $(id) @everyone Fixes #3 日本語"
    const body = "A long line.\n".repeat(12_000).trim()
    const ids = [tracker.file({ title, body, labels: ["Bug"] }), tracker.file({}), tracker.file({})]
    const { issues } = await tracker.ready((id) => id !== ids[1])
    expect(issues.map(({ id }) => id)).toEqual([ids[0], ids[2]])
    expect(issues[0]).toMatchObject({ title, body, labels: expect.arrayContaining(["bug"]), dependsOn: [] })
    expect(issues[1].body).toBe("")
  })

  test("claims twice without harm, and still lists what was begun", async () => {
    const tracker = await open()
    const id = tracker.file({ body: "Text" })
    const before = await tracker.ready()
    expect([await tracker.claim(id), await tracker.claim(id)]).toEqual([true, true])
    expect(await tracker.ready()).toEqual(before)
  })

  test("calls neither an open issue nor an unknown one done", async () => {
    const tracker = await open()
    for (const id of [tracker.file({}), "999", "--all", "../1"]) expect(await tracker.isDone(id)).toBe(false)
  })

  test("presents a route twice to the same effect, and hears no instruction in its own words", async () => {
    const tracker = await open()
    const id = tracker.file({})
    const route = blockedRoute(id, "/approve")
    const first = [await tracker.present(route), tracker.page(id)]
    expect([await tracker.present(route), tracker.page(id)]).toEqual(first)
    expect(await tracker.decisions(route)).toEqual([])
    expect(await tracker.room([route])).toBeGreaterThan(0)
  })
})

describe.each<[string, any]>(Object.entries({ github, beads }))("comments on %s", (_, open) => {
  test("a command is heard once, in order, and an approval names the commit that was on show", async () => {
    const tracker = await open()
    const id = tracker.file({})
    const route = blockedRoute(id)
    for (const text of ["Should I /approve?", "> /reject", "/Fix: use a map\nplease", " /approve\r\n"])
      tracker.say(id, text)
    const [fix, approve, ...rest] = await tracker.decisions(route)
    expect(fix).toMatchObject({ kind: "fix", by: "maintainer", text: "use a map\nplease" })
    expect(approve).toMatchObject({ kind: "approve", commit: route.published.commit })
    expect(rest).toEqual([])
    expect(await tracker.decisions(after(route, { type: "Decided", decision: fix }))).toEqual([approve])
    expect(await tracker.discussion(id)).toContain("Should I /approve?")
    expect(await tracker.discussion(id)).not.toContain("use a map")
  })

  test("a command that does not apply is answered, until another is heard", async () => {
    const tracker = await open()
    const id = tracker.file({})
    const stale = after(blockedRoute(id), decided("approve", { by: "ada", commit: "0".repeat(40) }))
    await tracker.present(stale)
    expect(tracker.page(id).comments.at(-1)).toMatch(/Not done.*ada asked to approve this, but its commit has changed/)
    await tracker.present(after(stale, decided("reject")))
    expect(tracker.page(id).comments.at(-1)).not.toContain("Not done")
  })

  test("a failed route is labelled, and only /retry reopens it", async () => {
    const tracker = await open()
    const id = tracker.file({})
    await tracker.claim(id)
    await tracker.present(tracker.record(routeOf(id, "failed")))
    expect(tracker.page(id).labels.filter((label) => label.startsWith("school-"))).toEqual(["school-failed"])
    tracker.say(id, "/approve")
    expect(await tracker.decisions()).toEqual([])
    tracker.say(id, "/retry")
    expect(await tracker.decisions()).toMatchObject([{ kind: "retry" }])
  })

  test("a report is posted without its secrets, and a closed route closes its issue", async () => {
    const tracker = await open()
    const id = tracker.file({})
    const route = reportRoute(id)
    await tracker.present(route, `The cache is cold. See /home/ada/x and github_pat_${"a1".repeat(20)}`)
    await tracker.present(route)
    expect(tracker.page(id).comments).toEqual([expect.stringContaining("The cache is cold.")])
    expect(tracker.page(id).comments[0]).not.toMatch(/home\/ada|a1a1/)
    expect(await tracker.isDone(id)).toBe(false)
    await tracker.present(after(route, decided("approve")))
    expect(await tracker.isDone(id)).toBe(true)
  })

  test("closing an issue cancels unfinished work, and takes a report as read", async () => {
    const tracker = await open()
    const ids = [tracker.file({}), tracker.file({})]
    ids.forEach(tracker.close)
    const decisions = await tracker.decisions(routeOf(ids[0], "retry"), reportRoute(ids[1]))
    expect(decisions.map(({ kind }) => kind)).toEqual(["cancel", "approve"])
  })
})
