import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import type { Route } from "../../domain/route/route.ts"
import { envelopeOf } from "../../domain/route/view.ts"
import type { Card } from "../../domain/story/card.ts"
import { type Fact, runFacts, whyFacts } from "../../domain/story/facts.ts"
import { LANE_TONES, standingOf } from "../../domain/story/standing.ts"
import { nextSteps } from "../../domain/story/steps.ts"
import { timelineOf } from "../../domain/story/timeline.ts"
import type { Board } from "../model.ts"
import { Command, Excerpt, IssueId, OutLink, Sign, When } from "./parts.tsx"
import { linkTo, type Place } from "./place.ts"
import { RoundView } from "./round.tsx"
import { loadRoute, useLoaded } from "./source.ts"

const Facts = ({ title, facts }: { title: string; facts: ReadonlyArray<Fact> }): VNode => (
  <section class="panel">
    <h2>{title}</h2>
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd dir="auto">{value}</dd>
        </div>
      ))}
    </dl>
  </section>
)

const clock = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" })

const Timeline = ({ route }: { route: Route }): VNode => (
  <section class="panel">
    <h2>Timeline</h2>
    <ol class="timeline">
      {timelineOf(route).map(({ at, tone, title, detail }) => (
        <li>
          <Sign tone={tone} />
          <p>
            <strong>{title}</strong> <bdi>{detail}</bdi>
          </p>
          <time dateTime={at} title={at}>
            {clock.format(Date.parse(at))}
          </time>
        </li>
      ))}
    </ol>
  </section>
)

const NextUp = ({ route, card, remote }: { route: Route; card: Card; remote: string | null }): VNode => {
  const { lane, label, why } = standingOf(route, card.superseded)
  return (
    <section class={`panel next ${LANE_TONES[lane]}`}>
      <h2>
        <Sign tone={LANE_TONES[lane]} />
        {label}
      </h2>
      <p class="reason" dir="auto">
        {why}
      </p>
      <dl class="steps">
        {nextSteps(route, remote, card.superseded).map(({ purpose, command }) => (
          <div>
            <dt>{purpose}</dt>
            <dd>
              <Command text={command} />
            </dd>
          </div>
        ))}
      </dl>
    </section>
  )
}

const Story = ({ board, card, route }: { board: Board; card: Card; route: Route }): VNode => (
  <div class="story">
    <div>
      <NextUp route={route} card={card} remote={board.remote} />
      {route.rounds
        .map((round, index, { length }) => (
          <RoundView
            key={round.dispatch.id}
            bead={card.bead}
            round={round}
            index={index}
            isLatest={index === length - 1}
            live={board.live}
          />
        ))
        .reverse()}
      <Timeline route={route} />
    </div>
    <div>
      <Facts title="Why this route" facts={whyFacts(route)} />
      <Facts title="The run" facts={runFacts(route)} />
      <details class="panel">
        <summary>
          <h2>Envelope</h2>
        </summary>
        <Excerpt text={JSON.stringify(envelopeOf(route), null, 2)} name="The envelope as JSON" isDiff={false} />
      </details>
    </div>
  </div>
)

export const RoutePage = ({ board, card, place }: { board: Board; card: Card; place: Place }): VNode => {
  const { value: route, problem } = useLoaded(() => loadRoute(card), card)
  const heading = useRef<HTMLHeadingElement>(null)
  useLayoutEffect(() => {
    scrollTo(0, 0)
    heading.current?.focus()
  }, [])
  return (
    <article class="route">
      <a class="back" href={linkTo({ ...place, route: "" })}>
        <span aria-hidden="true">←</span> Board
      </a>
      <div class="title">
        <div>
          <h1 ref={heading} tabIndex={-1} dir="auto">
            {(route?.opened.title ?? card.title) || card.issue}
          </h1>
          <p class="meta">
            <IssueId id={card.issue} />
            <span>
              Updated <When at={card.updatedAt} />
            </span>
          </p>
        </div>
        <div class="row">
          <OutLink url={route?.opened.url ?? null}>Issue</OutLink>
          <OutLink url={route?.pullRequest?.url ?? null}>Pull request {route?.pullRequest?.number}</OutLink>
        </div>
      </div>
      {problem && <p role="alert">This route could not be loaded. {problem}</p>}
      {route && <Story board={board} card={card} route={route} />}
    </article>
  )
}
