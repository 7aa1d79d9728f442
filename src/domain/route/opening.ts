import { classify } from "../classify.ts"
import type { Config } from "../config/schema.ts"
import type { Issue } from "../issue.ts"
import { beadOf } from "../names.ts"
import { bounded, oneLine } from "../text.ts"
import type { Opening } from "./fold.ts"

const MAX_LABELS = 50

export interface OpeningFacts {
  readonly generation: number
  readonly at: string
  readonly repository: string | null
  readonly config: Pick<Config, "wayfinder_id" | "knowledge_anchor">
  readonly redact: (text: string) => string
}

/** The first three events of an issue's route. */
export const openingOf = (issue: Issue, { generation, at, repository, config, redact }: OpeningFacts): Opening => {
  const line = (text: string): string => bounded(oneLine(redact(text)), 256)
  const optional = (text: string | undefined): string | null => (text === undefined ? null : line(text))
  return [
    {
      type: "Opened",
      at,
      bead: beadOf(issue.bdId ?? issue.id, generation),
      issue: issue.id,
      generation,
      title: line(issue.title),
      labels: issue.labels.slice(0, MAX_LABELS).map(line),
      url: issue.url ?? null,
      bd_id: issue.bdId ?? null,
      repository,
    },
    { type: "Classified", at, ...classify(issue) },
    {
      type: "Planned",
      at,
      plan_id: optional(issue.planId),
      plan_unit: optional(issue.planUnit),
      wayfinder_id: optional(issue.wayfinderId ?? config.wayfinder_id),
      knowledge_anchor: optional(issue.knowledgeAnchor ?? config.knowledge_anchor),
    },
  ]
}
