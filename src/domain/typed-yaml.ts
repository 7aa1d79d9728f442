import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as S from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { closest, distance } from "fastest-levenshtein"
import { type Document, isAlias, isMap, isScalar, parseDocument, visit, YAMLError } from "yaml"
import { switchOf } from "./switch.ts"
import { bounded } from "./text.ts"

export interface Reading {
  /** Even with `ignore`, a key that is one slip away from a known one is refused. */
  readonly unknownKeys: "refuse" | "ignore"
  /** The items of the list at `path`, where it was typed as one piece of text. */
  readonly itemsOf: (text: string, path: string) => ReadonlyArray<unknown>
}

interface Fitting extends Reading {
  /** The texts that YAML joined from several lines. */
  readonly joined: ReadonlySet<unknown>
}

const canonical = (word: string): string => word.toLowerCase().replace(/[\s\p{Cf}_-]+/gu, "")

const isBlank = (value: unknown): boolean =>
  value === null || (typeof value === "string" && /^(?:~|null)?$/i.test(value.trim()))

const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value)

const alternatives = (type: AST.AST): ReadonlyArray<AST.AST> =>
  AST.isUnion(type) ? type.types.filter((member) => !AST.isUndefinedKeyword(member)).flatMap(alternatives) : [type]

const keysOf = (type: AST.AST): ReadonlyArray<AST.PropertySignature> =>
  alternatives(type).flatMap((each) => (AST.isTypeLiteral(each) ? each.propertySignatures : []))

/** The key itself if it belongs one level down, else the one that is spelled most like it. */
const nearestKey = (key: string, type: AST.TypeLiteral): string =>
  keysOf(type)
    .flatMap((outer) => keysOf(outer.type).map(({ name }) => `${String(outer.name)}.${String(name)}`))
    .find((path) => canonical(path).endsWith(`.${canonical(key)}`)) ??
  closest(
    key.toLowerCase(),
    keysOf(type).map(({ name }) => String(name)),
  )

const fitMapping = (value: Record<string, unknown>, type: AST.TypeLiteral, path: string, fitting: Fitting): unknown => {
  const fitted: Record<string, unknown> = {}
  for (const [key, item] of Object.entries(value)) {
    const property = type.propertySignatures.find(({ name }) => canonical(String(name)) === canonical(key))
    if (property === undefined) {
      const nearest = nearestKey(key, type)
      if (fitting.unknownKeys === "ignore" && distance(canonical(key), canonical(nearest)) > 1) continue
      throw new Error(`unknown key "${path}${bounded(key, 80)}"; the nearest known one is "${path}${nearest}"`)
    }
    const name = String(property.name)
    if (name in fitted) throw new Error(`"${path}${name}" is given twice`)
    if (!isBlank(item)) fitted[name] = fit(item, property.type, `${path}${name}.`, fitting)
  }
  return fitted
}

const itemsIn = (value: unknown, path: string, { itemsOf, joined }: Fitting): ReadonlyArray<unknown> => {
  if (typeof value !== "string") return Array.isArray(value) ? value : [value]
  if (joined.has(value))
    throw new Error(`"${path.slice(0, -1)}" goes on over several lines; start each of its items with "- "`)
  return /^(?:none|false|no|off)$/i.test(value) ? [] : itemsOf(value, path)
}

/** Gives each piece of text the type that the schema asks for there, so `007` stays an id and `yes` is true. */
const fit = (value: unknown, wanted: AST.AST, path: string, fitting: Fitting): unknown => {
  const options = alternatives(wanted)
  const [type = wanted] = options
  if (AST.isRefinement(type)) return fit(value, type.from, path, fitting)
  if (AST.isTupleType(type)) {
    const item = type.rest[0]?.type ?? AST.unknownKeyword
    // A fixed first element marks an argument list: one piece of text is then a shell line.
    if (type.elements.length > 0) return typeof value === "string" ? ["sh", "-c", value] : value
    return itemsIn(value, path, fitting)
      .filter((each) => !isBlank(each))
      .map((each, index) => fit(each, item, `${path}${index}.`, fitting))
  }
  if (AST.isTypeLiteral(type)) {
    // `claude` is short for `{ name: claude }` or `{ agent: claude }`.
    const first = type.propertySignatures.find(({ name }) => name === "name" || name === "agent")?.name
    if (typeof value === "string" && first !== undefined) return { [first]: value.trim() }
    return isMapping(value) && type.indexSignatures.length === 0 ? fitMapping(value, type, path, fitting) : value
  }
  if (typeof value !== "string") return value
  const text = value.trim()
  if (AST.isNumberKeyword(type))
    return /^\$?-?(?:\d+(?:\.\d+)?|\.\d+)$/.test(text) ? Number(text.replace("$", "")) : text
  if (AST.isBooleanKeyword(type)) return switchOf(text) ?? text
  const meant = options.filter(AST.isLiteral).map(({ literal }) => String(literal))
  return (
    meant.find((word) => canonical(word) === canonical(text) || (switchOf(word) ?? word) === switchOf(text)) ?? text
  )
}

const inWords = (expected: string): string =>
  /^[{(]|^Struct/.test(expected)
    ? "keys with values"
    : /^readonly/i.test(expected)
      ? "a list"
      : ({ number: "a number", string: "text", boolean: "true or false" }[expected] ?? expected)

const MOST_PROBLEMS = 5

/** The first few problems of a file, as one clause. */
export const listed = (problems: ReadonlyArray<string>): string =>
  problems.slice(0, MOST_PROBLEMS).join("; ") +
  (problems.length > MOST_PROBLEMS ? `; and ${problems.length - MOST_PROBLEMS} more` : "")

const describe = (error: ParseResult.ParseError): string => {
  const problems = new Map<string, Array<string>>()
  for (const { path, message } of ParseResult.ArrayFormatter.formatErrorSync(error)) {
    const subject = path.length === 0 ? "the file" : `"${path.join(".")}"`
    const [, expected, actual] = /^Expected (.*?), actual (.*)$/s.exec(message) ?? []
    const lead = actual === undefined ? subject : `${subject} is ${bounded(actual, 80)}, but must be`
    if (expected !== "undefined") problems.set(lead, [...(problems.get(lead) ?? []), inWords(expected ?? message)])
  }
  return listed([...problems].map(([lead, wanted]) => `${lead} ${wanted.join(" or ")}`))
}

/** The parser's message, with the line that it points to. */
const inOneLine = (error: unknown, text: string): string => {
  const [said = ""] = (error instanceof Error ? error.message : String(error))
    .replace(/; please use \S+/, "")
    .split("\n", 1)
  const line = error instanceof YAMLError ? text.split("\n")[(error.linePos?.[0].line ?? 0) - 1]?.trim() : undefined
  return line ? `${said} ${JSON.stringify(bounded(line, 80))}` : said.replace(/:$/, "")
}

/** No-break and wide spaces come from pasting, and tabs from editors; YAML takes none of them as indentation. */
const withPlainIndents = (text: string): string =>
  text.replaceAll("\u00a0", " ").replace(/^[ \t\u3000]+/gm, (indent) => indent.replace(/[\t\u3000]/g, "  "))

/** Every value in it is text. A last `---` is a closing fence, and no second document. */
const documentIn = (text: string): Document =>
  parseDocument(text.replace(/\n---\s*$/, "\n"), { schema: "failsafe", merge: true, logLevel: "error" })

/** Throws where YAML would drop part of what was typed, as the `!` of `! grep TODO`. */
const valuesIn = (text: string): { readonly value: unknown; readonly joined: ReadonlySet<unknown> } => {
  const document = documentIn(text)
  if (document.errors[0] !== undefined) throw document.errors[0]
  const joined = new Set<unknown>()
  const anchors = new Set<string | undefined>()
  visit(document, {
    Node: (_, node) => {
      const [start, end] = node.range ?? [0, 0]
      if (isAlias(node) ? !anchors.has(node.source) : node.tag?.startsWith("!")) {
        const line = text.slice(0, start).split("\n").length
        throw new Error(`the value at line ${line} starts with ${isAlias(node) ? "*" : "!"}, so it needs quotes`)
      }
      anchors.add(node.anchor)
      if (!isScalar(node) || node.type !== "PLAIN" || typeof node.value !== "string") return
      // Some editors curl quotes as they are typed.
      node.value = node.value.replace(/^[“‘]([^“”‘’]*)[”’]$/, "$1")
      if (text.slice(start, end).includes("\n")) joined.add(node.value)
    },
  })
  return { value: document.toJS(), joined }
}

/** YAML as people type it: keys in any case, one item for a list, `yes` for true. */
export const readTyped = <A, I>(text: string, schema: S.Schema<A, I>, reading: Reading): Either.Either<A, string> =>
  Either.try({
    try: () => {
      const { value, joined } = valuesIn(withPlainIndents(text))
      return fit(isBlank(value) ? {} : value, AST.encodedBoundAST(schema.ast), "", { ...reading, joined })
    },
    catch: (error) => inOneLine(error, text),
  }).pipe(Either.flatMap((value) => Either.mapLeft(S.decodeUnknownEither(schema, { errors: "all" })(value), describe)))

/** Sets one value in a file that `readTyped` accepts, under the keys as they are spelled there. Comments are kept. */
export const withValue = (text: string, path: ReadonlyArray<string>, value: string): string => {
  const document = documentIn(withPlainIndents(text))
  const typed: Array<string> = []
  for (const key of path) {
    const parent = document.getIn(typed, true)
    if (!isMap(parent)) document.setIn(typed, document.createNode({}))
    const keys = isMap(parent) ? parent.items.map((pair) => String(pair.key)) : []
    typed.push(keys.find((other) => canonical(other) === canonical(key)) ?? key)
  }
  document.setIn(typed, value)
  return document.toString({ lineWidth: 0 })
}
