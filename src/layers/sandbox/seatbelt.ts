import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { quote } from "shell-quote"
import { redact } from "../../domain/redaction.ts"
import { oneLine } from "../../domain/text.ts"
import { describeCause, Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import type { Run } from "../../services/sandbox.ts"
import { onDisk } from "../files.ts"
import { announced, launch } from "./launch.ts"
import { trace } from "./paths.ts"
import { makeSupervise } from "./supervised.ts"
import { viewOf } from "./view.ts"

const ALSO_HIDDEN = ["/Volumes", "/private/tmp", "/private/var/root"]
const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/dtracehelper"]

const failure = (said: string): Unavailable =>
  new Unavailable({
    service: "sandbox",
    problem: `Seatbelt could not start a sandbox: ${oneLine(redact(said)).slice(-400)}.`,
    fix: "It cannot run inside another sandbox. To run without one, set `sandbox: off` in .school/config.yaml.",
  })

const real = (paths: ReadonlyArray<string>): Array<string> => paths.flatMap((path) => trace(path)?.real ?? [])

export const makeSeatbelt: Effect.Effect<Run, Unavailable, Process | Project | Scope.Scope> = Effect.gen(function* () {
  const processes = yield* Process
  const project = yield* Project
  const supervise = yield* makeSupervise
  const view = yield* onDisk(() => viewOf(project))
  // The package's `SandboxManager` holds one policy for the whole process; our commands each have their own.
  const { wrapCommandWithSandboxMacOS } = yield* Effect.promise(
    () => import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js"),
  )
  return (request, { network, read, write, mounts = [] }) =>
    supervise(request, network, (command, scratch) => {
      const mounted = (writable: boolean): ReadonlyArray<string> =>
        mounts.filter((mount) => mount.writable === writable).map(({ from }) => from)
      const writable = real([scratch, ...view.write, ...write, ...mounted(true)])
      const readable = [...writable, ...real([...view.read, ...read, ...mounted(false)])]
      const line = Effect.try({
        try: () =>
          wrapCommandWithSandboxMacOS({
            // The package sets a TMPDIR of its own, which all commands would share.
            command: `TMPDIR=${quote([command.env["TMPDIR"] ?? scratch])} exec ${quote([...announced(command.argv)])}`,
            binShell: "/bin/sh",
            needsNetworkRestriction: !network,
            allowLocalBinding: true,
            allowUnixSockets: writable,
            allowGitConfig: true,
            allowPty: true,
            // Go checks certificates through a system service.
            enableWeakerNetworkIsolation: network,
            readConfig: { denyOnly: [...view.hidden, ...ALSO_HIDDEN], allowWithinDeny: readable },
            writeConfig: { allowOnly: [...DEVICES, ...writable], denyWithinAllow: [] },
          }),
        catch: (cause) => failure(describeCause(cause)),
      })
      return Effect.flatMap(line, (wrapped) =>
        launch(processes, {
          command: { ...command, argv: ["/bin/sh", "-c", `exec ${wrapped}`] },
          program: command.argv[0] ?? "",
          failure,
        }),
      )
    })
})
