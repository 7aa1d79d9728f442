import * as Effect from "effect/Effect"
import { addedLines, editsOf, type Line, removedLines } from "../../domain/gate/patch.ts"
import type { GateFinding } from "../../domain/gate/result.ts"
import { tokenPattern } from "../../domain/redaction.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { knownSecrets } from "../agents/secrets.ts"

interface Hit {
  readonly offset: number
  readonly what: string
}

/** Each of secretlint's rules needs one of these. Most changes have none, and so never load it. */
const WORTH_LINTING = /:\/\/|[\w+/=-]{20}|_authToken|SG\.|xox[a-z]-|xapp-|PRIVATE KEY/i

const bySecretlint = async (filePath: string, content: string): Promise<ReadonlyArray<Hit>> => {
  if (!WORTH_LINTING.test(content)) return []
  const [{ lintSource }, { rules }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ])
  // With the comment filter, a line in the change could turn the scan off.
  const scanners = rules.filter(({ meta }) => !meta.id.includes("filter-comments"))
  const { messages } = await lintSource({
    source: { content, filePath, ext: filePath.endsWith(".json") ? ".json" : "", contentType: "text" },
    options: { config: { rules: scanners.map((rule) => ({ id: rule.meta.id, rule })) }, maskSecrets: true },
  })
  return messages.map(({ range, ruleId }) => ({
    offset: range[0],
    what: `a credential (${ruleId.split("rule-").at(-1)})`,
  }))
}

const byShape = (content: string): ReadonlyArray<Hit> =>
  [...content.matchAll(tokenPattern())]
    // Code that reads keys names their header, without a key after it.
    .filter(([token]) => !token.startsWith("-----") || /[A-Za-z0-9+/]{40}/.test(token))
    .map(({ index }) => ({ offset: index, what: "a token or a key" }))

const byValue = (content: string, values: ReadonlyArray<string>): ReadonlyArray<Hit> =>
  values
    .map((value) => ({ offset: content.indexOf(value), what: "a secret from this machine's environment" }))
    .filter(({ offset }) => offset >= 0)

const MAX_HITS_IN_A_FILE = 5

const findingsAt = (
  file: string,
  lines: ReadonlyArray<Line>,
  content: string,
  hits: ReadonlyArray<Hit>,
): ReadonlyArray<GateFinding> => {
  const lineAt = ({ offset }: Hit): number | undefined => lines[content.slice(0, offset).split("\n").length - 1]?.number
  return [...new Map(hits.slice(0, MAX_HITS_IN_A_FILE).map((hit) => [lineAt(hit), hit]))].map(([line, { what }]) => ({
    check: "secrets",
    kind: "secret",
    settledBy: "author",
    summary: `${file} adds what looks like ${what}.`,
    advice: "Remove it and read it from the environment. If it is real, revoke it. Build a test's fake from parts.",
    file,
    line,
  }))
}

/** Credentials in the lines that a change adds. A line that only moved is not new. */
export const findSecrets = (
  base: string,
  commit: string,
): Effect.Effect<ReadonlyArray<GateFinding>, Unavailable, Repository | Project> =>
  Effect.gen(function* () {
    const repository = yield* Repository
    const values = knownSecrets(yield* Project)
    const changes = yield* repository.changes(base, commit)
    const files = changes.map((file) => ({ ...file, edits: editsOf(file.patch) }))
    const moved = new Set(files.flatMap(({ edits }) => removedLines(edits).map(({ text }) => text.trim())))
    const oldBlobs = new Set(changes.map(({ before }) => before?.blob))
    const found = yield* Effect.forEach(files, ({ path, after, patch, edits }) =>
      Effect.gen(function* () {
        if (after === null) return []
        const lines = addedLines(edits).filter(({ text }) => !moved.has(text.trim()) || text.includes("PRIVATE KEY"))
        const isBinary = patch === "" && after.mode !== "160000"
        const bytes = isBinary && !oldBlobs.has(after.blob) ? yield* repository.readFile(commit, path) : null
        // Without its zero bytes, UTF-16 reads as plain text.
        const text = bytes
          ? Buffer.from(bytes).toString("latin1").replaceAll("\0", "")
          : lines.map((line) => line.text).join("\n")
        const content = `${oldBlobs.has(after.blob) ? "" : text}\n${path}`
        const linted = bytes ? [] : yield* Effect.promise(() => bySecretlint(path, content.slice(0, -path.length)))
        return findingsAt(path, lines, content, [...byShape(content), ...byValue(content, values), ...linted])
      }),
    )
    return found.flat()
  })
