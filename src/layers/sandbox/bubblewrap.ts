import { constants } from "node:os"
import * as Effect from "effect/Effect"
import which from "which"
import { redact } from "../../domain/redaction.ts"
import { oneLine } from "../../domain/text.ts"
import { Unavailable } from "../../services/errors.ts"
import { type Exited, Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import type { Run } from "../../services/sandbox.ts"
import { onDisk } from "../files.ts"
import { environmentFor } from "./environment.ts"
import { announced, launch } from "./launch.ts"
import { linkedMountPoint, mountArguments, ownPlacements, sharedPlacements } from "./mounts.ts"
import { plainPath } from "./paths.ts"
import { viewOf } from "./view.ts"

const OR_OFF = "To run without a sandbox, set `sandbox: off` in .school/config.yaml."

const missing = new Unavailable({
  service: "sandbox",
  problem: "The sandbox needs bubblewrap, and bwrap is not on PATH.",
  fix: `Install it: \`sudo apt-get install bubblewrap\` (or dnf, pacman or apk). ${OR_OFF}`,
})

const failure = (said: string): Unavailable =>
  new Unavailable({
    service: "sandbox",
    problem: `bubblewrap could not start a sandbox: ${oneLine(redact(said)).slice(-400)}.`,
    fix: /namespace|uid map|RTM_NEW|not permitted|slave/i.test(said)
      ? "It needs user namespaces. On Ubuntu 23.10 and later: `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`. " +
        `In Docker, start the container with \`--privileged\`. ${OR_OFF}`
      : "Mend the cause and run the command again.",
  })

/** bubblewrap passes a death by signal on as a shell does: 128 plus the signal's number. */
const withSignal = (exited: Exited): Exited => {
  const signal = Object.entries(constants.signals).find(([, number]) => number + 128 === exited.code)?.[0]
  return signal === undefined ? exited : { ...exited, code: null, signal }
}

// `Process` gives each command a session of its own, so there is no terminal to type into.
// bubblewrap's own first process is tied to our life only after the command has begun, so our shell is first instead.
const ISOLATION = ["--unshare-all", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL"]
const AS_NOBODY = ["--unshare-user", "--uid", "65534", "--gid", "65534"]

export const makeBubblewrap: Effect.Effect<Run, Unavailable, Process | Project> = Effect.gen(function* () {
  const processes = yield* Process
  const project = yield* Project
  const bwrap = which.sync("bwrap", { path: project.env["PATH"] ?? "/usr/bin", nothrow: true })
  if (bwrap === null) return yield* missing
  const view = yield* onDisk(() => viewOf(project))
  const shared = sharedPlacements(view)
  return (command, confinement) =>
    Effect.gen(function* () {
      const link = yield* onDisk(() => linkedMountPoint(confinement))
      if (link !== undefined) return yield* failure(`${link} is a symbolic link, so nothing can be mounted there`)
      const mounts = yield* onDisk(() => mountArguments([...shared, ...ownPlacements(confinement)]))
      const { network, checkout } = confinement
      const shown = (text: string): string =>
        checkout === undefined ? text : text.replaceAll(checkout, plainPath(checkout))
      const variables = Object.entries(
        environmentFor(project.env, command.env, { network, tmp: "/tmp", home: view.home }),
      ).map(([name, value = ""]) => [name, shown(value)] as const)
      // Arguments are public, so variables travel in the environment. The loader's would act on bubblewrap itself.
      const forLoader = ([name]: readonly [string, unknown]): boolean => /^(?:LD_|GCONV_PATH$)/.test(name)
      const argv = [
        [bwrap, ...ISOLATION],
        network ? ["--share-net"] : [],
        confinement.unprivileged === true && process.getuid?.() === 0 ? AS_NOBODY : [],
        variables.filter(forLoader).flatMap(([name, value]) => ["--setenv", name, value]),
        ["--dev", "/dev", "--proc", "/proc", ...mounts],
        ["--dir", shown(command.cwd), "--remount-ro", "/", "--chdir", shown(command.cwd)],
        ["--", ...announced(command.argv.map(shown))],
      ].flat()
      const env = Object.fromEntries(variables.filter((variable) => !forLoader(variable)))
      const program = command.argv[0] ?? ""
      return withSignal(yield* launch(processes, { command: { ...command, argv, env, cwd: "/" }, program, failure }))
    })
})
