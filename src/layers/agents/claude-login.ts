import { createHash } from "node:crypto"
import { existsSync, readFileSync, statSync } from "node:fs"
import { userInfo } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { valueAt } from "../../domain/agents/preset.ts"
import { parseJson } from "../../domain/json.ts"
import { oneLine } from "../../domain/text.ts"
import { Unavailable } from "../../services/errors.ts"
import { type Exited, Process } from "../../services/process.ts"
import type { Env } from "../../services/project.ts"
import type { Vault } from "./login.ts"
import { findProgram, homeOf } from "./program.ts"

const KEYCHAIN_TIMEOUT_MS = 20_000
const READ_AT_MOST_EVERY = "10 seconds"

/** That file grows to megabytes, so it is parsed again only when it has changed. */
let known = { version: "", account: "" }

/** The account in `.claude.json`, which holds the key of a Console login. The rest of that file is MCP servers and history. */
export const claudeAccount = (env: Env): string => {
  const path = join(env["CLAUDE_CONFIG_DIR"] || homeOf(env), ".claude.json")
  const stats = existsSync(path) ? statSync(path, { bigint: true }) : undefined
  if (stats?.isFile() !== true) return "{}"
  const version = `${path} ${stats.ino} ${stats.ctimeNs} ${stats.size}`
  if (known.version !== version) {
    const all = Option.getOrNull(parseJson(readFileSync(path, "utf8")))
    const account = { primaryApiKey: valueAt(all, "primaryApiKey"), oauthAccount: valueAt(all, "oauthAccount") }
    known = { version, account: JSON.stringify(account) }
  }
  return known.account
}

/**
 * On macOS the login is in the Keychain, beside credentials that no agent may see. So we read that one item, and
 * Claude Code finds it in the file to which it falls back. Null if there is no such item.
 */
export const claudeKeychain = (env: Env): Effect.Effect<Vault | null, Unavailable, Process> =>
  Effect.gen(function* () {
    const security = findProgram("security", env["PATH"])
    if (security === undefined) return null
    const processes = yield* Process
    const folder = env["CLAUDE_CONFIG_DIR"]
    const suffix = folder ? `-${createHash("sha256").update(folder.normalize("NFC")).digest("hex").slice(0, 8)}` : ""
    const item = ["-a", env["USER"] ?? userInfo().username, "-s", `Claude Code-credentials${suffix}`]
    const run = (args: ReadonlyArray<string>, stdin?: string): Effect.Effect<Exited, Unavailable> =>
      processes.run({ argv: [security, ...args], cwd: "/", env, stdin, timeoutMs: KEYCHAIN_TIMEOUT_MS })
    const [read, forget] = yield* Effect.cachedInvalidateWithTTL(
      Effect.map(run(["find-generic-password", ...item, "-w"]), ({ code, stdout }) =>
        code === 0 ? stdout.toString().trim() : null,
      ),
      READ_AT_MOST_EVERY,
    )
    const write: Vault["write"] = (text) =>
      Effect.gen(function* () {
        // On standard input, since arguments are public. Its lines are limited to 4 KiB.
        const words = ["add-generic-password", "-U", ...item, "-X", Buffer.from(text).toString("hex")]
        const line = `${words.map((word) => JSON.stringify(word)).join(" ")}\n`
        const { code, stderr } = yield* line.length < 4096 ? run(["-i"], line) : run(words)
        yield* forget
        if (code === 0) return
        const problem = `The Keychain refused the refreshed login: ${oneLine(stderr.toString())}.`
        yield* new Unavailable({ service: "keychain", problem, fix: "Run `claude auth login`." })
      })
    return (yield* read) === null ? null : { read, write }
  })
