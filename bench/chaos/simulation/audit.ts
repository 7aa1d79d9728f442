import * as Effect from "effect/Effect"
import { KINDS, kindOf } from "./issues.ts"

/** Watches one schedule from outside the runners, and lists each promise that it breaks. */
export const makeAudit = (world) => {
  const violations = []
  const violate = (promise, detail) => violations.push({ promise, detail })
  /** Each run of an agent that finished while its runner had the lease. */
  const finished = []
  const publications = new Set()

  const roundOf = (route, id) => route?.rounds.find(({ dispatch }) => dispatch.id === id)

  return {
    violations,
    violate,

    dispatcher: (runner, remote, dispatcher) => ({
      ...dispatcher,
      dispatch: (order, started) => {
        const { id: issue } = order.issue
        const holds = () => remote === null || remote.holderOf(issue) === runner
        const check = () => {
          const route = runner.machine.state.routes.get(issue)
          for (const work of holds() ? finished : []) {
            // Work that reached no remote is out of reach once another machine has had the issue.
            work.stranded ||=
              work.issue === issue && work.machine !== runner.machine && !remote.commits.has(work.commit)
            if (work.issue !== issue || work.stranded || roundOf(route, work.id)?.gate) continue
            violate("finished work was run again", `${work.id}, by ${order.dispatch.id}`)
          }
        }
        return Effect.andThen(Effect.sync(check), dispatcher.dispatch(order, started)).pipe(
          Effect.tap(({ ending, commit }) => {
            if (commit !== null) runner.machine.commits.add(commit)
            if (ending !== "done" || !holds() || runner.dead) return
            finished.push({ id: order.dispatch.id, issue, commit: commit ?? "", machine: runner.machine })
          }),
        )
      },
    }),

    journal: (journal) => ({
      ...journal,
      publish: (claim, bead, events, moves) =>
        Effect.tap(journal.publish(claim, bead, events, moves), ({ published }) => {
          if (publications.has(published.branch + published.draft)) violate("an issue was published twice", bead)
          publications.add(published.branch + published.draft)
        }),
    }),

    conclude: (routes, remote) => {
      for (const { id } of world.issues) {
        const [route, { ends, failedAttempts }] = [routes.get(id), KINDS[kindOf(id)]]
        if (route?.state !== ends || !route.learned || world.presented.get(id)?.state !== ends) {
          violate("an issue did not end", `${id} is ${route?.state}: ${route?.transitions.at(-1).reason}`)
        } else if (route.failedAttempts !== failedAttempts) {
          violate("a fault used an attempt", id)
        } else if (ends === "closed" && world.state.branches.get(route.published.branch) !== route.published.commit) {
          violate("a branch is not at its published commit", id)
        }
      }
      for (const { id, issue, commit } of finished) {
        const safe = commit !== "" && (remote === null || remote.commits.has(commit))
        if (safe && roundOf(routes.get(issue), id)?.artifact?.commit !== commit)
          violate("a captured commit was lost", id)
      }
    },
  }
}
