import * as Effect from "effect/Effect"
import { addedLines, editsOf, type Line, removedTexts } from "../../domain/gate/patch.ts"
import { isTestPath } from "../../domain/gate/paths.ts"
import type { GateFinding } from "../../domain/gate/result.ts"
import { tokenPattern } from "../../domain/redaction.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { knownSecrets } from "../agents/secrets.ts"

interface Hit {
  readonly offset: number
  readonly value: string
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
    // Some rules end their range before the credential does.
    value: content.slice(range[0], range[1]) + (/^[\w+/=-]*/.exec(content.slice(range[1], range[1] + 200))?.[0] ?? ""),
    what: `a credential (${ruleId.split("rule-").at(-1)})`,
  }))
}

const byShape = (content: string): ReadonlyArray<Hit> =>
  [...content.matchAll(tokenPattern())]
    // Code that reads keys names their header, without a key after it.
    .filter(([token]) => !token.startsWith("-----") || /[A-Za-z0-9+/]{40}/.test(token))
    .map(({ 0: value, index }) => ({ offset: index, value, what: "a token or a key" }))

const byValue = (content: string, values: ReadonlyArray<string>): ReadonlyArray<Hit> =>
  values
    .map((value) => ({ offset: content.indexOf(value), value, what: "a secret from this machine's environment" }))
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

/** Without its zero bytes, UTF-16 reads as plain text. */
const asText = (bytes: Uint8Array | null): string =>
  Buffer.from(bytes ?? [])
    .toString("latin1")
    .replaceAll("\0", "")

/** How documentation writes a credential. */
const PLACEHOLDER = /EXAMPLE$|[_-](?:x{16,200}|X{16,200})$/

/** Those of `values` that the base already holds, in its tests or in the files that the change edits. */
const alreadyAt = (
  base: string,
  edited: ReadonlyArray<string>,
  values: ReadonlyArray<string>,
): Effect.Effect<ReadonlySet<string>, Unavailable, Repository> =>
  Effect.gen(function* () {
    if (values.length === 0) return new Set<string>()
    const repository = yield* Repository
    const tests = (yield* repository.files(base)).map(({ path }) => path).filter(isTestPath)
    const found = yield* Effect.forEach(new Set([...edited, ...tests]), (path) =>
      Effect.map(Effect.map(repository.readFile(base, path), asText), (text) =>
        values.filter((value) => text.includes(value)),
      ),
    )
    return new Set(found.flat())
  })

/** Past this many, a credential counts as new. It keeps the search linear. */
const MAX_SOUGHT = 200

interface Secrets {
  readonly findings: ReadonlyArray<GateFinding>
  /** What was found, so that it can be kept out of every message. */
  readonly values: ReadonlyArray<string>
}

/** Credentials in the lines that a change adds. One that only moved, or that the base's tests hold, is not new. */
export const findSecrets = (base: string, commit: string): Effect.Effect<Secrets, Unavailable, Repository | Project> =>
  Effect.gen(function* () {
    const repository = yield* Repository
    const own = knownSecrets(yield* Project)
    const changes = yield* repository.changes(base, commit)
    const files = changes.map((file) => ({ ...file, edits: editsOf(file.patch) }))
    const moved = removedTexts(files)
    const oldBlobs = new Set(changes.map(({ before }) => before?.blob))
    const scanned = yield* Effect.forEach(files, ({ path, before, after, patch, edits }) =>
      Effect.gen(function* () {
        if (after === null) return []
        const lines = addedLines(edits).filter(({ text }) => !moved.has(text.trim()) || text.includes("PRIVATE KEY"))
        const isBinary = patch === "" && after.mode !== "160000"
        const bytes = isBinary && !oldBlobs.has(after.blob) ? yield* repository.readFile(commit, path) : null
        const text = oldBlobs.has(after.blob) ? "" : bytes ? asText(bytes) : lines.map((line) => line.text).join("\n")
        const content = `${text}\n${before === null ? path : ""}`
        const linted = bytes ? [] : yield* Effect.promise(() => bySecretlint(path, text))
        const hits = [...byShape(content), ...byValue(content, own), ...linted].filter(
          ({ value }) => !PLACEHOLDER.test(value),
        )
        return hits.length === 0 ? [] : [{ path, lines, content, hits }]
      }),
    ).pipe(Effect.map((each) => each.flat()))
    const values = [...new Set(scanned.flatMap(({ hits }) => hits.map(({ value }) => value)))].filter(
      (value) => value !== "",
    )
    const edited = changes.flatMap(({ path, before }) => (before === null ? [] : [path]))
    const old = yield* alreadyAt(base, edited, values.filter((value) => !own.includes(value)).slice(0, MAX_SOUGHT))
    const findings = scanned.flatMap(({ path, lines, content, hits }) =>
      findingsAt(
        path,
        lines,
        content,
        hits.filter(({ value }) => !old.has(value)),
      ),
    )
    return { findings, values: values.slice(0, MAX_SOUGHT) }
  })
