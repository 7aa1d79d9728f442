import type { Deliverable } from "./dispatch.ts"
import type { Classification, Difficulty, Intent } from "./envelope.ts"
import type { Issue } from "./issue.ts"

/** Only the start of a long issue is read for its kind. */
const READ_CHARS = 4000

interface Finding<A> {
  readonly value: A
  readonly because: string
}

type Rules<A> = ReadonlyArray<readonly [A, RegExp]>

// A report-only route changes no code, so it is chosen by a label alone and never guessed from words.
const INTENT_LABELS: Rules<Intent> = [
  ["research", /^research$/],
  ["plan", /^plan$/],
  ["review", /^review$/],
  ["debug", /^(?:bug|bugfix|defect|regression|crash)$/],
  ["optimize", /^(?:performance|perf|optimi[sz]ation|optimi[sz]e)$/],
  ["compound", /^compound$/],
  ["work", /^(?:feature|enhancement|refactor|chore|task|docs|documentation|dependencies|tests?)$/],
]

const INTENT_WORDS: Rules<Intent> = [
  ["debug", /\b(?:crash(?:es|ed)?|throws|hangs|regression|bug)\b(?<!^(?:add|document) .*)/i],
  [
    "work",
    /^(?:add(?! ?\()|support|implement|document|rename|refactor|bump|upgrade|update)\s(?!(?:is|does|returns|throws|fails|crashes)\b)|\b(?:typos?|readme|docs|documentation|changelog)\b/i,
  ],
  [
    "debug",
    /\b(?:bug|fix(?:es)?|crash\w*|broken|breaks|regression|fails?|failing|wrong\w*|incorrect\w*|throws|hangs|leaks?|pollut\w+|vulnerab\w+|(?:does not|doesn't) work|instead of)\b/i,
  ],
  ["optimize", /\b(?:slow|faster|speed up|optimi[sz]e|performance)\b/i],
]

const BUG_REPORT: Rules<Intent> = [
  ["debug", /\b(?:steps to reproduce|actual (?:behaviou?r|result)|stack trace|traceback)\b/i],
]

const DOMAINS: Rules<string> = [
  ["security", /\b(?:security|vulnerab\w+|injection|xss|csrf|cve|prototype pollution)\b/i],
  ["docs", /\b(?:docs?|documentation|readme|typos?|changelog)\b/i],
  ["testing", /\b(?:tests?|testing|coverage|flaky)\b/i],
  ["build", /\b(?:ci|workflow|docker|packaging|dependenc\w+|bundler?)\b/i],
  ["frontend", /\b(?:frontend|ui|css|html|browser|layout|accessibility)\b/i],
  ["data", /\b(?:database|sql|migration|schema)\b/i],
  ["backend", /\b(?:backend|api|endpoint|server|http)\b/i],
]

const DIFFICULTY_LABELS: Rules<Difficulty> = [
  ["diploma", /^diploma$/],
  ["hard", /^hard$/],
  ["medium", /^medium$/],
  ["easy", /^(?:easy|good first issue)$/],
]

const WORKFLOWS: Record<Intent, string> = {
  work: "implement",
  debug: "reproduce-and-fix",
  optimize: "measure-and-optimize",
  compound: "record-learning",
  plan: "write-plan",
  review: "review-code",
  research: "investigate",
}

const OVERLAYS: Rules<string> = [
  ["security-review", /\b(?:security|vulnerab\w+|injection|xss|csrf|cve|pollution|credentials?|passwords?)\b/i],
  ["data-safety", /\b(?:migration|data loss|corrupt\w*)\b/i],
  ["compatibility", /\b(?:behavior-change|breaking|backwards? compat\w+|public api)\b/i],
  ["concurrency", /\b(?:race condition|deadlock|concurren\w+)\b/i],
]

/** `type: bug` and `kind/bug` mean `bug`. */
const byLabel = <A>(rules: Rules<A>, labels: ReadonlyArray<string>): Finding<A> | undefined => {
  const bare = labels.map((label) => label.replace(/^(?:type|kind|difficulty)\s?[:/]\s?/, ""))
  const [value, pattern] = rules.find(([, rule]) => bare.some((label) => rule.test(label))) ?? []
  return value === undefined ? undefined : { value, because: `label ${bare.find((label) => pattern?.test(label))}` }
}

const byWords = <A>(rules: Rules<A>, text: string, where: string): Finding<A> | undefined => {
  const [value, pattern] = rules.find(([, rule]) => rule.test(text)) ?? []
  return value === undefined
    ? undefined
    : { value, because: `"${pattern?.exec(text)?.[0].trim().toLowerCase().slice(0, 30)}" in the ${where}` }
}

const bySize = (body: string): Finding<Difficulty> => {
  const steps = body.slice(0, READ_CHARS).match(/^ {0,3}(?:[-*] \[ \]|\d{1,3}\.) /gm)?.length ?? 0
  const value = body.length > READ_CHARS || steps > 6 ? "hard" : body.length > 1000 || steps > 3 ? "medium" : "easy"
  return { value, because: "its size" }
}

/** The same issue always takes the same route. */
export const classify = ({
  title,
  body,
  labels,
  difficulty: stated,
}: Issue): { readonly classification: Classification; readonly deliverable: Deliverable } => {
  const heading = title.slice(0, READ_CHARS)
  const opening = body.slice(0, READ_CHARS)
  const intent = byLabel(INTENT_LABELS, labels) ??
    byWords(INTENT_WORDS, heading, "title") ??
    byWords(BUG_REPORT, opening, "text") ?? { value: "work" as const, because: "the default" }
  const domain = byWords(DOMAINS, labels.join(" "), "labels") ??
    byWords(DOMAINS, heading, "title") ?? { value: "code", because: "the default" }
  const difficulty =
    stated === undefined
      ? (byLabel(DIFFICULTY_LABELS, labels) ?? bySize(body))
      : { value: stated, because: "as stated" }
  const everything = [...labels, heading, opening].join(" ")
  return {
    deliverable:
      intent.value === "research" || intent.value === "plan" || intent.value === "review" ? "report" : "change",
    classification: {
      intent: intent.value,
      domain: domain.value,
      difficulty: difficulty.value,
      primary_workflow: WORKFLOWS[intent.value],
      overlays: OVERLAYS.filter(([, rule]) => rule.test(everything))
        .map(([name]) => name)
        .slice(0, 2),
      route_reason: [intent, domain, difficulty].map(({ value, because }) => `${value} (${because})`).join(", "),
    },
  }
}
