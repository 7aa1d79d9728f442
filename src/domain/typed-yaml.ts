import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as S from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { closest } from "fastest-levenshtein"
import { parse } from "yaml"
import { switchOf } from "./switch.ts"

export interface Reading {
  readonly unknownKeys: "refuse" | "ignore"
  /** Whether `a, b` is a list of two. Off for shell lines, which may hold commas. */
  readonly commaLists?: boolean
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
  AST.isUnion(type) ? type.types.filter((member) => !AST.isUndefinedKeyword(member)) : [type]

const fitMapping = (value: Record<string, unknown>, type: AST.TypeLiteral, path: string, reading: Reading): unknown => {
  const known = type.propertySignatures
  const fitted: Record<string, unknown> = {}
  for (const [key, item] of Object.entries(value)) {
    const property = known.find(({ name }) => canonical(String(name)) === canonical(key))
    if (property === undefined) {
      if (reading.unknownKeys === "ignore") continue
      const nearest = closest(
        key.toLowerCase(),
        known.map(({ name }) => String(name)),
      )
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
      : typeof value === "string" && reading.commaLists
        ? value.split(/[,;]/)
        : [value]
    return items.filter((each) => !isBlank(each)).map((each, index) => fit(each, item, `${path}${index}.`, reading))
  }
  if (AST.isTypeLiteral(type)) {
    if (typeof value === "string" && type.propertySignatures[0]?.name === "name") return { name: value }
    return isMapping(value) && type.indexSignatures.length === 0 ? fitMapping(value, type, path, reading) : value
  }
  if (typeof value !== "string") return value
  const text = value.trim()
  if (AST.isNumberKeyword(type)) return /^\$?-?\d+(?:\.\d+)?$/.test(text) ? Number(text.replace("$", "")) : text
  if (AST.isBooleanKeyword(type)) return switchOf(text) ?? text
  return (
    options.filter(AST.isLiteral).find(({ literal }) => canonical(String(literal)) === canonical(text))?.literal ?? text
  )
}

const describe = (error: ParseResult.ParseError): string => {
  const byPath = new Map<string, Array<string>>()
  for (const { path, message } of ParseResult.ArrayFormatter.formatErrorSync(error)) {
    if (!message.startsWith("Expected undefined"))
      byPath.set(path.join("."), [...(byPath.get(path.join(".")) ?? []), message])
  }
  return [...byPath]
    .map(([path, messages]) => {
      const [, actual = ""] = /, actual (.*)$/s.exec(messages[0] ?? "") ?? []
      const expected = messages
        .map((message) => message.replace(/^Expected |, actual .*$/gs, ""))
        .map((each) =>
          each.startsWith("{") || each.startsWith("(") || each.startsWith("Struct") ? "keys with values" : each,
        )
      return actual === ""
        ? `"${path}" ${messages.join("; ")}`
        : `${path === "" ? "the file" : `"${path}"`} is ${actual.slice(0, 80)}, but must be ${expected.join(" or ")}`
    })
    .join("; ")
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
    catch: (error) =>
      (error instanceof Error ? error.message : String(error)).split("\n", 1).join("").replace(/:$/, ""),
  }).pipe(Either.flatMap((value) => Either.mapLeft(S.decodeUnknownEither(schema, { errors: "all" })(value), describe)))
