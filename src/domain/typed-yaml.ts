import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as S from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { closest, distance } from "fastest-levenshtein"
import { parse, YAMLError } from "yaml"
import { switchOf } from "./switch.ts"
import { bounded } from "./text.ts"

export interface Reading {
  /** Even with `ignore`, a key that is one slip away from a known one is refused. */
  readonly unknownKeys: "refuse" | "ignore"
  /** The lists in which `a, b` is two items. Elsewhere, as in a shell line, a comma is only a comma. */
  readonly commaLists: RegExp
}

const canonical = (word: string): string =>
  word
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "")

const isBlank = (value: unknown): boolean =>
  value === null || (typeof value === "string" && /^(?:~|null)?$/i.test(value.trim()))

const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value)

const alternatives = (type: AST.AST): ReadonlyArray<AST.AST> =>
  AST.isUnion(type) ? type.types.filter((member) => !AST.isUndefinedKeyword(member)).flatMap(alternatives) : [type]

const fitMapping = (value: Record<string, unknown>, type: AST.TypeLiteral, path: string, reading: Reading): unknown => {
  const known = type.propertySignatures
  const fitted: Record<string, unknown> = {}
  for (const [key, item] of Object.entries(value)) {
    const property = known.find(({ name }) => canonical(String(name)) === canonical(key))
    if (property === undefined) {
      const nearest = closest(
        key.toLowerCase(),
        known.map(({ name }) => String(name)),
      )
      if (reading.unknownKeys === "ignore" && distance(canonical(key), canonical(nearest)) > 1) continue
      throw new Error(`unknown key "${path}${key}"; the nearest known one is "${path}${nearest}"`)
    }
    const name = String(property.name)
    if (name in fitted) throw new Error(`"${path}${name}" is given twice`)
    if (!isBlank(item)) fitted[name] = fit(item, property.type, `${path}${name}.`, reading)
  }
  return fitted
}

/** Gives each piece of text the type that the schema asks for there, so `007` stays an id and `yes` is true. */
const fit = (value: unknown, wanted: AST.AST, path: string, reading: Reading): unknown => {
  const options = alternatives(wanted)
  const [type = wanted] = options
  if (AST.isRefinement(type)) return fit(value, type.from, path, reading)
  if (AST.isTupleType(type)) {
    const item = type.rest[0]?.type ?? AST.unknownKeyword
    // A fixed first element marks an argument list: one piece of text is then a shell line.
    if (type.elements.length > 0) return typeof value === "string" ? ["sh", "-c", value] : value
    const items = Array.isArray(value)
      ? value
      : typeof value === "string" && reading.commaLists.test(path)
        ? value.split(/[,;]/)
        : [value]
    return items.filter((each) => !isBlank(each)).map((each, index) => fit(each, item, `${path}${index}.`, reading))
  }
  if (AST.isTypeLiteral(type)) {
    // `claude` is short for `{ name: claude }` or `{ agent: claude }`.
    const first = type.propertySignatures.find(({ name }) => name === "name" || name === "agent")?.name
    if (typeof value === "string" && first !== undefined) return { [first]: value.trim() }
    return isMapping(value) && type.indexSignatures.length === 0 ? fitMapping(value, type, path, reading) : value
  }
  if (typeof value !== "string") return value
  const text = value.trim()
  if (AST.isNumberKeyword(type)) return /^\$?-?\d+(?:\.\d+)?$/.test(text) ? Number(text.replace("$", "")) : text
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

const describe = (error: ParseResult.ParseError): string => {
  const problems = new Map<string, Array<string>>()
  for (const { path, message } of ParseResult.ArrayFormatter.formatErrorSync(error)) {
    const subject = path.length === 0 ? "the file" : `"${path.join(".")}"`
    const [, expected, actual] = /^Expected (.*?), actual (.*)$/s.exec(message) ?? []
    const lead = actual === undefined ? subject : `${subject} is ${bounded(actual, 80)}, but must be`
    if (expected !== "undefined") problems.set(lead, [...(problems.get(lead) ?? []), inWords(expected ?? message)])
  }
  return [...problems].map(([lead, wanted]) => `${lead} ${wanted.join(" or ")}`).join("; ")
}

/** The parser's message, with the line that it points to. */
const inOneLine = (error: unknown, text: string): string => {
  const [said = ""] = (error instanceof Error ? error.message : String(error)).split("\n", 1)
  const line = error instanceof YAMLError ? text.split("\n")[(error.linePos?.[0].line ?? 0) - 1]?.trim() : undefined
  return line ? `${said} ${JSON.stringify(bounded(line, 80))}` : said.replace(/:$/, "")
}

/** No-break spaces come from pasting, and tabs from editors; YAML takes neither as indentation. */
const withPlainIndents = (text: string): string =>
  text.replaceAll("\u00a0", " ").replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", "  "))

/** YAML as people type it: keys in any case, one item for a list, `yes` for true. */
export const readTyped = <A, I>(text: string, schema: S.Schema<A, I>, reading: Reading): Either.Either<A, string> =>
  Either.try({
    try: () => {
      const value: unknown = parse(withPlainIndents(text), { schema: "failsafe", merge: true, logLevel: "error" })
      return fit(isBlank(value) ? {} : value, AST.encodedBoundAST(schema.ast), "", reading)
    },
    catch: (error) => inOneLine(error, text),
  }).pipe(Either.flatMap((value) => Either.mapLeft(S.decodeUnknownEither(schema, { errors: "all" })(value), describe)))
