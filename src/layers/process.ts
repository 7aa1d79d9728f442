import { type ChildProcess, spawn } from "node:child_process"
import { closeSync } from "node:fs"
import type { Readable, Writable } from "node:stream"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describeCause, Unavailable } from "../services/errors.ts"
import { type Command, type Exited, Process } from "../services/process.ts"
import { coverInherited } from "./inherited.ts"
import { type Pipe, truePipe } from "./pipes.ts"

const KEEP_BYTES = 1 << 20
const TERM_GRACE_MS = 2000
// A child that left the process group may hold the pipes open for ever.
const PIPE_GRACE_MS = 1000

const cannotStart = (program: string, cause: unknown): Unavailable =>
  new Unavailable({
    service: program,
    problem: `Could not start ${program}: ${describeCause(cause)}.`,
    fix: `Check that ${program} is installed and on PATH.`,
  })

interface Started {
  readonly child: ChildProcess
  readonly stdin: Writable | null
  readonly stdout: Readable
  readonly stderr: Readable
}

/** `attach` runs in the same tick as the spawn, or a quick child could end before anyone listens. */
const start = <A>(
  { argv: [program = "", ...args], cwd, env, truePipes, stdin: given }: Command,
  attach: (started: Started) => A,
): Effect.Effect<A, Unavailable> =>
  Effect.async((resume) => {
    const pipes: Array<Pipe> = []
    try {
      if (truePipes === true && process.platform === "linux") while (pipes.length < 2) pipes.push(truePipe())
      const [out, err] = pipes
      const input = given === undefined ? "ignore" : "pipe"
      const stdio = [input, out?.writer ?? "pipe", err?.writer ?? "pipe", ...coverInherited()] as const
      const child = spawn(program, args, { cwd, env, detached: true, stdio: [...stdio] })
      child.once("error", (cause) => resume(cannotStart(program, cause)))
      const [stdin, stdout, stderr] = [child.stdin, out?.reader ?? child.stdout, err?.reader ?? child.stderr]
      if (child.pid === undefined || stdout === null || stderr === null) return
      // A child need not read its input.
      stdin?.on("error", () => {})
      child.once("exit", () => signalGroup(child, "SIGKILL"))
      resume(Effect.succeed(attach({ child, stdin, stdout, stderr })))
    } catch (cause) {
      resume(cannotStart(program, cause))
    } finally {
      for (const { writer } of pipes) closeSync(writer)
    }
  })

const signalGroup = ({ pid }: ChildProcess, signal: NodeJS.Signals): void => {
  try {
    if (pid !== undefined) process.kill(-pid, signal)
  } catch {
    // The group has already ended.
  }
}

const stop = (child: ChildProcess): Promise<void> =>
  new Promise((resolve) => {
    if (child.exitCode !== null || child.signalCode !== null) return resolve()
    const deadline = setTimeout(() => signalGroup(child, "SIGKILL"), TERM_GRACE_MS)
    child.once("exit", () => resolve(clearTimeout(deadline)))
    signalGroup(child, "SIGTERM")
  })

/** Keeps the last `limit` bytes of a stream. */
const tailOf = (stream: NodeJS.ReadableStream, limit: number, onChunk: Command["onStdout"]): (() => Buffer) => {
  const chunks: Array<Buffer> = []
  let size = 0
  stream.on("data", (chunk: Buffer) => {
    onChunk?.(chunk)
    chunks.push(chunk)
    size += chunk.length
    while (chunks[0] !== undefined && size - chunks[0].length >= limit) size -= chunks.shift()?.length ?? 0
  })
  return () => Buffer.concat(chunks).subarray(Math.max(0, size - limit))
}

const finish = async ({ child, stdin, stdout, stderr }: Started, command: Command): Promise<Exited> => {
  const began = performance.now()
  const printed = tailOf(stdout, command.keepBytes ?? KEEP_BYTES, command.onStdout)
  const said = tailOf(stderr, command.keepBytes ?? KEEP_BYTES, command.onStderr)
  let timedOut = false
  const expire = (): void => {
    timedOut = true
    void stop(child)
  }
  let timer = command.timeoutMs === undefined ? undefined : setTimeout(expire, command.timeoutMs)
  stdin?.end(command.stdin)
  const drained = [stdout, stderr].map((pipe) => new Promise((resolve) => pipe.once("close", resolve)))
  await new Promise((resolve) => child.once("exit", resolve))
  clearTimeout(timer)
  // One more turn of the event loop reads what is already in the pipes.
  timer = setTimeout(() => setImmediate(() => [stdout, stderr].forEach((pipe) => pipe.destroy())), PIPE_GRACE_MS)
  await Promise.all(drained)
  clearTimeout(timer)
  const { exitCode: code, signalCode: signal } = child
  return { code, signal, timedOut, stdout: printed(), stderr: said(), ms: Math.round(performance.now() - began) }
}

const end = (child: ChildProcess): Effect.Effect<void> =>
  child.exitCode === null ? Effect.promise(() => stop(child)) : Effect.void

export const ProcessLive: Layer.Layer<Process> = Layer.succeed(Process, {
  run: (command) =>
    Effect.acquireUseRelease(
      start(command, (started) => ({ child: started.child, exited: finish(started, command) })),
      ({ exited }) => Effect.promise(() => exited),
      ({ child }) => end(child),
    ),
  open: (command) =>
    Effect.acquireRelease(
      start({ ...command, stdin: "" }, ({ stdin, ...started }) => ({ ...started, stdin: stdin as Writable })),
      ({ child }) => end(child),
    ),
})
