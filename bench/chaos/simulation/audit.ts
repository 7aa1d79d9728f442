import * as Effect from "effect/Effect"
import { KINDS, kindOf } from "./issues.ts"

/** Watches one schedule from outside the runners, and lists each promise that it breaks. */
export const makeAudit = (world, remote, violate) => {
  /** Each run of an agent that finished while its runner had the lease. */
  const finished = []
  const publications = []
  /** A tracker takes no lease, so a runner that freezes just before it writes there may show an older state. */
  const shownLate = new Set()

  const holds = (runner, issue) => remote === null || remote.holderOf(issue) === runner
  const roundOf = (route, id) => route?.rounds.find(({ dispatch }) => dispatch.id === id)
  const workOn = (issue) => finished.filter((work) => work.issue === issue)

  const checkRerun = (runner, { issue, dispatch }) => {
    const route = runner.machine.state.routes.get(issue.id)
    for (const { id, stranded } of holds(runner, issue.id) ? workOn(issue.id) : []) {
      if (!stranded && !roundOf(route, id)?.gate) violate("finished work was run again", `${id}, by ${dispatch.id}`)
    }
  }

  const checkEnding = (id, route) => {
    const { ends, failedAttempts } = KINDS[kindOf(id)]
    if (route?.state !== ends || !route.learned || !route.presented) {
      violate("an issue did not end", `${id} is ${route?.state}: ${route?.transitions.at(-1).reason}`)
    } else if (world.presented.get(id)?.state !== ends && !shownLate.has(id)) {
      violate("the tracker does not show the ending", id)
    } else if (route.failedAttempts !== failedAttempts) {
      violate("a fault used an attempt", id)
    } else if (ends === "closed" && world.state.branches.get(route.published.branch) !== route.published.commit) {
      violate("a branch is not at its published commit", id)
    }
  }

  return {
    dispatcher: (runner, dispatcher) => ({
      ...dispatcher,
      dispatch: (order, started) =>
        Effect.sync(() => checkRerun(runner, order)).pipe(
          Effect.andThen(dispatcher.dispatch(order, started)),
          Effect.tap(({ ending, commit }) => {
            const { machine, dead } = runner
            if (commit !== null) machine.commits.add(commit)
            if (ending !== "done" || dead || !holds(runner, order.issue.id)) return
            finished.push({ id: order.dispatch.id, issue: order.issue.id, commit, machine, stranded: false })
          }),
        ),
    }),

    journal: (runner, journal) => ({
      ...journal,
      // Work that reached no remote is out of reach once another machine has carried the route on.
      append: (claim, bead, events) =>
        Effect.tap(journal.append(claim, bead, events), () => {
          for (const work of workOn(claim.issue)) {
            work.stranded ||= work.machine !== runner.machine && !remote.commits.has(work.commit)
          }
        }),
      publish: (claim, bead, events, moves) =>
        Effect.tap(journal.publish(claim, bead, events, moves), ({ published: { branch, draft, commit } }) => {
          const earlier = publications.filter((made) => made.branch === branch && made.draft === draft)
          if (earlier.some((made) => made.commit !== commit || moves.length > 0)) {
            violate("an issue was published twice", bead)
          }
          publications.push({ branch, draft, commit })
        }),
    }),

    publisher: (runner, publisher) => ({
      ...publisher,
      present: (route, report) =>
        Effect.tap(publisher.present(route, report), () => {
          if (!holds(runner, route.opened.issue)) shownLate.add(route.opened.issue)
        }),
    }),

    conclude: (routes) => {
      for (const { id } of world.issues) checkEnding(id, routes.get(id))
      for (const { id, issue, commit } of finished) {
        const isSafe = commit !== null && (remote === null || remote.commits.has(commit))
        const isNamed = roundOf(routes.get(issue), id)?.artifact?.commit === commit
        if (isSafe && !isNamed) violate("a captured commit was lost", id)
      }
    },
  }
}
