import { execFileSync } from "node:child_process"
import { randomInt } from "node:crypto"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { startElsewhere, withLayers } from "./checkouts.ts"
import { makeRepo, scratch } from "./repo.ts"

/** Runs a command in a new folder that it may write. Gives the result with its output as text, or the error. */
export const confined = (repo, config, script, { confinement = {}, cwd = scratch(), ...command } = {}) =>
  withLayers(
    repo,
    function* ({ sandbox }) {
      const argv = Array.isArray(script) ? script : ["sh", "-c", script]
      return yield* sandbox
        .run({ argv, cwd, env: {}, ...command }, { network: false, read: [], write: [cwd], ...confinement })
        .pipe(
          Effect.map((exited) => ({ ...exited, stdout: String(exited.stdout), stderr: String(exited.stderr) })),
          Effect.merge,
        )
    },
    config,
  )

/** Sleepers that are known by how long they sleep: one in the background, and one in a session of its own. */
const sleepers = () => {
  const seconds = `200.${randomInt(1e8, 1e9)}`
  const detach = `require("child_process").spawn("sleep", ["${seconds}"], { detached: true, stdio: "ignore" }).unref()`
  const running = () => execFileSync("ps", ["-axo", "command"], { encoding: "utf8" }).split("\n")
  return {
    start: `sleep ${seconds} & node -e '${detach}'; echo started`,
    count: () => running().filter((line) => line.trim() === `sleep ${seconds}`).length,
  }
}
const PATIENTLY = { timeout: 30_000, interval: 100 }

/** What holds for every kind of sandbox. */
export const sandboxContract = (config) => {
  const repo = makeRepo()

  test("exit codes, signals and output are the command's own", async () => {
    expect(await confined(repo, config, "echo out; echo 'bwrap: not really' >&2; exit 1")).toMatchObject({
      code: 1,
      stdout: "out\n",
      stderr: "bwrap: not really\n",
    })
    expect(await confined(repo, config, "no-such-program")).toMatchObject({ code: 127, stdout: "" })
    expect(await confined(repo, config, "kill -9 $$")).toMatchObject({ code: null, signal: "SIGKILL", timedOut: false })
    const chunks = []
    const onStdout = (chunk) => chunks.push(chunk)
    expect((await confined(repo, config, ["cat"], { stdin: "abcdef", keepBytes: 6, onStdout })).stdout).toBe("abcdef")
    expect(String(Buffer.concat(chunks))).toBe("abcdef")
  })

  test("a command can open its output by name", async () => {
    const script = "cat /dev/stdin || exit; echo one > /dev/stdout; echo two | tee /dev/stderr"
    for (const confinement of [{}, { unprivileged: true }]) {
      expect(await confined(repo, config, script, { confinement })).toMatchObject({
        code: 0,
        stdout: "one\ntwo\n",
        stderr: "two\n",
      })
    }
  })

  test("a missing program is unavailable, not a failed command", async () => {
    expect(await confined(repo, config, ["no-such-program"])).toMatchObject({
      _tag: "Unavailable",
      service: "no-such-program",
    })
  })

  test("a command gets its own variables, none of ours, and an empty home and TMPDIR", async () => {
    const ours = { ...repo, env: { ...repo.env, GITHUB_TOKEN: "ours", HTTPS_PROXY: "http://me:pw@127.0.0.1:1" } }
    const script =
      'echo "$GITHUB_TOKEN|$OWN|$HTTPS_PROXY"; ls "$HOME/.gitconfig" "$TMPDIR/left"; touch "$HOME/x" "$TMPDIR/left"'
    for (const _ of [1, 2]) {
      expect(await confined(ours, config, script, { env: { OWN: "own" } })).toMatchObject({
        code: 0,
        stdout: "|own|\n",
      })
    }
  })

  test("no process stays after the command exits or is cut off", async () => {
    const { start, count } = sleepers()
    await withLayers(
      repo,
      function* ({ sandbox }) {
        const run = (script, more = {}) =>
          sandbox.run(
            { argv: ["sh", "-c", script], cwd: "/", env: {}, ...more },
            { network: false, read: [], write: [] },
          )
        const gone = Effect.promise(() => expect.poll(count, PATIENTLY).toBe(0))
        expect(String((yield* run(start)).stdout)).toBe("started\n")
        yield* gone
        expect(yield* run(`${start}; wait`, { timeoutMs: 1500 })).toMatchObject({ timedOut: true, code: null })
        yield* gone
        yield* Effect.race(
          run(`${start}; wait`),
          Effect.promise(() => expect.poll(count, PATIENTLY).toBe(2)),
        )
        yield* gone
      },
      config,
    )
  })

  test.each(["SIGTERM", "SIGKILL"])("no process stays after we get %s", async (signal) => {
    const { start, count } = sleepers()
    const command = JSON.stringify({ argv: ["sh", "-c", `${start}; wait`], cwd: "/", env: {} })
    const us = startElsewhere(repo, `yield* sandbox.run(${command}, { network: false, read: [], write: [] })`, config)
    await expect.poll(count, PATIENTLY).toBe(2)
    us.child.kill(signal)
    await expect.poll(count, PATIENTLY).toBe(0)
  })
}
