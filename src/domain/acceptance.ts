import type { Review } from "./evidence.ts"
import type { Round } from "./route/route.ts"

export const PASS_MARK = 50

/** A judge's `PASS` counts only with a passing score and no serious finding. */
export const verdictOf = (review: Review | null): Review["verdict"] => {
  if (review === null || review.verdict === "not_run") return "not_run"
  const serious = review.findings.some(({ severity }) => severity === "CRITICAL" || severity === "HIGH")
  return review.verdict === "PASS" && review.score >= PASS_MARK && !serious ? "PASS" : "FAIL"
}

export const judgesPassed = ({ reviews }: Round): boolean =>
  verdictOf(reviews.cto) === "PASS" && verdictOf(reviews.coo) === "PASS"

export const gateCleared = ({ gate, waived }: Round): boolean =>
  gate !== null && (gate.project_gate === "pass" || gate.project_gate === "not_applicable" || waived)

export const isAcceptable = (round: Round): boolean => gateCleared(round) && judgesPassed(round)

/** The mean of both judges' scores; 0 until both have answered. */
export const judgedScore = ({ reviews: { cto, coo } }: Round): number =>
  cto === null || coo === null || cto.verdict === "not_run" || coo.verdict === "not_run"
    ? 0
    : (cto.score + coo.score) / 2
