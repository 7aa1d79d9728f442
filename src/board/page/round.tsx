import type { ComponentChildren, VNode } from "preact"
import { useState } from "preact/hooks"
import type { Review, SensorReading } from "../../domain/evidence.ts"
import type { GateFinding, GateResult } from "../../domain/gate/result.ts"
import type { Round } from "../../domain/route/route.ts"
import { roundHeading } from "../../domain/story/facts.ts"
import * as Words from "../../domain/story/words.ts"
import { LOCAL_PARTS, type LocalPart } from "../model.ts"
import { Excerpt, Pill, Sign } from "./parts.tsx"
import { loadLocalPart, useLoaded, useNow } from "./source.ts"

const FOLLOW_MS = 2000
const PART_NAMES: Record<LocalPart, string> = { diff: "Diff", report: "Agent's report", log: "Agent's log" }

interface WitnessProps {
  readonly name: string
  readonly badge: Words.Badge
  readonly says: string | undefined
  readonly children?: ComponentChildren
}

const Witness = ({ name, badge, says, children }: WitnessProps): VNode => (
  <div class="witness">
    <h3>{name}</h3>
    <div>
      <p class="verdict">
        <Pill {...badge} /> <bdi>{says}</bdi>
      </p>
      {children}
    </div>
  </div>
)

const Rows = ({ rows }: { rows: ReadonlyArray<readonly [string, Words.Badge, string]> }): VNode => (
  <ul class="checks">
    {rows.map(([name, { tone, word }, detail]) => (
      <li>
        <Sign tone={tone} />
        <strong>{name}</strong>
        <span class={`word ${tone}`}>{word}</span>
        <bdi>{detail}</bdi>
      </li>
    ))}
  </ul>
)

const GateFindingView = ({ finding }: { finding: GateFinding }): VNode => (
  <li class={finding.settledBy === "person" ? "attention" : "bad"}>
    <p>
      <span class="tag">{finding.check}</span> <bdi>{finding.summary}</bdi>
    </p>
    {Words.placeOf(finding) && <code>{Words.placeOf(finding)}</code>}
    {finding.excerpt && <Excerpt text={finding.excerpt} name={`Excerpt for ${finding.check}`} isDiff />}
    {finding.advice && <p class="advice">{finding.advice}</p>}
  </li>
)

const GateView = ({ gate, waived }: { gate: GateResult | null; waived: boolean }): VNode => (
  <Witness name="Gate" badge={Words.gateBadge(gate, waived)} says={gate?.reason}>
    <Rows rows={(gate?.checks ?? []).map(({ name, status, detail }) => [name, Words.checkBadge(status), detail])} />
    <ul class="findings">
      {gate?.findings.map((finding) => (
        <GateFindingView finding={finding} />
      ))}
      {gate?.signals.map((signal) => (
        <li class="quiet">
          <span class="tag">for the judges</span> <bdi>{signal}</bdi>
        </li>
      ))}
    </ul>
  </Witness>
)

const Opinion = (props: { name: string; badge: Words.Badge; opinion: Review | SensorReading | null }): VNode => (
  <Witness name={props.name} badge={props.badge} says={props.opinion?.reason}>
    <ul class="findings">
      {props.opinion?.findings.map(({ severity, file, summary }) => (
        <li class={severity === "CRITICAL" || severity === "HIGH" ? "bad" : "quiet"}>
          <p>
            <span class="tag">{severity}</span> <bdi>{summary}</bdi>
          </p>
          {file && <code>{file}</code>}
        </li>
      ))}
    </ul>
  </Witness>
)

/** Follows the file for as long as the agent is at work. */
const LocalText = ({ part, bead, round }: { part: LocalPart; bead: string; round: Round }): VNode => {
  const now = useNow(FOLLOW_MS)
  const { value, problem } = useLoaded(
    () => loadLocalPart(part, bead, round.dispatch.id),
    round.outcome === null ? now : round.artifact?.commit,
  )
  if (!value) return <p class="advice">{problem ?? (value === undefined ? "Loading…" : "It is empty.")}</p>
  return <Excerpt text={value} name={PART_NAMES[part]} isDiff={part === "diff"} />
}

const LocalParts = ({ bead, round }: { bead: string; round: Round }): VNode => {
  const [shown, setShown] = useState<LocalPart | null>(null)
  return (
    <div class="local">
      <div class="row">
        {LOCAL_PARTS.map((part) => (
          <button type="button" aria-pressed={shown === part} onClick={() => setShown(shown === part ? null : part)}>
            {PART_NAMES[part]}
          </button>
        ))}
      </div>
      {shown && <LocalText key={shown} part={shown} bead={bead} round={round} />}
    </div>
  )
}

interface RoundProps {
  readonly bead: string
  readonly round: Round
  readonly index: number
  readonly isLatest: boolean
  readonly live: boolean
}

export const RoundView = ({ bead, round, index, isLatest, live }: RoundProps): VNode => {
  const { outcome, sensor, reviews, context } = round
  return (
    <details class="panel round" open={isLatest}>
      <summary>
        <h2>{roundHeading(round, index)}</h2>
        <span class="evidence">
          {Words.evidenceOf(round).map(({ name, tone, word }) => (
            <span>
              <Sign tone={tone} />
              {name}
              <span class="unseen">: {word}</span>
            </span>
          ))}
        </span>
      </summary>
      <Witness name="Agent" badge={Words.endingBadge(outcome)} says={outcome?.note}>
        {outcome && <p class="advice">{Words.costLine(outcome.usage)}</p>}
      </Witness>
      <GateView gate={round.gate} waived={round.waived} />
      <Opinion name="CTO" badge={Words.reviewBadge(reviews.cto)} opinion={reviews.cto} />
      <Opinion name="COO" badge={Words.reviewBadge(reviews.coo)} opinion={reviews.coo} />
      <Opinion name="Entire" badge={Words.sensorBadge(sensor)} opinion={sensor} />
      {context.length > 0 && (
        <div class="witness">
          <h3>Context</h3>
          <Rows rows={context.map((note) => [note.layer, Words.contextBadge(note), Words.contextDetail(note)])} />
        </div>
      )}
      {live && <LocalParts bead={bead} round={round} />}
    </details>
  )
}
