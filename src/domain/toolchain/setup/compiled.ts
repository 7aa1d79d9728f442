import { inFolder, quoted } from "../shell.ts"
import { folderOf, isWithin, joinPath, listOf, nameOf, stringsOf, tableAt, tomlAt, type Tree } from "../tree.ts"
import { type Install, type Installer } from "./install.ts"

export const CARGO_SETTINGS = [".cargo/config.toml", ".cargo/config", "rust-toolchain", "rust-toolchain.toml"]

const named = (tree: Tree, names: ReadonlyArray<string>): ReadonlyArray<string> =>
  tree.paths().filter((path) => names.some((name) => `/${path}`.endsWith(`/${name}`)))

/** cargo wants each target's root file to exist before it resolves anything. */
const targetsOf = (tree: Tree, manifest: string): ReadonlyArray<string> => {
  const declared = ["lib", "bin", "test", "bench", "example"].flatMap((kind) =>
    listOf(tomlAt(tree, manifest)[kind]).flatMap((target) => {
      const { path, name } = tableAt(target)
      const folder = kind === "bin" ? "src/bin" : kind === "bench" ? "benches" : `${kind}s`
      return [
        ...stringsOf(path),
        ...stringsOf(name).flatMap((stem) => [`${folder}/${stem}.rs`, `${folder}/${stem}/main.rs`]),
      ]
    }),
  )
  return ["src/lib.rs", "src/main.rs", "build.rs", ...declared]
    .map((path) => joinPath(folderOf(manifest), path))
    .filter(tree.has)
}

const fingerprintsOf = (crate: string): string => `target/*/.fingerprint/${quoted(crate)}-${"?".repeat(16)}`

const cargoInstall = (tree: Tree, folder: string, command: string): Install => {
  const manifests = named(tree, ["Cargo.toml"])
  const lock = tree.text(joinPath(folder, "Cargo.lock"))
  const declares = (path: string): boolean =>
    isWithin(folder, path) && /dependencies(?:\]\s*[^[\s]|\.)/.test(tree.text(path))
  if (!lock.includes("source = ") && !manifests.some(declares)) return {}
  const own = manifests.flatMap((path) => stringsOf(tableAt(tomlAt(tree, path), "package")["name"]))
  const settings = named(tree, CARGO_SETTINGS)
  const vendored = settings.some((path) => /^directory\b/m.test(tree.text(path)))
  if (vendored) return {}
  return {
    inputs: [...manifests, ...named(tree, ["Cargo.lock"]), ...settings],
    written: manifests
      .flatMap((manifest) => targetsOf(tree, manifest))
      .map((path) => [path, nameOf(path) === "lib.rs" ? "" : "fn main() {}\n"] as const),
    fetch: [inFolder(folder, command)],
    // Compiles the dependencies once. What was built from the stand-ins is forgotten, so it can never pass as fresh.
    scripts: [
      inFolder(folder, "cargo test --workspace --no-run --offline || true"),
      inFolder(folder, `rm -rf target/*/incremental ${own.map(fingerprintsOf).join(" ")}`),
    ],
  }
}

export const cargoInstaller: Installer = (commands, { tree }) =>
  commands.map(({ folder, command }) => cargoInstall(tree, folder, command))

export const goInstaller: Installer = (commands, { tree }) =>
  commands
    .filter(({ folder }) => /^require\b/m.test(tree.text(joinPath(folder, "go.mod"))))
    .filter(({ folder }) => !tree.has(joinPath(folder, "vendor/modules.txt")))
    .map(({ folder, command }) => ({
      inputs: named(tree, ["go.mod", "go.sum", "go.work", "go.work.sum"]),
      fetch: [inFolder(folder, command)],
    }))
