import { defineConfig } from "rolldown"
import manifest from "./package.json" with { type: "json" }

// What every command loads is bundled, which starts several times faster. The rest is loaded on first use.
const bundled = new Set([
  "@exodus/bytes",
  "commander",
  "effect",
  "fast-string-truncated-width",
  "fastest-levenshtein",
  "parse-duration",
  "picocolors",
  "picomatch",
  "pure-rand",
  "shell-quote",
  "smol-toml",
  "tap-parser",
  "which",
  "yaml",
])
const dependencies = Object.keys(manifest.dependencies)
const within =
  (packages: ReadonlyArray<string>) =>
  (id: string): boolean =>
    packages.some((name) => id === name || id.startsWith(`${name}/`))

export default defineConfig([
  {
    input: "src/main.ts",
    platform: "node",
    external: within(dependencies.filter((name) => !bundled.has(name))),
    output: { dir: "dist/cli", cleanDir: true, comments: false },
  },
  // The library shares its dependencies, Effect above all, with the program that imports it.
  {
    input: { index: "src/index.ts", domain: "src/domain/index.ts", testing: "src/layers/test/index.ts" },
    platform: "node",
    external: within(dependencies),
    output: { dir: "dist/lib", cleanDir: true, comments: false },
  },
  {
    input: "src/board/page/main.tsx",
    // The page folds journals and decodes nothing, so the schemas beside the functions that it imports are dropped.
    treeshake: { manualPureFunctions: ["S"], moduleSideEffects: false, propertyReadSideEffects: false },
    output: { file: "dist/board/page.js", format: "iife", minify: true },
  },
])
