import { attemptsUsed, currentRound, RETRY_LIMIT, type Round, type Route } from "../route/route.ts"
import { usageIn } from "../route/spend.ts"
import { routeId } from "../route/view.ts"
import { costLine, crewLine, diagnosisLine, shortCommit, spaced } from "./words.ts"

export type Fact = readonly [name: string, value: string]

const known = (facts: ReadonlyArray<readonly [string, string | null | undefined]>): ReadonlyArray<Fact> =>
  facts.flatMap(([name, value]) => (value ? [[name, value] as const] : []))

const joined = (parts: ReadonlyArray<string | null | undefined>): string => parts.filter(Boolean).join(", ")

/** Why the task took this route, and who was admitted to it. */
export const whyFacts = ({ opened, classified, planned, admitted }: Route): ReadonlyArray<Fact> => {
  const { intent, domain, difficulty, primary_workflow, overlays, route_reason } = classified.classification
  const capability = admitted?.capability
  return known([
    ["Class", `${intent}, ${domain}, ${difficulty}; delivers a ${classified.deliverable}`],
    ["Workflow", [primary_workflow, ...overlays].join(" + ")],
    ["Reason", route_reason],
    ["Labels", joined(opened.labels)],
    ["Plan", joined([planned.plan_id, planned.plan_unit])],
    [
      "Agent",
      admitted && `${admitted.agent} (${admitted.capability.school_role}), as ${admitted.capability.task_role}`,
    ],
    ["Admission", admitted?.reason],
    ["Skills", joined(capability?.skills ?? [])],
    ["Escalation", joined(capability?.escalation ?? [])],
  ])
}

export const runFacts = (route: Route): ReadonlyArray<Fact> => {
  const { published, crew, diagnosis } = route
  const dispatch = currentRound(route)?.dispatch
  return known([
    ["Route", routeId(route.opened.bead)],
    ["State", `${spaced(route.state)}; ${attemptsUsed(route)} of ${RETRY_LIMIT} attempts used`],
    ["Cycle", dispatch?.cycle],
    ["Base", dispatch && `${dispatch.base_ref} at ${shortCommit(dispatch.base)}`],
    ["Branch", published && `${published.branch} at ${shortCommit(published.commit)}`],
    ["Pull request", route.pullRequest?.url],
    ["Crew", crew && crewLine(crew).replace(/^Crew /, "")],
    ["Diagnosis", diagnosis && diagnosisLine(diagnosis)],
    ["Cost", costLine(usageIn(route.events))],
  ])
}

export const roundHeading = ({ dispatch, artifact }: Round, index: number): string =>
  joined([
    `Round ${index + 1}: ${dispatch.agent} through ${dispatch.dispatcher}`,
    artifact?.commit && `commit ${shortCommit(artifact.commit)}`,
  ])
