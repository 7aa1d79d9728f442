import * as Effect from "effect/Effect"
import { captureRef } from "../../../src/domain/dispatch.ts"
import { ClaimHeld, LeaseLost } from "../../../src/services/lease.ts"

const continues = (route, earlier) =>
  earlier === undefined || earlier.events.every((event, at) => route.events[at] === event)

/**
 * A remote that machines share, under the rules of the live one: a machine's events stay its own until a push that
 * holds the issue's lease. `broken` drops one rule: `exclusion` grants every claim, and `fence` takes every push.
 */
export const makeRemote = (broken, violate) => {
  const [routes, commits, leases] = [new Map(), new Set(), new Map()]
  const isFree = (issue) => !leases.has(issue) || leases.get(issue).runner.dead || leases.get(issue).expired

  const pull = ({ state }) => {
    for (const [bead, route] of routes) {
      const own = state.routes.get(bead)
      if (own === undefined || !continues(own, route)) state.routes.set(bead, route)
    }
  }
  const push = ({ state, vouched }, issue) => {
    for (const [bead, route] of state.routes) {
      if (route.opened.issue !== issue) continue
      if (!continues(route, routes.get(bead))) violate("a checkpoint was overwritten", bead)
      routes.set(bead, route)
      for (const { dispatch, artifact } of route.rounds) {
        if (vouched.has(captureRef(dispatch.id))) commits.add(artifact.commit)
      }
    }
  }

  /** A machine's own journal and lease, made to answer to the remote. */
  const attach = (runner, journal, lease) => {
    const { machine } = runner
    const holds = (claim) => broken !== undefined || leases.get(claim.issue)?.claim === claim
    const fenced = (claim, act) =>
      Effect.suspend(() => (holds(claim) ? act : new LeaseLost({ issue: claim.issue }))).pipe(
        Effect.tap(() => push(machine, claim.issue)),
      )
    const release = (claim) => {
      if (runner.dead || !holds(claim)) return
      push(machine, claim.issue)
      leases.delete(claim.issue)
    }
    const take = (claim) => {
      leases.set(claim.issue, { claim, runner, expired: false })
      pull(machine)
      return claim
    }
    return {
      lease: {
        claim: (issue) =>
          Effect.suspend(() =>
            isFree(issue) || broken === "exclusion"
              ? Effect.acquireRelease(Effect.map(lease.claim(issue), take), (claim) =>
                  Effect.sync(() => release(claim)),
                )
              : new ClaimHeld({ issue }),
          ),
      },
      journal: {
        ...journal,
        sync: Effect.sync(() => {
          pull(machine)
          for (const { opened } of machine.state.routes.values()) {
            if (!isFree(opened.issue)) continue
            leases.delete(opened.issue)
            push(machine, opened.issue)
          }
        }),
        // A runner that has been silent for longer than its lease asks the remote before it appends.
        append: (claim, bead, events) =>
          Effect.suspend(() =>
            holds(claim) ? journal.append(claim, bead, events) : new LeaseLost({ issue: claim.issue }),
          ),
        checkpoint: (claim, captures = []) =>
          Effect.suspend(() => {
            for (const ref of captures) machine.vouched.add(ref)
            return fenced(claim, journal.checkpoint(claim))
          }),
        publish: (claim, bead, events, moves) =>
          Effect.tap(fenced(claim, journal.publish(claim, bead, events, moves)), () => {
            for (const { to } of moves) if (to !== null) commits.add(to)
          }),
      },
    }
  }

  return {
    routes,
    commits,
    attach,
    holderOf: (issue) => leases.get(issue)?.runner,
    expire: (runner) => leases.forEach((held) => void (held.expired ||= held.runner === runner)),
  }
}
