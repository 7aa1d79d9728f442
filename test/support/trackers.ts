import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { fold } from "../../src/domain/route/fold.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { BeadsLive } from "../../src/layers/beads/index.ts"
import { GitHubLive } from "../../src/layers/github/index.ts"
import { emptyMemoryState, stateOver } from "../../src/layers/test/state.ts"
import { Publisher } from "../../src/services/publisher.ts"
import { Tracker } from "../../src/services/tracker.ts"
import { fakeGitHub } from "./fake-github.ts"
import { makeRepo, scratch, writeFiles } from "./repo.ts"
import { routeBatches } from "./seed.ts"

/** A made-up route that began ten minutes ago. `edit` may change each event, or drop it with null. */
export const routeOf = (issue, end = "accepted", edit = (event): any => event): any =>
  fold(
    routeBatches(issue, { end, start: Date.now() - 600_000 })
      .flat()
      .map(edit)
      .filter(Boolean),
  )

/** The route after more events. */
export const after = (route, ...events): any =>
  fold([...route.events, ...events.map((event) => ({ at: new Date().toISOString(), ...event }))])

export const decided = (kind, fields = {}) => ({
  type: "Decided",
  decision: { id: kind, kind, by: "a", text: "", ...fields },
})

/** A draft that waits for a person. */
export const blockedRoute = (issue, reason = "an old test now expects something else") =>
  routeOf(issue, "accepted", (event) => {
    if (event.type === "Verified") return { ...event, gate: { ...event.gate, project_gate: "fail", needs_human: true } }
    if (event.type === "Published") return { ...event, draft: true }
    const diagnosis = { failure_edge: "verifier", failure_mode: "missing_evidence", next_action: "human_decision" }
    return event.type === "Accepted" ? { type: "Blocked", at: event.at, on: "gate", reason, diagnosis } : event
  })

export const reportRoute = (issue) =>
  routeOf(issue, "accepted", (event) =>
    event.type === "Classified" ? { ...event, deliverable: "report" } : event.type === "Published" ? null : event,
  )

/** Calls a layer's ports, each time as a fresh runner that has only the shared state. A failure is returned. */
export const runnerOf = (layer, { repo = makeRepo(), env = {}, config = {}, state = emptyMemoryState() } = {}) => {
  const base = baseLayer({ cwd: repo.dir, env: { ...repo.env, ...env }, config: { ...DEFAULT_CONFIG, ...config } })
  const services = Layer.provideMerge(layer, Layer.merge(base, stateOver(state))) as Layer.Layer<any>
  const use = (tag, call): Promise<any> =>
    (Effect.flatMap(tag, call) as Effect.Effect<any, any, any>).pipe(
      Effect.merge,
      Effect.provide(services),
      Effect.runPromise,
    )
  const present = (route, report: string | null = null) => use(Publisher, (it) => it.present(route, report))
  return {
    repo,
    state,
    use,
    present,
    record: (route) => (state.routes.set(route.opened.bead, route), route),
    ready: (wanted = (_id) => true) => use(Tracker, (it) => it.ready(wanted)),
    isDone: (id) => use(Tracker, (it) => it.isDone(id)),
    claim: (id) => use(Tracker, (it) => it.claim({ id })),
    discussion: async (id) => (await use(Tracker, (it) => it.withDiscussion({ id, body: "" }))).body,
    decisions: async (...routes) =>
      (await use(Tracker, (it) => it.instructions(routes))).map(({ decision }) => decision),
    room: (open) => use(Publisher, (it) => it.room(open)),
    /** The route once it has been presented. */
    shown: async (route, report: string | null = null) =>
      after(route, { type: "Presented", pull_request: await present(route, report) }),
  }
}

export const onGitHub = async (options = {}) => {
  const github = await fakeGitHub()
  return { github, ...runnerOf(GitHubLive, { env: github.env, ...options }) }
}

/** Puts the stand-in for `bd` on a PATH. */
export const fakeBd = () => {
  const folder = scratch()
  const script = fileURLToPath(new URL("fake-bd.cjs", import.meta.url))
  writeFiles(folder, { bd: `#!/bin/sh\nexec "${process.execPath}" "${script}" "$@"\n`, "beads.json": "[]" })
  const path = join(folder, "beads.json")
  const all = () => JSON.parse(readFileSync(path, "utf8"))
  const change = (edit) => {
    const beads = all()
    edit(beads)
    writeFileSync(path, JSON.stringify(beads))
  }
  const update = (id, edit) => change((beads) => edit(beads.find((bead) => bead.id === id)))
  return {
    env: { PATH: `${folder}:${process.env.PATH}`, FAKE_BD: path },
    update,
    find: (id) => all().find((bead) => bead.id === id),
    file: (fields = {}) => {
      const id = `app-${all().length + 1}`
      const usual = { title: "A title", status: "open", priority: 2, issue_type: "task", assignee: "" }
      change((beads) => beads.push({ id, ...usual, labels: [], comments: [], ...fields }))
      return id
    },
    say: (id, author, text) =>
      update(id, ({ comments }) =>
        comments.push({ id: comments.length + 1, author, text, created_at: new Date().toISOString() }),
      ),
  }
}

export const onBeads = (env = {}) => {
  const bd = fakeBd()
  return { bd, ...runnerOf(BeadsLive, { env: { ...bd.env, ...env } }) }
}
