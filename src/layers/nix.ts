import { createHash } from "node:crypto"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as S from "effect/Schema"
import { oneLine } from "../domain/text.ts"
import { quoted } from "../domain/toolchain/shell.ts"
import { stringsOf } from "../domain/toolchain/tree.ts"
import { Nix, ShellUnavailable } from "../services/nix.ts"
import { Process } from "../services/process.ts"
import { Project } from "../services/project.ts"
import { onDisk } from "./files.ts"

const PRINT_DEV_ENV = ["nix", "--extra-experimental-features", "nix-command flakes", "print-dev-env", "--json"]
const EVALUATION_MS = 60 * 60_000

const DevEnv = S.parseJson(
  S.Struct({
    variables: S.Record({ key: S.String, value: S.Struct({ type: S.String, value: S.optional(S.Unknown) }) }),
    bashFunctions: S.optional(S.Record({ key: S.String, value: S.String })),
  }),
)

/** They describe Nix's own build, and `nix develop` leaves them out too. */
const OF_THE_BUILD =
  /^(?:BASHOPTS|HOME|HOSTNAME|NIX_(?:BUILD_TOP|ENFORCE_PURITY|LOG_FD|REMOTE)|(?:OLD)?PWD|PPID|SHELL(?:OPTS)?|SHLVL|(?:NIX_)?SSL_CERT_FILE|TE?MP(?:DIR)?|TERM|TZ|UID|_|shellHook)$/

/** The shell's hook, after the functions and unexported variables that it reaches. All of them would not fit in an argument. */
const hookOf = ({ variables, bashFunctions = {} }: typeof DevEnv.Type): string => {
  const definitions = new Map(Object.entries(bashFunctions).map(([name, body]) => [name, `${name} () {\n${body}}\n`]))
  for (const [name, { type, value }] of Object.entries(variables)) {
    if (OF_THE_BUILD.test(name)) continue
    const words = stringsOf(value).map(quoted).join(" ")
    if (type === "var" || type === "array") definitions.set(name, `${name}=${type === "var" ? words : `(${words})`}\n`)
  }
  const parts = new Set(stringsOf(variables["shellHook"]?.value))
  for (const part of parts) for (const word of part.match(/\w+/g) ?? []) parts.add(definitions.get(word) ?? "")
  return [...parts].toReversed().join("")
}

const unavailable = (reason: string): ShellUnavailable => new ShellUnavailable({ reason })

export const NixLive: Layer.Layer<Nix, never, Process | Project> = Layer.effect(
  Nix,
  Effect.gen(function* () {
    const processes = yield* Process
    const { env, storeDir, redact } = yield* Project
    const roots = join(storeDir, "nix")
    return {
      verifyShell: (folder) =>
        Effect.gen(function* () {
          // The profile keeps the shell's packages from Nix's garbage collector.
          const profile = join(roots, createHash("sha256").update(folder).digest("hex").slice(0, 16))
          const argv = [
            ...PRINT_DEV_ENV,
            "--no-write-lock-file",
            "--profile",
            profile,
            `path:${encodeURI(folder)}#verifyShell`,
          ]
          const exited = yield* onDisk(() => mkdirSync(roots, { recursive: true })).pipe(
            Effect.zipRight(processes.run({ argv, cwd: folder, env, timeoutMs: EVALUATION_MS, keepBytes: 16 << 20 })),
            Effect.mapError(({ service, message }) =>
              unavailable(
                service === "nix"
                  ? "flake.nix has a verifyShell, but nix is not on PATH. Install it from https://nixos.org/download."
                  : message,
              ),
            ),
          )
          const said = exited.timedOut ? "it timed out" : oneLine(redact(exited.stderr.toString())).slice(-600)
          const failure = unavailable(
            `The verifyShell of flake.nix does not evaluate: ${said}. Try \`nix develop .#verifyShell\`.`,
          )
          if (exited.code !== 0) return yield* failure
          const shell = yield* Effect.mapError(S.decode(DevEnv)(exited.stdout.toString()), () => failure)
          const exported = Object.entries(shell.variables).flatMap(([name, { type, value }]) =>
            type === "exported" && typeof value === "string" && !OF_THE_BUILD.test(name)
              ? [[name, value] as const]
              : [],
          )
          return { env: Object.fromEntries(exported), hook: hookOf(shell) }
        }),
    }
  }),
)
