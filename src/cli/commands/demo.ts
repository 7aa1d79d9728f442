import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { cycleView } from "../../domain/route/cycle-view.ts"
import type { Route } from "../../domain/route/route.ts"
import { baseLayer } from "../../layers/base.ts"
import { configureDemo, demoEnv, demoProject } from "../../layers/demo-project.ts"
import { liveLayer } from "../../layers/live.ts"
import { ProcessLive } from "../../layers/process.ts"
import { SandboxLive } from "../../layers/sandbox/index.ts"
import { runCycle } from "../../pipeline/cycle.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { execute } from "../execute.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { progressLayer } from "../progress/index.ts"
import { plain } from "../render/plain.ts"
import { terminalOf } from "../render/terminal.ts"

interface DemoOptions extends OutputOptions {
  readonly keep?: string
}

const INTRODUCTION =
  "Three bugs in a small sample project. The agent and both judges are replays: no model runs. The gate, the tests, git and the records are real."

const storyOf = ({ opened, state, rounds, published }: Route): string => {
  const { bold, sign, wrap } = terminalOf()
  const caught = rounds.find(({ gate }) => gate?.project_gate === "fail")?.gate?.findings[0]?.summary
  const verdict =
    state !== "accepted"
      ? `Refused (${state}).`
      : `${rounds.length > 1 ? "Repaired, then accepted" : "Accepted"} as ${published?.branch}.`
  const heading = wrap(`${sign(state === "accepted" ? "good" : "bad")} `, bold(`${opened.issue}  ${opened.title}`))
  return [
    heading,
    ...(caught === undefined ? [] : [wrap("  ", `The gate found: ${plain(caught)}`)]),
    wrap("  ", verdict),
  ].join("\n")
}

export const demo = (options: DemoOptions): Promise<void> =>
  execute(
    options,
    Effect.gen(function* () {
      const env = demoEnv(process.env)
      const cwd = yield* demoProject(options.keep, env)
      const sandbox = Layer.provide(SandboxLive, baseLayer({ cwd, env }))
      const sandboxed = yield* Effect.isSuccess(
        Effect.provide(
          Effect.flatMap(Sandbox, ({ check }) => check),
          sandbox,
        ),
      )
      yield* configureDemo(cwd, sandboxed ? "required" : "off")
      process.stderr.write(`${terminalOf(process.stderr).wrap("", INTRODUCTION)}\n\n`)
      if (!sandboxed)
        yield* Effect.logWarning(
          "There is no sandbox here. The demo runs only its own code, so it goes on; `run` and `verify` would refuse.",
        )
      // A failed attempt is tried once more, in the next cycle.
      const cycles = yield* Effect.provide(Effect.all([runCycle(), runCycle()]), [
        liveLayer({ cwd, env }),
        progressLayer(options),
      ])
      const routes = new Map(cycles.flatMap((cycle) => cycle.routes).map((route) => [route.opened.issue, route]))
      const next =
        options.keep === undefined
          ? "To look around, run `school demo --keep sample`. For your own repository, run `school init` there."
          : `In ${options.keep}, try \`school explain 2\` and \`school board\`.`
      printResult(
        options,
        { replayed: true, sandboxed, ...cycleView(cycles) },
        () => `\n${[...[...routes.values()].map(storyOf), terminalOf().wrap("", next)].join("\n\n")}`,
      )
    }).pipe(Effect.scoped, Effect.provide(ProcessLive)),
  )
