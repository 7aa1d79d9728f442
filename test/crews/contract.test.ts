import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, it, vi } from "vitest"
import { FirstMateLive } from "../../src/layers/crews/firstmate.ts"
import { OrcaLive } from "../../src/layers/crews/orca.ts"
import { EntireLive } from "../../src/layers/entire/cli.ts"
import { liveLayer } from "../../src/layers/live.ts"
import { memoryCrews, scriptedEntire, makeOrcaState } from "../../src/layers/test/crews.ts"
import { FirstMate, Orca } from "../../src/services/crews.ts"
import { Entire } from "../../src/services/entire.ts"
import { crewProject, entireProject } from "../support/crews.ts"

const over = (layer, { dir, env }) => Layer.provide(layer, liveLayer({ cwd: dir, env }))
const run = (layer, body) => Effect.runPromise(Effect.provide(Effect.gen(body), layer))
const failure = (effect) => Effect.map(Effect.flip(effect), ({ _tag, message }) => `${_tag}: ${message}`)

const CREWS = {
  live: () => {
    const project = crewProject()
    const log = join(project.home, "typed")
    return {
      layer: over(Layer.merge(OrcaLive, FirstMateLive), project),
      stop: () => project.orca.set("down"),
      line: `echo >> '${log}' hello`,
      typed: () => (existsSync(log) ? readFileSync(log, "utf8") : ""),
    }
  },
  memory: () => {
    const state = makeOrcaState()
    return {
      layer: memoryCrews(state),
      stop: () => (state.up = false),
      line: "echo hello",
      typed: () => state.typed.join(),
    }
  },
}

describe.each(Object.entries(CREWS))("Orca and FirstMate, %s", (_, make) => {
  const request = (line, id = "c1") => ({ id, deliverable: "change", brief: "# Task\n\nDo it.\n", line })
  const seen = (typed, text) => Effect.promise(() => vi.waitUntil(() => typed().includes(text), { timeout: 60_000 }))

  it("a worktree is found by its name and runs a line until it is removed, which may be repeated", () => {
    const { layer, line, typed } = make()
    return run(layer, function* () {
      const orca = yield* Orca
      yield* orca.ready
      expect(yield* orca.find("one")).toBeNull()
      const worktree = yield* orca.create("one")
      expect(yield* orca.find("one")).toEqual(worktree)
      expect(yield* orca.start(worktree, line)).toMatch(/^term_/)
      yield* seen(typed, "hello")
      yield* Effect.all([orca.stop(worktree), orca.remove(worktree), orca.remove(worktree), orca.stop(worktree)])
      expect(yield* orca.find("one")).toBeNull()
      expect(yield* failure(orca.start(worktree, line))).toMatch(/^CrewUnavailableError/)
    })
  })

  it("a spawn types its line, with the path of a worktree that Orca knows", () => {
    const { layer, line, typed } = make()
    return run(layer, function* () {
      const firstMate = yield* FirstMate
      const { worktree } = yield* firstMate.spawn(request(line))
      expect(yield* (yield* Orca).find("fm-c1")).toEqual(worktree)
      yield* seen(typed, worktree.path)
      expect((yield* firstMate.filesOf("c1")).statusPath).toMatch(/^\/.*\/state\/c1\.status$/)
      for (const id of ["../c", ".c", "c".repeat(65)])
        expect(yield* failure(firstMate.spawn(request(line, id)))).toContain("takes no id")
    })
  })

  it("all is refused while Orca is down", () => {
    const { layer, line, stop } = make()
    stop()
    return run(layer, function* () {
      const orca = yield* Orca
      expect(yield* failure(orca.ready)).toContain("not_running")
      for (const call of [
        orca.create("a"),
        orca.find("a"),
        orca.remove({ id: "r::/a", path: "/a" }),
        (yield* FirstMate).spawn(request(line)),
      ])
        expect(yield* failure(call)).toMatch(/^CrewUnavailableError/)
    })
  })
})

const ENTIRES = {
  live: (project) => over(EntireLive, project),
  scripted: (project) => scriptedEntire((base) => (base === project.git("rev-parse", "HEAD") ? "approve\n" : null)),
}

it.each(Object.entries(ENTIRES))("Entire, %s, gives its review, and refuses an unknown base", (_, make) => {
  const project = entireProject("echo approve")
  const checkout = { path: project.dir, commit: project.git("rev-parse", "HEAD"), readPaths: [] }
  return run(make(project), function* () {
    const entire = yield* Entire
    expect(yield* entire.review(checkout, checkout.commit)).toMatch(/^approve$/m)
    expect(yield* failure(entire.review(checkout, "f".repeat(40)))).toMatch(
      /^Unavailable: entire review exited with code 1/,
    )
  })
})
