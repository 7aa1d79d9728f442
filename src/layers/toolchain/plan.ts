import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { decodeLossy } from "../../domain/text.ts"
import { detect, type Detected, isRead } from "../../domain/toolchain/detect/detect.ts"
import { treeOf } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Nix, type NixShell, type ShellUnavailable } from "../../services/nix.ts"
import { Project } from "../../services/project.ts"
import { Repository, type TrackedFile } from "../../services/repository.ts"
import type { Toolchain } from "../../services/toolchain.ts"
import { Workspaces } from "../../services/workspaces.ts"
import { onDisk, packageFile, readIfPresent, writeWhole } from "../files.ts"
import { digest, hostOf } from "./host.ts"

const SavedShell = S.parseJson(S.Struct({ env: S.Record({ key: S.String, value: S.String }), hook: S.String }))
const SHAPES_THE_SHELL = /\.nix$|(?:^|\/)(?:flake\.lock|rust-toolchain(?:\.toml)?)$/

/** Nix's garbage collector may have taken a shell that we saved. */
const stillInStore = ({ env }: NixShell): boolean =>
  (env["PATH"] ?? "").split(":").every((folder) => existsSync(/^\/nix\/store\/[^/]+/.exec(folder)?.[0] ?? "/"))

export const makePlan: Effect.Effect<
  Context.Tag.Service<Toolchain>["plan"],
  never,
  Project | Repository | Workspaces | Nix
> = Effect.gen(function* () {
  const project = yield* Project
  const repository = yield* Repository
  const workspaces = yield* Workspaces
  const nix = yield* Nix
  const oneEvaluation = yield* Effect.makeSemaphore(1)
  const ourVersion = digest(readFileSync(packageFile("package.json"), "utf8"))
  let latest: { readonly key: string; readonly detected: Detected } | undefined

  const textsOf = (base: string, paths: ReadonlyArray<string>): Effect.Effect<Map<string, string>, Unavailable> =>
    Effect.forEach(paths, (path) =>
      Effect.map(repository.readFile(base, path), (bytes) => [path, bytes === null ? "" : decodeLossy(bytes)] as const),
    ).pipe(Effect.map((entries) => new Map(entries)))

  const shellOf = (
    base: string,
    files: ReadonlyArray<TrackedFile>,
  ): Effect.Effect<NixShell | null, ShellUnavailable | Unavailable> =>
    Effect.gen(function* () {
      if (!files.some(({ path }) => path === "flake.nix")) return null
      const inputs = files.filter(({ path }) => SHAPES_THE_SHELL.test(path))
      const texts = yield* textsOf(
        base,
        inputs.map(({ path }) => path),
      )
      if (![...texts.values()].some((text) => /\bverifyShell\b/.test(text.replace(/^[ \t]*#.*/gm, "")))) return null
      const file = join(project.storeDir, "nix", `${digest(inputs)}.json`)
      const saved = S.decodeUnknownOption(SavedShell)(yield* onDisk(() => readIfPresent(file)?.toString()))
      if (Option.isSome(saved) && stillInStore(saved.value)) return saved.value
      const checkout = yield* workspaces.acquire({ commit: base, purpose: "clean" })
      const shell = yield* nix.verifyShell(checkout.path)
      yield* onDisk(() => writeWhole(file, JSON.stringify(shell)))
      return shell
    }).pipe(Effect.scoped, oneEvaluation.withPermits(1))

  return (base, settings) =>
    Effect.gen(function* () {
      const files = yield* repository.files(base)
      const shell = yield* shellOf(base, files)
      const host = yield* onDisk(() => hostOf(project.env, shell))
      const key = `${base} ${host.stamp}`
      if (latest?.key !== key) {
        const paths = files.map(({ path }) => path)
        const texts = yield* textsOf(base, paths.filter(isRead))
        latest = { key, detected: detect(treeOf(paths, texts), host.tools) }
      }
      const { detected } = latest
      const lines = {
        setup: settings.setup ?? detected.setup,
        build: settings.build ?? detected.build,
        format: settings.format ?? detected.format,
        checks: settings.checks ?? detected.checks,
        commands: settings.commands ?? detected.commands,
      }
      const { sandbox, sandbox_paths } = project.config
      return {
        ...lines,
        base,
        settings,
        shell,
        environment: shell === null ? "host" : "nix",
        fingerprint: digest([lines, settings, shell, host.stamp, sandbox, sandbox_paths, ourVersion]),
      }
    })
})
