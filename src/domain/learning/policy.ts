import * as S from "effect/Schema"
import { FailureEdge, FailureMode } from "../envelope.ts"
import { byText } from "./scores.ts"
import { storedAs } from "./stored.ts"

export const PROPOSALS = "policy/proposals"
export const RULINGS = "policy/rulings"

export const MAX_SKILL_CHARS = 2000

export const Change = S.Union(
  /** Advice that is added to every brief. It replaces a skill of the same name. */
  S.Struct({ kind: S.Literal("skill"), name: S.String, text: S.String }),
  /** First attempts in a domain go to one agent instead of another. */
  S.Struct({ kind: S.Literal("route"), domain: S.String, from: S.String, to: S.String }),
  /** A brief's context gets this multiple of the configured tokens. */
  S.Struct({ kind: S.Literal("policy"), context_scale: S.Number }),
)
export type Change = typeof Change.Type

export const Proposal = S.Struct({
  id: S.String,
  at: S.String,
  change: Change,
  /** The agent that the trial's baseline runs. */
  agent: S.String,
  /** The policy that it would change. */
  revision: S.Number,
  /** Null for a skill that a person wrote. */
  cause: S.NullOr(S.Struct({ edge: FailureEdge, mode: FailureMode, routes: S.Array(S.String) })),
})
export type Proposal = typeof Proposal.Type

/** A person's word on a proposal. Rulings are only ever added, so they are the policy's history. */
export const Ruling = S.Struct({
  kind: S.Literal("promote", "revert", "discard"),
  proposal: S.String,
  change: Change,
  by: S.String,
  at: S.String,
  reason: S.String,
})
export type Ruling = typeof Ruling.Type

export interface Policy {
  /** How many promotions and reverts there have been. */
  readonly revision: number
  readonly skills: ReadonlyMap<string, string>
  readonly routes: ReadonlyArray<Extract<Change, { kind: "route" }>>
  readonly contextScale: number
}

export const FIRST_POLICY: Policy = { revision: 0, skills: new Map(), routes: [], contextScale: 1 }

export const withChange = (policy: Policy, change: Change): Policy => {
  switch (change.kind) {
    case "skill":
      return { ...policy, skills: new Map([...policy.skills, [change.name, change.text]]) }
    case "route": {
      // Whatever went to the agent that is replaced goes to its replacement, and every other route stays.
      const others = policy.routes
        .filter(({ domain, from }) => domain !== change.domain || from !== change.from)
        .map((rule) => (rule.domain === change.domain && rule.to === change.from ? { ...rule, to: change.to } : rule))
      return { ...policy, routes: [...others.filter(({ from, to }) => from !== to), change] }
    }
    case "policy":
      return { ...policy, contextScale: change.context_scale }
  }
}

/** From the documents under `RULINGS`; the oldest first. */
export const rulingsOf = (documents: ReadonlyMap<string, unknown>): ReadonlyArray<Ruling> =>
  storedAs(Ruling, documents).toSorted((a, b) => byText(a.at, b.at) || byText(a.proposal, b.proposal))

/** The promotions that have not been reverted. */
const inForce = (rulings: ReadonlyArray<Ruling>): ReadonlyArray<Ruling> =>
  rulings.filter(
    ({ kind, proposal }) =>
      kind === "promote" && !rulings.some((other) => other.kind === "revert" && other.proposal === proposal),
  )

export const policyOf = (rulings: ReadonlyArray<Ruling>): Policy => ({
  ...inForce(rulings).reduce((policy, { change }) => withChange(policy, change), FIRST_POLICY),
  revision: rulings.filter(({ kind }) => kind !== "discard").length,
})

export const describeChange = (change: Change): string => {
  switch (change.kind) {
    case "skill":
      return `add the skill ${change.name} to every brief`
    case "route":
      return `send ${change.domain} tasks to ${change.to} instead of ${change.from}`
    case "policy":
      return `give each brief ${change.context_scale} times the configured context`
  }
}
