import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describeCause, Unavailable } from "../services/errors.ts"
import { type Command, type Exited, Process } from "../services/process.ts"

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

/** `attach` runs in the same tick as the spawn, or a quick child could end before anyone listens. */
const start = <A>(
  { argv: [program = "", ...args], cwd, env }: Command,
  attach: (child: ChildProcessWithoutNullStreams) => A,
): Effect.Effect<A, Unavailable> =>
  Effect.async((resume) => {
    try {
      const child = spawn(program, args, { cwd, env, detached: true })
      child.once("error", (cause) => resume(cannotStart(program, cause)))
      if (child.pid === undefined) return
      // A child need not read its input.
      child.stdin.on("error", () => {})
      child.once("exit", () => signalGroup(child, "SIGKILL"))
      resume(Effect.succeed(attach(child)))
    } catch (cause) {
      resume(cannotStart(program, cause))
    }
  })

const signalGroup = ({ pid }: ChildProcessWithoutNullStreams, signal: NodeJS.Signals): void => {
  try {
    if (pid !== undefined) process.kill(-pid, signal)
  } catch {
    // The group has already ended.
  }
}

const stop = (child: ChildProcessWithoutNullStreams): Promise<void> =>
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

const finish = (child: ChildProcessWithoutNullStreams, command: Command): Promise<Exited> =>
  new Promise((resolve) => {
    const began = performance.now()
    const stdout = tailOf(child.stdout, command.keepBytes ?? KEEP_BYTES, command.onStdout)
    const stderr = tailOf(child.stderr, command.keepBytes ?? KEEP_BYTES, command.onStderr)
    let timedOut = false
    const expire = (): void => {
      timedOut = true
      void stop(child)
    }
    let timer = command.timeoutMs === undefined ? undefined : setTimeout(expire, command.timeoutMs)
    child.once("exit", () => {
      clearTimeout(timer)
      // One more turn of the event loop reads what is already in the pipes.
      timer = setTimeout(
        () => setImmediate(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy())),
        PIPE_GRACE_MS,
      )
    })
    child.once("close", (code, signal) => {
      clearTimeout(timer)
      resolve({ code, signal, timedOut, stdout: stdout(), stderr: stderr(), ms: Math.round(performance.now() - began) })
    })
    child.stdin.end(command.stdin)
  })

const end = (child: ChildProcessWithoutNullStreams): Effect.Effect<void> =>
  child.exitCode === null ? Effect.promise(() => stop(child)) : Effect.void

export const ProcessLive: Layer.Layer<Process> = Layer.succeed(Process, {
  run: (command) =>
    Effect.acquireUseRelease(
      start(command, (child) => ({ child, exited: finish(child, command) })),
      ({ exited }) => Effect.promise(() => exited),
      ({ child }) => end(child),
    ),
  open: (command) =>
    Effect.acquireRelease(
      start(command, (child) => child),
      end,
    ),
})
