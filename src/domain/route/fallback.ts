import { DispatcherName } from "../envelope.ts"
import { currentRound, type Route } from "./route.ts"

/**
 * The dispatchers that may take the route's next round, best first. After a crew, the next in the chain takes over,
 * whether the crew failed or its work needs repair. FirstMate can start only from the default branch.
 */
export const dispatchersFor = (
  route: Route,
  chain: ReadonlyArray<DispatcherName>,
  fromBase: boolean,
): ReadonlyArray<DispatcherName> => {
  const rank = (name: DispatcherName): number => DispatcherName.literals.indexOf(name)
  const last = route.afresh ? undefined : currentRound(route)
  const lowest =
    last === undefined ? 0 : rank(last.dispatch.dispatcher) + (last.outcome?.ending === "interrupted" ? 0 : 1)
  return [
    ...chain.filter((name) => name !== "local" && rank(name) >= lowest && (name !== "firstmate" || fromBase)),
    "local",
  ]
}
