import { expect, test } from "vitest"
import { BeadsLive } from "../../src/layers/beads/index.ts"
import { Tracker } from "../../src/services/tracker.ts"
import { writeFiles } from "../support/repo.ts"
import { onBeads, routeOf, runnerOf } from "../support/trackers.ts"

test.each([{}, { BD_JSON_ENVELOPE: "1" }])("a bead's ids, type and criteria reach the issue (%o)", async (env) => {
  const { bd, ready } = onBeads(env)
  const metadata = { plan_id: "plan-7", wayfinder_id: "way-2" }
  const id = bd.file({ issue_type: "bug", description: "plan_unit: U3", acceptance_criteria: "It ends.", metadata })
  bd.file({ issue_type: "spike" })
  const { issues } = await ready()
  expect(issues).toMatchObject([
    { bdId: id, planId: "plan-7", planUnit: "U3", wayfinderId: "way-2", knowledgeAnchor: undefined, labels: ["bug"] },
    { labels: ["research"] },
  ])
  expect(issues[0].body).toContain("It ends.")
})

test("more beads than bd lists by default are seen, but no epic, blocked bead or person's bead", async () => {
  const { bd, ready } = onBeads()
  const free = Array.from({ length: 101 }, () => bd.file())
  for (const issue_type of ["epic", "milestone", "decision", "event"]) bd.file({ issue_type })
  bd.file({ labels: ["human"] })
  bd.file({ needs: [free[0]] })
  bd.file({ assignee: "ada" })
  bd.file({ assignee: "ada", status: "in_progress" })
  bd.file({ id: "--all" })
  const { issues, refused } = await ready()
  expect(issues.map(({ id }) => id)).toEqual(free)
  expect(refused).toMatchObject([{ id: "--all" }])
})

test("a second worker gets a claimed bead only when the journal hands it over, and never a person's", async () => {
  const { bd, claim } = onBeads()
  const other = runnerOf(BeadsLive, { env: bd.env })
  const [id, persons] = [bd.file(), bd.file({ assignee: "ada", status: "in_progress" })]
  expect([await claim(id), await other.claim(id)]).toEqual([true, false])
  for (const each of [id, persons]) other.record(routeOf(each, "in_flight"))
  expect([await other.claim(id), await other.claim(persons)]).toEqual([true, false])
})

test("a failed bead is given back, and an accepted one stays claimed until it is merged", async () => {
  const { bd, claim, present } = onBeads()
  const [failed, accepted] = [bd.file(), bd.file()]
  for (const id of [failed, accepted]) await claim(id)
  await present(routeOf(failed, "failed"))
  await present(routeOf(accepted))
  expect(bd.find(failed)).toMatchObject({ status: "open", assignee: "" })
  expect(bd.find(accepted)).toMatchObject({
    status: "in_progress",
    comments: [{ text: expect.stringContaining("school/issue-app-2") }],
  })
})

test("part of an id is not the bead", async () => {
  const { bd, isDone } = onBeads()
  bd.file({ id: "app-12", status: "closed" })
  bd.file({ id: "app-23" })
  expect(await Promise.all(["app-12", "app-1", "app", "app-9"].map(isDone))).toEqual([true, false, false, false])
})

test("a bead that is gone cancels its route, and a database that is down does not", async () => {
  expect(await onBeads().decisions(routeOf("app-1", "in_flight"))).toMatchObject([{ kind: "cancel" }])
  const { bd, use } = onBeads({ FAKE_BD_DOWN: "1" })
  const answer = await use(Tracker, (it) => it.instructions([routeOf(bd.file(), "in_flight")]))
  expect(answer).toMatchObject({ _tag: "Unavailable", problem: expect.stringContaining("connection refused") })
})

test.each([
  ["echo 'Error: no beads database found' >&2; exit 1", /bd list failed: Error: no beads database found/],
  ["echo '{\"issues\": []}'", /something other than the JSON/],
])("a bd that is in trouble is an outage, not an empty list: %s", async (script, message) => {
  const { bd, ready } = onBeads()
  writeFiles(bd.env.PATH.split(":")[0], { bd: `#!/bin/sh\n${script}\n` })
  expect(await ready()).toMatchObject({ _tag: "Unavailable", problem: expect.stringMatching(message) })
})
