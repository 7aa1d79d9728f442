import { expect, it } from "vitest"
import { fold } from "../../src/domain/route/fold.ts"
import { isTerminal } from "../../src/domain/route/states.ts"
import { digestLine, digestsOf, storedDigests } from "../../src/domain/state/digests.ts"
import { digestsPath, journalPath } from "../../src/domain/state/layout.ts"
import { DAY_MS } from "../../src/domain/story/card.ts"
import { makeRepo } from "../support/repo.ts"
import { routeBatches, stateOf } from "../support/seed.ts"
import { routeOf, STORY_NAMES } from "../support/stories.ts"
import { record, runnerOn, scenario } from "./runner.ts"

const route = fold(routeBatches("7").flat())
const end = Date.parse(route.events.at(-1).at)

it("gives from a stored line what folding would, or nothing", () => {
  const line = digestLine("a", "10", [route])
  expect(storedDigests([line], end + DAY_MS)("a", "10")).toEqual(digestsOf([route], end + DAY_MS))
  expect(storedDigests([line], end + DAY_MS - 1)("a", "10")).toBeUndefined()
  expect(storedDigests([line], Infinity)("a", "11")).toBeUndefined()
  for (const other of [
    line.replace('"version":1', '"version":2'),
    line.replace("digests", "other"),
    line.slice(9),
    "null\n",
  ])
    expect(storedDigests([other], Infinity)("a", "10")).toBeUndefined()
})

// If this fails, raise DIGEST_VERSION and the sample's name: else the board shows old routes in the old way.
it("stores the same digests for the same version", () =>
  expect(
    STORY_NAMES.map((story) => routeOf(story, { at: 0 }))
      .filter(({ state }) => isTerminal(state))
      .map((each) => digestLine(each.opened.issue, "1", [each]))
      .join(""),
  ).toMatchFileSnapshot("digests-1.jsonl"))

it(
  "uses a settled issue's stored digest until its journal changes",
  scenario(function* () {
    const repo = makeRepo()
    const runner = yield* runnerOn(stateOf(repo))
    const titles = runner.journal.scan(Infinity, (digests) => digests.map(({ card }) => card.title))
    const { title } = (yield* record(runner, "7")).opened
    yield* runner.journal.sync

    const stored = (path) => `${repo.git("show", `school-state:data/${path}`)}\n`
    const edit = (path, text) => {
      repo.git("checkout", "-q", "school-state")
      repo.commit({ [`data/${path}`]: text })
      repo.git("checkout", "-q", "main")
    }
    edit(digestsPath("7"), stored(digestsPath("7")).replace(title, "As stored"))
    expect(yield* titles).toEqual([["As stored"]])
    edit(journalPath("7"), stored(journalPath("7")).replace(title, "X".repeat(title.length)))
    edit(`${journalPath("7")}.orig`, stored(journalPath("7")))
    expect(yield* titles).toEqual([["X".repeat(title.length)]])
  }),
)
