import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Orca } from "../../services/crews.ts"
import { Git } from "../../services/git.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { Toolchain } from "../../services/toolchain.ts"
import { Tracker } from "../../services/tracker.ts"
import { findProgram } from "../agents/program.ts"
import { OrcaLive } from "../crews/orca.ts"
import { findFirstMate } from "../crews/programs.ts"
import { findReviewer, NOT_INSTALLED } from "../entire/program.ts"
import { entireTracking } from "../entire/tracking.ts"
import { type Check, check, off, trouble } from "./check.ts"

type Checks<R> = Effect.Effect<ReadonlyArray<Check>, never, R>

export const checkGit: Effect.Effect<Check, never, Git> = check(
  "git",
  "fail",
  Effect.gen(function* () {
    const said = yield* (yield* Git).run(["version"])
    const [version = said, major = 0, minor = 0] = /(\d+)\.(\d+)\S*/.exec(said) ?? []
    const recent = Number(major) > 2 || (Number(major) === 2 && Number(minor) >= 38)
    return recent ? version : yield* trouble(`git ${version} is too old.`, "Install git 2.38 or later.")
  }),
)

export const checkSandbox: Effect.Effect<Check, never, Sandbox> = Effect.gen(function* () {
  const found = yield* check("sandbox", "fail", (yield* Sandbox).check)
  if (found.detail !== "off") return found
  const detail = "It is off: agents and tests run with all your rights."
  return { ...found, status: "warn" as const, detail, fix: "Remove `sandbox: off` from .school/config.yaml." }
})

export const checkTracker: Checks<Git | Process | Project | Tracker> = Effect.gen(function* () {
  const { tracker: kind } = (yield* Project).config
  if (kind === "github") return yield* (yield* Effect.promise(() => import("../github/preflight.ts"))).checkGitHub
  const listing = (yield* Tracker).ready(() => false)
  return [yield* check("tracker", "fail", Effect.as(listing, kind))]
})

/** A gate that cannot run leaves every change unverified. That is a warning, and a failure when strict. */
export const checkGate = (strict: boolean): Checks<Project | Repository | Toolchain> =>
  Effect.gen(function* () {
    const [{ config }, repository, toolchain] = [yield* Project, yield* Repository, yield* Toolchain]
    const level = strict || config.verify.strict ? "fail" : "warn"
    const planned = yield* Effect.either(
      Effect.flatMap(repository.tip, ({ commit }) => toolchain.plan(commit, config.verify)),
    )
    if (Either.isLeft(planned)) {
      const { left } = planned
      if (left._tag !== "ShellUnavailable") return [yield* check("tests", "fail", left)]
      const fix = "Install Nix, and make `nix develop .#verifyShell` work on the default branch."
      return [yield* check("Nix", level, trouble(left.reason, fix))]
    }
    const { shell, commands } = planned.right
    const tests =
      commands.length > 0
        ? Effect.succeed(commands.join("; "))
        : trouble("No test command was found.", "Set `verify.commands` in .school/config.yaml.")
    return [
      yield* shell === null
        ? off("Nix", "no flake.nix has a verifyShell, so tests use this machine's tools")
        : check("Nix", level, Effect.succeed("verifyShell evaluates")),
      yield* check("tests", level, tests),
    ]
  })

/** Only warnings: the local agent takes over from a crew that cannot start. */
export const checkCrews: Checks<Git | Process | Project> = Effect.gen(function* () {
  const { config, env } = yield* Project
  if (!config.crew.enabled) return [yield* off("crews", "not enabled")]
  const orca = Effect.flatMap(Orca, ({ ready }) => ready).pipe(Effect.provide(OrcaLive))
  const firstMate = Effect.gen(function* () {
    if (findFirstMate(env) === undefined)
      return yield* trouble("fm-spawn.sh was not found.", "Set FM_HOME to FirstMate's checkout.")
    if (findProgram("node", env["PATH"]) === undefined) return yield* trouble("It needs node on PATH.", "Add it.")
    if ((yield* (yield* Git).exec(["remote", "get-url", "origin"])).code !== 0)
      return yield* trouble("It needs a remote named origin.", "Add one with `git remote add origin <url>`.")
    return "installed"
  })
  return [
    yield* check("Orca", "warn", Effect.as(orca, "ready; its agents run outside the sandbox, with all your rights")),
    yield* check("FirstMate", "warn", firstMate),
  ]
})

export const checkEntire: Effect.Effect<Check, never, Project> = Effect.gen(function* () {
  if (!(yield* Project).config.entire.enabled) return yield* off("Entire", "not enabled")
  const probe = Effect.gen(function* () {
    const tracking = yield* entireTracking
    if (tracking === "not_installed") return yield* Effect.fail(NOT_INSTALLED)
    return `reviews through ${(yield* findReviewer).name}; session tracking is ${tracking}`
  })
  return yield* check("Entire", "warn", probe)
})
