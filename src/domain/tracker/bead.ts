import * as S from "effect/Schema"
import type { Issue } from "../issue.ts"
import { fieldsIn } from "./fields.ts"
import { isStatusLabel } from "./status.ts"

const Text = S.optionalWith(S.String, { nullable: true, default: () => "" })

/** An issue as `bd --json` prints it. It leaves out whatever is empty. */
export const Bead = S.Struct({
  id: S.String,
  title: S.String,
  status: Text,
  issue_type: Text,
  assignee: Text,
  description: Text,
  design: Text,
  acceptance_criteria: Text,
  notes: Text,
  spec_id: Text,
  labels: S.optionalWith(S.Array(S.String), { nullable: true, default: () => [] }),
  metadata: S.optional(S.Unknown),
})
export type Bead = typeof Bead.Type

export const BeadComment = S.Struct({ id: S.Union(S.String, S.Number), author: Text, text: Text, created_at: S.String })

/** `runner` is eight hex digits. */
export const actorOf = (runner: string, bead: string): string => `school-${runner}-${bead}`

export const isOurActor = (name: string): boolean => /^school-[0-9a-f]{8}-/.test(name)

/** Epics and milestones are finished by other beads, decisions and events are records, and `human` asks for a person. */
export const isForUs = ({ issue_type, assignee, labels }: Bead): boolean =>
  !["epic", "milestone", "decision", "event"].includes(issue_type) &&
  !labels.includes("human") &&
  (assignee === "" || isOurActor(assignee))

const LABEL_OF_TYPE = new Map([
  ["bug", "bug"],
  ["spike", "research"],
])

export const issueOfBead = (bead: Bead): Issue => {
  const sections = { Design: bead.design, "Acceptance criteria": bead.acceptance_criteria, Notes: bead.notes }
  const body = [
    bead.description,
    ...Object.entries(sections).flatMap(([title, text]) => (text === "" ? [] : [`## ${title}\n\n${text}`])),
  ].join("\n\n")
  const metadata = Object.entries(bead.metadata ?? {}).map(([key, value]) => `${key}: ${String(value)}`)
  const fields = fieldsIn([...metadata, ...bead.labels, body].join("\n"))
  const labels = bead.labels.concat(LABEL_OF_TYPE.get(bead.issue_type) ?? []).map((label) => label.toLowerCase())
  return {
    ...fields,
    id: bead.id,
    title: bead.title,
    body,
    labels: [...new Set(labels)].filter((label) => !isStatusLabel(label)),
    // bd has dependencies of its own, and lists a bead as ready only once they are closed.
    dependsOn: [],
    bdId: bead.id,
    planId: fields.planId ?? (bead.spec_id || undefined),
  }
}
