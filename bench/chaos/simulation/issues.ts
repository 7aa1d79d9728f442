import * as Effect from "effect/Effect"
import { NEEDS_PERSON, RED } from "../../../test/support/school.ts"

/** How an issue goes, and the state and failed attempts that it must end with, whatever faults it meets. */
export const KINDS = {
  plain: { ends: "closed", failedAttempts: 0 },
  repaired: { ends: "closed", failedAttempts: 0 },
  disputed: { ends: "closed", failedAttempts: 0 },
  approved: { ends: "closed", failedAttempts: 0 },
  retried: { ends: "closed", failedAttempts: 1 },
  hopeless: { ends: "failed", failedAttempts: 2 },
  report: { ends: "accepted", failedAttempts: 0 },
}

export const kindOf = (id) => id.split("-")[0]

export const issuesFor = (dice) =>
  Array.from({ length: dice.between(1, 3) }, (_, number) => {
    const kind = dice.pick(Object.keys(KINDS))
    return { id: `${kind}-${number}`, labels: kind === "report" ? ["research"] : [] }
  })

const FAULTED = { severity: "HIGH", class: "logic", file: null, summary: "It is wrong." }

/** The answers depend on the order alone, so work that is done again after a fault goes the same way. */
export const scriptFor = (world, dice) => {
  const slowly = (answer) => Effect.as(Effect.sleep(dice.between(1, 60_000)), answer)
  const orderOf = (id) => world.orders.find(({ dispatch }) => dispatch.id === id)
  const isFirstTry = (order, kind) => kindOf(order.issue.id) === kind && order.feedback.length === 0
  return {
    agent: ({ issue, attempt }) => slowly(kindOf(issue.id) === "retried" && attempt === 1 ? { ending: "failed" } : {}),
    gate: ({ commit }) => {
      const order = orderOf(commit.slice("commit-".length))
      const kind = kindOf(order.issue.id)
      return slowly(
        kind === "hopeless" || isFirstTry(order, "repaired") ? RED : kind === "approved" ? NEEDS_PERSON : {},
      )
    },
    judge: (role, { dispatchId }) =>
      slowly(
        role === "cto" && isFirstTry(orderOf(dispatchId), "disputed") ? { verdict: "FAIL", findings: [FAULTED] } : {},
      ),
  }
}

/** A maintainer, who approves each draft and merges each accepted change. */
export const maintain = (world, routes) => {
  for (const { opened, state, hold, published } of routes) {
    const id = `approve-${published?.commit}`
    if (hold?.on === "gate" && !world.instructions.some(({ decision }) => decision.id === id)) {
      const decision = { id, kind: "approve", by: "a maintainer", text: "", commit: published.commit }
      world.instructions.push({ issue: opened.issue, decision })
    }
    if (state === "accepted" && published !== null && !world.standings.has(published.commit)) {
      world.standings.set(published.commit, "merged")
      world.tip = `merge-${world.standings.size}`
    }
  }
}
