import { plural } from "../text.ts"

const MAX_ENTRIES = 60

/** Where agents' instructions are kept, the most general first. */
export const GUIDANCE_FILES: ReadonlyArray<string> = [
  "AGENTS.md",
  "CLAUDE.md",
  "GEMINI.md",
  ".github/copilot-instructions.md",
  ".cursorrules",
  "CONTRIBUTING.md",
  ".github/CONTRIBUTING.md",
]

/** A small repository's files. For a larger one, its folders two levels deep, or one, with their sizes. */
export const layoutOf = (paths: ReadonlyArray<string>): string => {
  if (paths.length <= MAX_ENTRIES) return paths.join("\n")
  const entriesAt = (depth: 1 | 2): ReadonlyArray<string> => {
    const folders = new Map<string, number>()
    const files: Array<string> = []
    paths.forEach((path) => {
      const first = path.indexOf("/")
      const folder = path.slice(0, Math.max(first, depth === 1 ? -1 : path.indexOf("/", first + 1)) + 1)
      if (folder === "") files.push(path)
      else folders.set(folder, (folders.get(folder) ?? 0) + 1)
    })
    return [...[...folders].map(([folder, size]) => `${folder} (${plural(size, "file")})`), ...files]
  }
  const deep = entriesAt(2)
  const entries = deep.length <= MAX_ENTRIES ? deep : entriesAt(1)
  const more = entries.length > MAX_ENTRIES ? [`and ${entries.length - MAX_ENTRIES} more`] : []
  return [...entries.slice(0, MAX_ENTRIES), ...more].join("\n")
}
