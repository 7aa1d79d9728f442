import * as Effect from "effect/Effect"
import { SUBMODULE } from "../../domain/git-modes.ts"
import { addedLines, editsOf, type Line, removedTexts } from "../../domain/gate/patch.ts"
import { isTestPath } from "../../domain/gate/paths.ts"
import type { GateFinding } from "../../domain/gate/result.ts"
import { tokenPattern } from "../../domain/redaction.ts"
import { detached } from "../../domain/toolchain/results/result.ts"
import { readDiffs } from "../../pipeline/gate/change.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { type ChangedFile, Repository } from "../../services/repository.ts"
import { knownSecrets } from "../agents/secrets.ts"
import { scanBlobs, type Window, windowsOf } from "./blobs.ts"

interface Hit {
  readonly offset: number
  readonly value: string
  readonly what: string
}

/** Each of secretlint's rules needs one of these. Most changes have none, and so never load it. */
const WORTH_LINTING = /:\/\/|[\w+/=-]{20}|_authToken|SG\.|xox[a-z]-|xapp-|PRIVATE KEY/i

const bySecretlint = async (filePath: string, content: string): Promise<ReadonlyArray<Hit>> => {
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

/** How documentation writes a credential. */
const PLACEHOLDER = /EXAMPLE$|[_-](?:x{16,200}|X{16,200})$/

/** Past this many, a credential counts as new. So the scan of a file can stop there, and the search stays linear. */
const MAX_SOUGHT = 200
const MAX_FINDINGS_IN_A_FILE = 5

/** A file's first hit on each value. */
type Hits = Map<string, Hit>

const note = (hits: Hits, { offset, until }: Omit<Window, "text">, found: ReadonlyArray<Hit>): void => {
  for (const hit of found)
    if (hits.size <= MAX_SOUGHT && hit.offset < until && !hits.has(hit.value) && !PLACEHOLDER.test(hit.value)) {
      const value = detached(hit.value)
      hits.set(value, { ...hit, value, offset: offset + hit.offset })
    }
}

const findingsAt = (file: string, lines: ReadonlyArray<Line>, hits: ReadonlyArray<Hit>): ReadonlyArray<GateFinding> => {
  const lineAt = ({ offset }: Hit): number | undefined => {
    let end = 0
    return lines.find(({ text }) => (end += text.length + 1) > offset)?.number
  }
  return [...new Map(hits.slice(0, MAX_FINDINGS_IN_A_FILE).map((hit) => [lineAt(hit), hit]))].map(
    ([line, { what }]) => ({
      check: "secrets",
      kind: "secret",
      settledBy: "author",
      summary: `${file} adds what looks like ${what}.`,
      advice: "Remove it and read it from the environment. If it is real, revoke it. Build a test's fake from parts.",
      file,
      line,
    }),
  )
}

type Scanning<A> = Effect.Effect<A, Unavailable, Process | Project | Repository>

/** Those of `values` that the base already holds, in its tests or in the files that the change edits. */
const alreadyAt = (
  base: string,
  changes: ReadonlyArray<ChangedFile>,
  values: ReadonlyArray<string>,
): Scanning<ReadonlySet<string>> =>
  Effect.gen(function* () {
    const found = new Set<string>()
    if (values.length === 0) return found
    const tests = (yield* (yield* Repository).files(base)).filter(({ path }) => isTestPath(path))
    const files = [...changes.flatMap(({ before }) => before ?? []), ...tests].filter(({ mode }) => mode !== SUBMODULE)
    yield* scanBlobs(new Set(files.map(({ blob }) => blob)), (_, { text }) => {
      for (const value of values) if (text.includes(value)) found.add(value)
    })
    return found
  })

interface Secrets {
  readonly findings: ReadonlyArray<GateFinding>
  /** What was found, so that it can be kept out of every message. */
  readonly values: ReadonlyArray<string>
}

/** Credentials in the lines that a change adds. One that only moved, or that the base's tests hold, is not new. */
export const findSecrets = (base: string, commit: string): Scanning<Secrets> =>
  Effect.gen(function* () {
    const own = knownSecrets(yield* Project)
    const plainly = (text: string): ReadonlyArray<Hit> => [...byShape(text), ...byValue(text, own)]
    const changes = yield* readDiffs(base, commit)
    const files = changes.map((file) => ({ ...file, edits: editsOf(file.patch) }))
    const moved = removedTexts(files)
    const oldBlobs = new Set(changes.map(({ before }) => before?.blob))
    /** A file with no diff, because it is binary, huge or in LFS, is scanned whole. */
    const whole = new Map<string, Hits>()
    for (const { patch, after } of files)
      if (
        (patch === "" || patch.includes("\n+oid sha256:")) &&
        after !== null &&
        after.mode !== SUBMODULE &&
        !oldBlobs.has(after.blob)
      )
        whole.set(after.blob, new Map())
    yield* scanBlobs(new Set(whole.keys()), (blob, window) =>
      note(whole.get(blob) ?? new Map(), window, plainly(window.text)),
    )

    const scanned: Array<{ path: string; lines: ReadonlyArray<Line>; hits: ReadonlyArray<Hit> }> = []
    for (const { path, before, after, edits } of files) {
      if (after === null) continue
      const hits: Hits = new Map(whole.get(after.blob))
      const lines = addedLines(oldBlobs.has(after.blob) ? [] : edits).filter(
        ({ text }) => !moved.has(text.trim()) || text.includes("PRIVATE KEY"),
      )
      for (const window of windowsOf(lines.map(({ text }) => text).join("\n"))) {
        note(hits, window, plainly(window.text))
        if (hits.size <= MAX_SOUGHT && WORTH_LINTING.test(window.text))
          note(hits, window, yield* Effect.promise(() => bySecretlint(path, window.text)))
      }
      if (before === null) note(hits, { offset: Infinity, until: Infinity }, plainly(path))
      if (hits.size > 0) scanned.push({ path, lines, hits: [...hits.values()] })
    }
    const values = [...new Set(scanned.flatMap(({ hits }) => hits.map(({ value }) => value)))]
      .filter((value) => value !== "")
      .slice(0, MAX_SOUGHT)
    const old = yield* alreadyAt(
      base,
      changes,
      values.filter((value) => !own.includes(value)),
    )
    const findings = scanned.flatMap(({ path, lines, hits }) =>
      findingsAt(
        path,
        lines,
        hits.filter(({ value }) => !old.has(value)),
      ),
    )
    return { findings, values }
  })
