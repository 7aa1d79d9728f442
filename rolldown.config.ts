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
const external = Object.keys(manifest.dependencies).filter((name) => !bundled.has(name))

export default defineConfig([
  {
    input: "src/main.ts",
    platform: "node",
    external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
    output: { dir: "dist/cli", cleanDir: true, comments: false },
  },
  {
    input: "src/board/page/main.tsx",
    // The page folds journals and decodes nothing, so the schemas beside the functions that it imports are dropped.
    treeshake: { manualPureFunctions: ["S"], moduleSideEffects: false, propertyReadSideEffects: false },
    output: { file: "dist/board/page.js", format: "iife", minify: true },
  },
])
