import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as S from "effect/Schema"
import { Config } from "../../src/domain/config/schema.ts"
import { AgentsLive } from "../../src/layers/agents/index.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { JudgesLive } from "../../src/layers/judges/index.ts"
import { RepositoryLive } from "../../src/layers/repository/index.ts"
import { SandboxLive } from "../../src/layers/sandbox/index.ts"
import { ToolchainLive } from "../../src/layers/toolchain/index.ts"
import { WorkspacesLive } from "../../src/layers/workspaces/index.ts"

/** Runs an effect on the live layers that agents and judges stand on. The sandbox is off unless `config` asks for it. */
export const runLive = (repo, { config = {}, env = {}, agents = AgentsLive }, effect) =>
  JudgesLive.pipe(
    Layer.provideMerge(Layer.merge(agents, ToolchainLive)),
    Layer.provideMerge(WorkspacesLive),
    Layer.provideMerge(Layer.merge(RepositoryLive, SandboxLive)),
    Layer.provideMerge(
      baseLayer({
        cwd: repo.dir,
        env: { ...repo.env, ...env },
        config: S.decodeUnknownSync(Config)({ sandbox: "off", ...config }),
      }),
    ),
    (layer) => Effect.runPromise(Effect.provide(effect, layer)),
  )

export const sh = (line) => ["sh", "-c", line]

/** A script that does as Claude Code does: it works until SIGINT, and only then gives its cost, with exit 0. */
export const reportsWhenInterrupted = (work = ":") =>
  `report() { echo '{"type":"result","subtype":"error_during_execution","errors":["Request timed out"],"total_cost_usd":1.5}'; exit 0; }
trap report INT; ${work}; for _ in $(seq 1500); do sleep 0.2; done`

/** What pi prints after each request. */
export const piSpends = (usd) =>
  `echo '${JSON.stringify({ type: "message_end", message: { role: "assistant", stopReason: "toolUse", usage: { cost: { total: usd } } } })}'`

/** Leaves a file that is too large to commit, and that takes no room. */
export const DUMPS_CORE = "dd if=/dev/null of=core bs=1048576 seek=101 2>/dev/null"
