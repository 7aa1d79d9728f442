import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type CommandRun, type TestResult, Toolchain } from "../../services/toolchain.ts"
import type { Workspace } from "../../services/workspaces.ts"

const finished = (command: string, tests: ReadonlyArray<TestResult> | null): CommandRun => ({
  command,
  code: tests?.some(({ status }) => status === "fail") === true ? 1 : 0,
  timedOut: false,
  tests,
  complete: true,
  output: "",
  ms: 0,
})

/** A toolchain that detects and runs nothing. Each line succeeds, and a test command reports what `testsIn` gives. */
export const scriptedToolchain = (
  testsIn: (workspace: Workspace) => ReadonlyArray<TestResult>,
): Layer.Layer<Toolchain> =>
  Layer.succeed(Toolchain, {
    plan: (base, settings) => {
      const { setup = [], build = [], format = [], checks = [], commands = [] } = settings
      const lines = { setup, build, format, checks, commands }
      const fingerprint = JSON.stringify(lines)
      return Effect.succeed({ ...lines, base, settings, environment: "host", shell: null, fingerprint })
    },
    prepare: (_, workspace) =>
      Effect.succeed({
        env: {},
        confinement: { read: workspace.readPaths, write: [workspace.path] },
        shell: (line) => Effect.succeed(finished(line, null)),
        test: (line) => Effect.sync(() => finished(line, testsIn(workspace))),
      }),
  })
