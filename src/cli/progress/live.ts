import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { createLogUpdate } from "log-update"
import type { Route } from "../../domain/route/route.ts"
import { LANE_TONES, standingOf } from "../../domain/story/standing.ts"
import { type Moment, momentLine, newsOf } from "../../domain/story/timeline.ts"
import { crewLine, duration, type Tone } from "../../domain/story/words.ts"
import { Progress, type ProgressEvent } from "../../services/progress.ts"
import { plain } from "../render/plain.ts"
import { fit, terminalOf } from "../render/terminal.ts"

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
const FRAME_MS = 125
const LONGEST_ID = 18
const LABEL_COLUMNS = 15
const TIME_COLUMNS = 7

/** What stays in the scrollback. The rows at the bottom tell the rest while it happens. */
const stays = ({ type, tone }: Moment): boolean =>
  tone !== "quiet" && type !== "Dispatched" && type !== "Accepted" && type !== "Blocked"

interface LiveView {
  readonly show: (event: ProgressEvent) => void
  /** Prints above the moving rows. */
  readonly print: (text: string) => void
  readonly close: () => void
}

const liveView = (stream: NodeJS.WriteStream): LiveView => {
  const update = createLogUpdate(stream, { showCursor: true })
  const active = new Map<string, { readonly route: Route; readonly since: number }>()
  let queued = new Set<string>()
  let idColumns = 1

  const draw = (): void => {
    if (active.size === 0) return update.clear()
    const { width, paint, bold } = terminalOf(stream)
    const now = Date.now()
    const spinner = paint("active", SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length))
    const rows = [...active.values()].map(({ route, since }) =>
      [
        spinner,
        `${bold(fit(plain(route.opened.issue), idColumns))} `,
        fit(standingOf(route).label, LABEL_COLUMNS),
        paint("quiet", fit(plain(route.opened.title), width - idColumns - LABEL_COLUMNS - TIME_COLUMNS - 7)),
        now - since < 1000 ? "" : duration(now - since),
      ].join(" "),
    )
    update([...rows, ...(queued.size === 0 ? [] : [paint("quiet", `  ${queued.size} more to start`)])].join("\n"))
  }
  const print = (text: string): void => {
    update.persist(text)
    draw()
  }
  const say = (route: Route, tone: Tone, text: string, findings: ReadonlyArray<string> = []): void => {
    const { wrap, sign, bold } = terminalOf(stream)
    const lead = `${sign(tone)} ${bold(fit(plain(route.opened.issue), idColumns))}  `
    const items = findings.map((finding) => wrap(`${" ".repeat(idColumns + 4)}- `, plain(finding)))
    print([wrap(lead, plain(text)), ...items].join("\n"))
  }
  const show = (event: ProgressEvent): void => {
    if (event.type === "CycleStarted") {
      queued = new Set(event.issues)
      idColumns = event.issues.reduce((widest, id) => Math.min(Math.max(widest, id.length), LONGEST_ID), 1)
      return
    }
    if (event.type === "CycleEnded") {
      active.clear()
      return draw()
    }
    const { route } = event
    const { issue } = route.opened
    queued.delete(issue)
    idColumns = Math.min(Math.max(idColumns, issue.length), LONGEST_ID)
    if (event.type === "RouteRested") {
      active.delete(issue)
      const { lane, label } = standingOf(route)
      if (route.crew !== null) say(route, "quiet", crewLine(route.crew))
      return say(route, LANE_TONES[lane], label)
    }
    active.set(issue, { route, since: active.get(issue)?.since ?? Date.now() })
    for (const moment of newsOf(route, event.newEvents).filter(stays))
      say(route, moment.tone, momentLine(moment), moment.findings)
    draw()
  }
  const timer = setInterval(() => active.size > 0 && draw(), FRAME_MS).unref()
  const close = (): void => {
    clearInterval(timer)
    update.clear()
  }
  return { show, print, close }
}

/** A row for each route at work, under a log of what has happened. Warnings join that log, so they tear no row. */
export const liveProgress = (stream: NodeJS.WriteStream): Layer.Layer<Progress> =>
  Layer.scoped(
    Progress,
    Effect.gen(function* () {
      const view = yield* Effect.acquireRelease(
        Effect.sync(() => liveView(stream)),
        ({ close }) => Effect.sync(close),
      )
      const logger = Logger.make(({ logLevel, message }) => {
        const { wrap, paint } = terminalOf(stream)
        view.print(
          wrap(logLevel.label === "WARN" ? paint("attention", "warning: ") : "", plain([message].flat().join(" "))),
        )
      })
      yield* Effect.locallyScoped(FiberRef.currentLoggers, HashSet.make(logger, Logger.tracerLogger))
      return { emit: (event) => Effect.sync(() => view.show(event)) }
    }),
  )
