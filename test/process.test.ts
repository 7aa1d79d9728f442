import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { baseLayer } from "../src/layers/base.ts"
import { ProcessLive } from "../src/layers/process.ts"
import { Git } from "../src/services/git.ts"
import { Process } from "../src/services/process.ts"
import { CLI, makeRepo } from "./support/repo.ts"
import { sampleProject, SOLVES } from "./support/sample.ts"

const run = (argv, options = {}) =>
  Effect.flatMap(Process, (processes) =>
    processes.run({ argv, cwd: "/", env: { PATH: process.env.PATH }, ...options }),
  ).pipe(Effect.provide(ProcessLive), Effect.merge, Effect.runPromise)

test("a command that reads its input to the end does not hang", async () => {
  expect(String((await run(["cat"], { stdin: "hello" })).stdout)).toBe("hello")
  expect((await run(["cat"])).code).toBe(0)
})

test("a signal is not an exit code", async () => {
  expect(await run(["sh", "-c", "kill -9 $$"])).toMatchObject({ code: null, signal: "SIGKILL", timedOut: false })
})

test("a command that ignores SIGTERM still ends at its time limit", async () => {
  expect(await run(["sh", "-c", "trap '' TERM; sleep 300"], { timeoutMs: 500 })).toMatchObject({
    code: null,
    timedOut: true,
  })
})

test("only the end of a long output is kept", async () => {
  expect(String((await run(["seq", "100000"], { keepBytes: 7 })).stdout)).toBe("100000\n")
})

test("a missing program is named", async () => {
  expect((await run(["no-such-program"])).message).toMatch(/Could not start no-such-program/)
})

test("objects of any size are read side by side, and a missing one is null", async () => {
  const big = "x".repeat(300_000)
  const repo = makeRepo({ "a b.txt": "one\n", big, empty: "" })
  const names = ["HEAD:a b.txt", "HEAD:no such", "HEAD:big", "HEAD:empty", "HEAD:a b.txt"]
  const objects = await Effect.flatMap(Git, (git) =>
    Effect.forEach(names, git.object, { concurrency: "unbounded" }),
  ).pipe(Effect.provide(baseLayer({ cwd: repo.dir, env: repo.env })), Effect.runPromise)
  expect(objects.map((object) => object && String(object.content))).toEqual(["one\n", null, big, "", "one\n"])
})

test("a descriptor that we were started with does not reach an agent", () => {
  const repo = sampleProject({ agent: `bash -c 'echo escaped >&200'; ${SOLVES}` })
  const lock = join(repo.home, "lock")
  const script = 'exec 200> "$0"; "$@"'
  execFileSync("bash", ["-c", script, lock, process.execPath, CLI, "run"], {
    cwd: repo.dir,
    env: repo.env,
    stdio: "pipe",
  })
  expect(repo.git("branch", "--list", "school/*")).toContain("school/issue-1")
  expect(readFileSync(lock, "utf8")).toBe("")
})
