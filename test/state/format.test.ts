import { cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import * as Schema from "effect/Schema"
import { expect, it } from "vitest"
import { RouteEvent } from "../../src/domain/route/events.ts"
import { summaryOf } from "../../src/domain/route/summary.ts"
import { envelopeOf } from "../../src/domain/route/view.ts"
import { envelopePath, FORMAT_VERSION } from "../../src/domain/state/layout.ts"
import { makeRepo } from "../support/repo.ts"
import { stateOf } from "../support/seed.ts"
import { record, runnerOn, scenario } from "./runner.ts"

// Each sample is the state branch after two real cycles of the release that introduced its format. Never edit one.
const SAMPLES = fileURLToPath(new URL("fixtures", import.meta.url))

it("has a sample of the present format", () => expect(readdirSync(SAMPLES)).toContain(`format-${FORMAT_VERSION}`))

it.each(readdirSync(SAMPLES))("opens %s and carries on from it", (sample) =>
  scenario(function* () {
    const repo = makeRepo()
    cpSync(join(SAMPLES, sample), repo.dir, { recursive: true })
    repo.git("add", "data")
    repo.git("branch", "school-state", repo.commit({}))
    const runner = yield* runnerOn(stateOf(repo))
    const index = yield* runner.journal.index
    const routes = yield* runner.journal.read(["i1", "i2", "i3"])
    expect(routes.map(({ state }) => state)).toEqual(["closed", "failed", "blocked"])
    for (const route of routes) {
      Schema.validateSync(Schema.Array(RouteEvent))(route.events)
      expect(index.find(({ bead }) => bead === route.opened.bead)).toMatchObject(summaryOf(route))
      expect(envelopeOf(route)).toEqual(JSON.parse(readFileSync(join(repo.dir, "data", envelopePath(route)), "utf8")))
    }
    const lanes = yield* runner.journal.scan(Infinity, ([{ card }]) => card.lane)
    expect(lanes.toSorted()).toEqual(["closed", "failed", "needs_you"])
    const decision = { id: "d", kind: "cancel", by: "a person", text: "" }
    yield* record(runner, "i3", [[{ type: "Decided", at: "2031-01-01T00:00:00.000Z", decision }]])
    yield* runner.journal.sync
    expect((yield* runner.journal.latest("i3")).state).toBe("failed")
  })(),
)
