import * as Effect from "effect/Effect"
import { CONFIG_PATH, ISSUES_PATH, PRESETS } from "../../domain/config/schema.ts"
import type { Tone } from "../../domain/story/words.ts"
import { enableEntireTracking, entireTracking } from "../../layers/entire/tracking.ts"
import { type WrittenWorkflow, writeWorkflow } from "../../layers/github/workflow.ts"
import { type Initialised, initialise, type Wishes } from "../../layers/initialise.ts"
import { liveLayer } from "../../layers/live.ts"
import { type Baseline, runBaseline } from "../../pipeline/gate/baseline.ts"
import type { Runs } from "../../pipeline/gate/runner.ts"
import type { BadInput } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { execute } from "../execute.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { renderFindings } from "../render/gate.ts"
import { plain } from "../render/plain.ts"
import { terminalOf } from "../render/terminal.ts"

export interface InitOptions extends OutputOptions, Wishes {
  readonly baseline: boolean
  readonly selfHosted?: boolean
  readonly entire?: boolean
}

const BASELINE_TONES: Record<Baseline["state"], Tone> = {
  green: "good",
  red: "attention",
  unreadable: "unchecked",
  unrunnable: "bad",
}

const FIRST_ISSUE: Record<Initialised["tracker"], (label: string) => string> = {
  local: () => `Write an issue in ${ISSUES_PATH}/1.md, then run \`school run\`.`,
  github: (label) => `Commit and push these files, then put the label ${label} on an issue.`,
  beads: () => "Create an issue with `bd create`, then run `school run`.",
}

/** The config is written either way, so trouble here is a finding and not an error. */
const baselineOfTip: Effect.Effect<Baseline, BadInput, Runs | Repository | Sandbox> = Effect.gen(function* () {
  yield* (yield* Sandbox).check
  yield* Effect.logInfo("Running the baseline: the project's own checks and tests, in the sandbox.")
  return yield* runBaseline((yield* (yield* Repository).tip).commit, (yield* Project).config.verify)
}).pipe(
  Effect.catchTag("Unavailable", ({ message }) =>
    Effect.succeed({ state: "unrunnable" as const, summary: message, passed: 0, failures: [] }),
  ),
)

interface Account extends Initialised {
  readonly workflow: WrittenWorkflow | null
  readonly entire: Effect.Effect.Success<typeof entireTracking>
  readonly baseline: Baseline | null
}

const render = ({ kept, tracker, agents, verify, workflow, entire, baseline }: Account, label: string): string => {
  const { wrap, sign, bold } = terminalOf()
  const row = (tone: Tone, name: string, text: string): string => wrap(`${sign(tone)} ${name.padEnd(9)} `, plain(text))
  const file = (path: string, theirs: boolean): string => `${theirs ? "kept your" : "wrote"} ${path}`
  const rows = [
    row("good", "config", file(CONFIG_PATH, kept)),
    row("good", "tracker", tracker),
    agents[0] === undefined
      ? row("bad", "agent", `none found: install one of ${PRESETS.join(", ")}, or give a command under agents`)
      : row("good", "agent", agents[0]),
    ...Object.entries(verify).flatMap(([kind, lines]) => lines.map((line) => row("good", kind, line))),
    ...(workflow === null ? [] : [row("good", "workflow", file(workflow.path, workflow.kept))]),
    ...(workflow?.secrets ?? []).map(({ name, purpose }) => row("attention", "secret", `${name}: ${purpose}`)),
    ...(workflow?.notes ?? []).map((note) => row("quiet", "note", note)),
    ...(entire === "on" ? [row("good", "entire", "it tracks sessions here")] : []),
    ...(entire === "off"
      ? [row("quiet", "entire", "installed; `school init --entire` adds its hooks to this checkout")]
      : []),
    ...(baseline === null ? [] : [row(BASELINE_TONES[baseline.state], "baseline", baseline.summary)]),
  ]
  const failures = baseline === null || baseline.failures.length === 0 ? [] : [renderFindings(baseline.failures)]
  return [rows.join("\n"), ...failures, wrap("", `${bold("Next:")} ${FIRST_ISSUE[tracker](plain(label))}`)].join("\n\n")
}

export const init = (options: InitOptions): Promise<void> =>
  execute(
    options,
    Effect.gen(function* () {
      const initialised = yield* Effect.provide(initialise(options), liveLayer())
      // From here on, the config is the one just written.
      yield* Effect.gen(function* () {
        const { root, config } = yield* Project
        const presets = config.agents.flatMap(
          ({ name, preset, command }) => preset ?? (command === undefined ? name : []),
        )
        const agents = config.agents.length === 0 ? initialised.agents.slice(0, 1) : presets
        const workflow = options.github
          ? yield* writeWorkflow({ root, config, agents, runner: options.selfHosted ? "self-hosted" : "hosted" })
          : null
        if (options.entire) yield* enableEntireTracking
        const account = {
          ...initialised,
          workflow,
          entire: yield* entireTracking,
          baseline: options.baseline ? yield* baselineOfTip : null,
        }
        printResult(options, { config: CONFIG_PATH, ...account }, () => render(account, config.github.label))
      }).pipe(Effect.provide(liveLayer()))
    }),
  )
