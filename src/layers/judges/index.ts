import { createHash } from "node:crypto"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as RcMap from "effect/RcMap"
import type * as Scope from "effect/Scope"
import { agentNamed, presetOf } from "../../domain/agents/presets.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import { runFile } from "../../domain/dispatch.ts"
import { type JudgeRole, NO_USAGE, type Review } from "../../domain/evidence.ts"
import { parseAnswer } from "../../domain/judging/answer.ts"
import { combined, inParts, MAX_PARTS, TOO_LARGE } from "../../domain/judging/parts.ts"
import { renderJudgePrompt } from "../../domain/judging/prompt.ts"
import { bounded, oneLine } from "../../domain/text.ts"
import { type AgentRun, Agents } from "../../services/agents.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { Judges, type Submission } from "../../services/judges.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { type ChangedFile, Repository } from "../../services/repository.ts"
import { type Workspace, Workspaces } from "../../services/workspaces.ts"
import { askEndpoint } from "./endpoint.ts"
import { layOutChanged, pieceOf } from "./exhibits.ts"
import { type Notes, notesOf } from "./notes.ts"

const MAX_REASON = 1000

type Needs = Agents | LocalStore | Project | Repository | Workspaces
type Checkouts = RcMap.RcMap<string, Workspace, Unavailable>

/** A judge that is ready to be asked. */
interface Seat {
  readonly changedFolder: string | null
  readonly ask: (prompt: string, logRef: string) => Effect.Effect<AgentRun, Unavailable>
}

const digest = (text: string): string => createHash("sha256").update(text).digest("hex")

const notRun = (reason: string): Review => ({ verdict: "not_run", score: 0, findings: [], reason, usage: NO_USAGE })

const reviewOf = (run: AgentRun, prompt: string, redact: (text: string) => string): Review => {
  const { usage, retry_at } = run
  const parsed = run.answerCut ? Either.left("a line of it is too long") : parseAnswer(run.answer, prompt, redact)
  const judged =
    run.ending === "done"
      ? Either.mapLeft(parsed, (why) => `The judge's answer cannot be used: ${why}.`)
      : Either.left(run.note)
  return Either.match(judged, {
    onLeft: (why) => ({ ...notRun(bounded(oneLine(redact(why)), MAX_REASON)), usage, ...(retry_at && { retry_at }) }),
    onRight: (judgement) => ({ ...judgement, reason: "", usage }),
  })
}

/** A judge's command is run as a custom agent that can only read. */
const agentFor = (role: JudgeRole): Effect.Effect<AgentConfig, BadInput | Unavailable, Agents | Project> =>
  Effect.gen(function* () {
    const { config } = yield* Project
    const { agent: name, command, model, env, timeout } = config.judges[role]
    if (command !== undefined) return { name: `The ${role.toUpperCase()}'s command`, command, args: [], env, timeout }
    const agent = name === undefined ? (yield* (yield* Agents).approved)[0] : agentNamed(name, config.agents)
    return { ...agent, model: model ?? agent.model, env: [...agent.env, ...env], timeout }
  })

/** A judge works in a checkout of the base, so no setting, hook or script that it loads comes from the change. */
const seatFor = (
  role: JudgeRole,
  { dispatchId, issue, base, commit }: Submission,
  changes: ReadonlyArray<ChangedFile>,
  checkouts: Checkouts,
  { spending }: Notes,
): Effect.Effect<Seat, BadInput | Unavailable, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const { config, env, redact } = yield* Project
    const judge = config.judges[role]
    const store = yield* LocalStore
    if (judge.base_url !== undefined) {
      const ask: Seat["ask"] = (prompt, logRef) =>
        Effect.tap(askEndpoint(judge, env, prompt), ({ answer, note }) => store.write(logRef, redact(answer || note)))
      return { changedFolder: null, ask }
    }
    const agents = yield* Agents
    const agent = yield* agentFor(role)
    const checkout = yield* RcMap.get(checkouts, base)
    const changedFolder = presetOf(agent) === null ? null : yield* layOutChanged(commit ?? base, changes)
    const promptRef = runFile(dispatchId, `${role}-prompt.md`)
    const promptFile = store.path(promptRef)
    const ask: Seat["ask"] = (prompt, logRef) =>
      Effect.zipRight(
        store.write(promptRef, prompt),
        agents.run({
          agent,
          prompt,
          promptFile,
          onSpent: spending,
          logRef,
          cwd: checkout.path,
          folders: changedFolder === null ? [] : [changedFolder],
          access: "read",
          env: { SCHOOL_JUDGE: role, SCHOOL_ISSUE: issue.id },
          confinement: { read: [...checkout.readPaths, promptFile], write: [] },
        }),
      )
    return { changedFolder, ask }
  })

const review = (
  role: JudgeRole,
  submission: Submission,
  checkouts: Checkouts,
): Effect.Effect<Review, Unavailable, Needs> =>
  Effect.gen(function* () {
    const { dispatchId, deliverable, base, commit, report } = submission
    const { redact } = yield* Project
    const changes = deliverable === "change" && commit !== null ? yield* (yield* Repository).changes(base, commit) : []
    const parts = inParts(
      deliverable === "change" ? changes.map(pieceOf) : [{ name: "the report", text: report ?? "" }],
    )
    if (parts.length > MAX_PARTS || changes.some(({ tooLarge }) => tooLarge)) return TOO_LARGE
    const notes = yield* notesOf(dispatchId, role)
    const { changedFolder, ask } = yield* seatFor(role, submission, changes, checkouts, notes)
    const files = changes.map(({ path }) => path)
    const reviews: Array<Review> = []
    for (const [index, text] of parts.entries()) {
      const exhibit = { text, part: index + 1, parts: parts.length, files, changedFolder }
      const prompt = renderJudgePrompt(role, submission, exhibit)
      const logRef = runFile(dispatchId, index === 0 ? `${role}.log` : `${role}-${index + 1}.log`)
      // The folder has a new name each time.
      const key = parts.length > 1 ? digest(prompt.replace(changedFolder ?? "", "")) : null
      const asking = ask(prompt, logRef).pipe(
        Effect.map((run) => reviewOf(run, prompt, run.redact ?? redact)),
        Effect.tap((given) => notes.answered(given, key)),
      )
      const answer = notes.answerTo(key ?? "") ?? (yield* asking)
      reviews.push(answer)
      if (answer.verdict === "not_run") break
    }
    return Arr.isNonEmptyArray(reviews) ? combined(reviews, notes.bill()) : notRun("There was nothing to review.")
  }).pipe(
    Effect.catchTag("BadInput", ({ message }) => Effect.succeed(notRun(message))),
    Effect.scoped,
  )

export const JudgesLive: Layer.Layer<Judges, never, Needs> = Layer.scoped(
  Judges,
  Effect.gen(function* () {
    const workspaces = yield* Workspaces
    // Judges only read, so all those of one base share its checkout.
    const checkouts = yield* RcMap.make({
      lookup: (commit: string) => workspaces.acquire({ commit, purpose: "clean" }),
      // Only a sandbox makes sure that they leave it as they found it.
      idleTimeToLive: (yield* Project).config.sandbox === "off" ? 0 : "5 seconds",
    })
    const needs = yield* Effect.context<Needs>()
    return { review: (role, submission) => Effect.provide(review(role, submission, checkouts), needs) }
  }),
)
