import { randomBytes } from "node:crypto"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import { type Command, type Exited, Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { onDisk, packageFile } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import { environmentFor } from "./environment.ts"

/** Gives `start` the command with a minimal environment and a scratch HOME and TMPDIR, and ends what it leaves running. */
export type Supervise = (
  command: Command,
  network: boolean,
  start: (command: Command, scratch: string) => Effect.Effect<Exited, Unavailable>,
) => Effect.Effect<Exited, Unavailable>

/** Its input closes when we die, however we die. */
const WATCHDOG = 'read _; sh "$1" "$2"; chmod -R u+rwx "$3"; rm -rf "$3"'

const carries = (pid: string, mark: string): boolean => {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(mark)
  } catch {
    return false
  }
}

/** Call it before a command, and its result after. On Linux this saves a search for strays where there are none. */
const watchForStrays = (mark: string): (() => boolean) => {
  if (process.platform !== "linux") return () => true
  const earlier = new Set(readdirSync("/proc"))
  return () => readdirSync("/proc").some((pid) => !earlier.has(pid) && carries(pid, mark))
}

/** Without a process namespace, a command's descendants are known by a mark in the environment that they inherit. */
export const makeSupervise: Effect.Effect<Supervise, Unavailable, Process | Project | Scope.Scope> = Effect.gen(
  function* () {
    const processes = yield* Process
    const project = yield* Project
    const script = packageFile("assets", "reap.sh")
    const owner = randomBytes(8).toString("hex")
    const bare = { cwd: "/", env: { PATH: `/usr/bin:/bin:${project.env["PATH"] ?? ""}` } }
    const scratch = yield* Effect.acquireRelease(
      onDisk(() => realpathSync(mkdtempSync(join(tmpdir(), "school-")))),
      (folder) => Effect.ignore(onDisk(() => removeTree(folder))),
    )
    yield* processes.open({ ...bare, argv: ["/bin/sh", "-c", WATCHDOG, "sh", script, `SCHOOL_STEP=${owner}`, scratch] })
    let steps = 0
    return (command, network, start) =>
      Effect.suspend(() => {
        const own = join(scratch, String(++steps))
        const [tmp, home] = [join(own, "tmp"), join(own, "home")]
        const step = `${owner}-${steps}-`
        const env = { ...environmentFor(project.env, command.env, { network, tmp, home }), SCHOOL_STEP: step }
        const reap = processes.run({ ...bare, argv: ["/bin/sh", script, `SCHOOL_STEP=${step}`] })
        return Effect.acquireUseRelease(
          onDisk(() => {
            for (const folder of [tmp, home]) mkdirSync(folder, { recursive: true })
            return watchForStrays(step)
          }),
          () => start({ ...command, env }, own),
          (hasStrays) =>
            Effect.ignore(
              Effect.zipRight(
                Effect.when(reap, hasStrays),
                onDisk(() => removeTree(own)),
              ),
            ),
        )
      })
  },
)
