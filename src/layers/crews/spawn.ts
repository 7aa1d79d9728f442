import { createHash } from "node:crypto"
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { agentNamed, presetOf } from "../../domain/agents/presets.ts"
import { quoted } from "../../domain/toolchain/shell.ts"
import { renderBrief } from "../../domain/brief.ts"
import { type Berth, type Crew, worktreeNameOf } from "../../domain/crews/crew.ts"
import { LAUNCHER, launcherScript } from "../../domain/crews/launcher.ts"
import { type Order, runFile, type RuntimeIds } from "../../domain/dispatch.ts"
import { fenced } from "../../domain/fence.ts"
import { CrewUnavailableError, FirstMate, Orca } from "../../services/crews.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import type { Repository } from "../../services/repository.ts"
import { Toolchain, type VerifyPlan } from "../../services/toolchain.ts"
import { heldByCli } from "../agents/home.ts"
import { locateAgent, missingProgram } from "../agents/program.ts"
import { agentVariables, exchangeOf } from "../dispatchers/exchange.ts"
import { onDisk, writeWhole } from "../files.ts"
import type { Sidecar } from "./sidecars.ts"
import { submodulesAt } from "./submodules.ts"

type Spawning<A, R> = Effect.Effect<A, CrewUnavailableError | Unavailable, R>

const opaque = (id: string): string => createHash("sha256").update(id).digest("hex").slice(0, 16)

/** Null where the project's Nix shell is broken, which does not stop an agent. */
export const planAt = (base: string): Effect.Effect<VerifyPlan | null, Unavailable, Project | Toolchain> =>
  Effect.gen(function* () {
    return yield* (yield* Toolchain).plan(base, (yield* Project).config.verify)
  }).pipe(Effect.catchTag("ShellUnavailable", () => Effect.succeed(null)))

/** The crew that an order asks for, before anything of it exists. */
export const crewFor = ({ dispatch, issue, deliverable, commitMessage }: Order): Spawning<Crew, FirstMate | Project> =>
  Effect.gen(function* () {
    // Not in the cache, which may be wiped at any time: this folder is how we know that the crew began, and ended.
    const folder = join((yield* Project).storeDir, "launchers", dispatch.id)
    const files =
      dispatch.crew_id === null ? yield* exchangeOf({ dispatch }) : yield* (yield* FirstMate).filesOf(dispatch.crew_id)
    const startedAt = yield* Clock.currentTimeMillis
    const asked = { dispatch, issue: issue.id, deliverable, commitMessage }
    return { ...asked, startedAt, folder, files, worktree: null, captured: false }
  })

const briefFor = (
  order: Order,
  { files }: Crew,
  plan: VerifyPlan | null,
  submodules: ReadonlyArray<string>,
): string => {
  const brief = renderBrief(order, {
    ...files,
    submodules,
    commands: plan ? [...plan.build, ...plan.checks, ...plan.commands] : [],
  })
  const setup = [...(submodules.length > 0 ? ["git submodule update --init --recursive"] : []), ...(plan?.setup ?? [])]
  if (setup.length === 0) return brief
  return `${brief}\n# Setup\n\nThis worktree is new, so no dependency is installed yet. The project installs them with:\n${fenced("commands", setup.join("\n"))}\n`
}

/** Gives the shell line that runs the launcher. The capability bundle travels in the agent's arguments. */
const writeLauncher = (order: Order, { folder, files }: Crew, brief: string): Spawning<string, Project> =>
  Effect.gen(function* () {
    const project = yield* Project
    const agent = agentNamed(order.dispatch.agent, project.config.agents)
    const preset = presetOf(agent)
    const located = yield* onDisk(() => locateAgent(agent, folder, project))
    if (typeof located === "string") return yield* new CrewUnavailableError(missingProgram(agent, located))
    const script = join(folder, LAUNCHER.script)
    yield* onDisk(() => {
      const args = preset?.args({
        agent,
        access: "write",
        capability: heldByCli(order.capability, agent, preset, project.env),
        confined: false,
        folders: [...new Set([files.folder, dirname(files.statusPath)])],
        prompt: brief,
        promptFile: files.briefPath,
        resultFile: join(folder, LAUNCHER.result),
      })
      mkdirSync(join(folder, LAUNCHER.output), { recursive: true, mode: 0o700 })
      writeFileSync(
        script,
        launcherScript({
          folder,
          argv: [...located.argv, ...(args ?? [])],
          variables: { ...preset?.defaults, ...agentVariables(order, files) },
          briefPath: files.briefPath,
          start: order.dispatch.start,
          root: project.root,
        }),
      )
    })
    return `sh ${quoted(script)}`
  })

const spawnDirect = (sidecar: Sidecar, brief: string, line: string): Spawning<Berth, Orca> =>
  Effect.gen(function* () {
    const orca = yield* Orca
    const { dispatch, files } = sidecar.crew()
    yield* onDisk(() => writeWhole(files.briefPath, brief))
    const worktree = yield* orca.create(worktreeNameOf(dispatch))
    yield* sidecar.save({ worktree })
    return { worktree, terminal: yield* orca.start(worktree, `${line} ${quoted(worktree.path)}`) }
  })

/** Briefs the agent and has it started in an Orca worktree: by FirstMate if the dispatch has a crew id, else directly. */
export const spawnCrew = (
  order: Order,
  sidecar: Sidecar,
): Spawning<RuntimeIds, FirstMate | LocalStore | Orca | Project | Repository | Toolchain> =>
  Effect.gen(function* () {
    const { id, base, start, crew_id } = order.dispatch
    const submodules = (yield* submodulesAt(start)).map(({ path }) => path)
    const brief = briefFor(order, sidecar.crew(), yield* planAt(base), submodules)
    yield* (yield* LocalStore).write(runFile(id, "brief.md"), brief)
    const line = yield* writeLauncher(order, sidecar.crew(), brief)
    const { worktree, terminal } =
      crew_id === null
        ? yield* spawnDirect(sidecar, brief, line)
        : yield* (yield* FirstMate).spawn({ id: crew_id, deliverable: order.deliverable, brief, line })
    // A slow spawn takes none of the agent's time.
    yield* sidecar.save({ worktree, startedAt: yield* Clock.currentTimeMillis })
    return { orca_worktree_id: opaque(worktree.id), orca_terminal_id: opaque(terminal) }
  })
