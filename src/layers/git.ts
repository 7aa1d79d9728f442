import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { redact } from "../domain/redaction.ts"
import { oneLine } from "../domain/text.ts"
import { Unavailable } from "../services/errors.ts"
import { Git, type GitObject, type GitOptions } from "../services/git.ts"
import { type Exited, Process } from "../services/process.ts"
import { type Env, Project } from "../services/project.ts"
import { objectReader } from "./git-objects.ts"

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "commit.gpgSign=false",
]
const GIT = ["git", ...SETTINGS.flatMap((setting) => ["-c", setting])]

/** A git hook that calls us passes these on, and they would aim every command at the user's own index. */
const LOCATIONS = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)$/

export const gitEnv = (env: Env): Env => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATIONS.test(name))),
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  LC_ALL: "C",
})

export const gitFailure = (command: string, said: string): Unavailable =>
  new Unavailable({
    service: "git",
    problem: `git ${command} failed: ${oneLine(redact(said)).slice(-600)}`,
    fix: "Mend the cause and run the command again.",
  })

/** A route asks again and again for its commits and their trees, which never change. */
const SETTLED = { name: /^[0-9a-f]{40,64}\^\{\w+\}$/, bytes: 16_384, most: 256 }

export const GitLive: Layer.Layer<Git, never, Process | Project> = Layer.scoped(
  Git,
  Effect.gen(function* () {
    const processes = yield* Process
    const project = yield* Project
    const scope = yield* Effect.scope
    const env = gitEnv(project.env)
    const exec = (args: ReadonlyArray<string>, options: GitOptions = {}): Effect.Effect<Exited, Unavailable> =>
      processes.run({
        ...options,
        argv: [...GIT, ...args],
        cwd: options.cwd ?? project.root,
        env: { ...env, ...options.env },
        keepBytes: Infinity,
      })
    const died = gitFailure("cat-file", "it ended early")
    const reader = yield* processes.open({ argv: [...GIT, "cat-file", "--batch"], cwd: project.root, env }).pipe(
      Effect.map((child) => objectReader(child, died)),
      Scope.extend(scope),
      Effect.cached,
      Effect.map(Effect.uninterruptible),
    )
    const objects: Git["Type"]["objects"] = (names) =>
      names.length === 0 ? Effect.succeed([]) : Effect.flatMap(reader, (ask) => ask(names))
    const settled = new Map<string, GitObject>()
    const read = (name: string): Effect.Effect<GitObject | null, Unavailable> =>
      Effect.map(objects([name]), ([found = null]) => {
        if (found === null || found.content.length > SETTLED.bytes || !SETTLED.name.test(name)) return found
        if (settled.size >= SETTLED.most) settled.clear()
        settled.set(name, { ...found, content: Buffer.from(found.content) })
        return found
      })
    return {
      exec,
      objects,
      run: (args, options) =>
        Effect.flatMap(exec(args, options), ({ code, stdout, stderr, timedOut }) =>
          code === 0
            ? Effect.succeed(stdout.toString().replace(/\n$/, ""))
            : gitFailure(
                args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith("-")) ?? "",
                timedOut ? "it timed out" : stderr.toString(),
              ),
        ),
      object: (name) =>
        Effect.suspend(() => (settled.has(name) ? Effect.succeed(settled.get(name) ?? null) : read(name))),
    }
  }),
)
