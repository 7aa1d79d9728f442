import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { stringify } from "yaml"
import { type Config, CONFIG_PATH } from "../domain/config/schema.ts"
import { BadInput, type Unavailable } from "../services/errors.ts"
import { Process } from "../services/process.ts"
import type { Env } from "../services/project.ts"
import { entriesIn, onDisk, packageFile, writeWhole } from "./files.ts"
import { gitEnv, gitFailure } from "./git.ts"

const AUTHOR = { NAME: "school demo", EMAIL: "demo@example.com" }

/** The demo reads none of the user's git settings, and none of the variables that would start a crew or change the gate. */
export const demoEnv = (env: Env): Env => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^(?:CREW_|FM_|VERIFY_GATE_|GIT_)/.test(name))),
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries(AUTHOR).map(([key, value]) => [`GIT_${role}_${key}`, value]),
    ),
  ),
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
})

export const configureDemo = (root: string, sandbox: Config["sandbox"]): Effect.Effect<void, Unavailable> => {
  const folder = packageFile("assets/demo/replay")
  const command = [process.execPath, join(folder, "replay.mjs")]
  const config = {
    agents: [{ name: "replay", command }],
    judges: { cto: { command }, coo: { command } },
    repairs: 1,
    concurrency: 3,
    entire: { enabled: false },
    sandbox,
    sandbox_paths: { read: [folder] },
  }
  return onDisk(() => writeWhole(join(root, CONFIG_PATH), stringify(config)))
}

const folderFor = (keep: string | undefined): Effect.Effect<string, BadInput | Unavailable, Scope.Scope> =>
  keep === undefined
    ? Effect.acquireRelease(
        onDisk(() => mkdtempSync(join(tmpdir(), "school-demo-"))),
        (folder) => Effect.ignore(onDisk(() => rmSync(folder, { recursive: true, force: true }))),
      )
    : onDisk(() => entriesIn(keep).length).pipe(
        Effect.filterOrFail(
          (entries) => entries === 0,
          () => new BadInput({ problem: `${keep} is not empty.`, fix: "Give --keep a new folder." }),
        ),
        Effect.as(resolve(keep)),
      )

/** A repository with the sample project in one commit. It is removed with the scope, unless it is to be kept. */
export const demoProject = (
  keep: string | undefined,
  env: Env,
): Effect.Effect<string, BadInput | Unavailable, Process | Scope.Scope> =>
  Effect.gen(function* () {
    const root = yield* folderFor(keep)
    yield* onDisk(() => {
      mkdirSync(root, { recursive: true })
      cpSync(packageFile("assets/demo/project"), root, { recursive: true })
    })
    for (const args of [
      ["init", "-b", "main"],
      ["add", "."],
      ["commit", "-m", "Start the project"],
    ] as const) {
      const { code, stderr } = yield* (yield* Process).run({ argv: ["git", ...args], cwd: root, env: gitEnv(env) })
      if (code !== 0) return yield* gitFailure(args[0], stderr.toString())
    }
    return root
  })
