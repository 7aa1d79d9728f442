const REDACTED = "[redacted]"

// A word starts after a separator, or after an escape such as `\n` inside a JSON string.
const WORD_START = String.raw`(?<=^|[^\w-]|\\[nrt]|%[0-9A-F]{2})`

// Every pattern fails within a bounded distance or is anchored at a word's start, which keeps the scan linear.
// `x{20}x*` is not `x{20,}` to V8: the second overflows its stack on a run of some megabytes.
const TOKEN_SHAPES = [
  String.raw`gh[pousr]_[A-Za-z0-9_]{20}[A-Za-z0-9_]*`,
  String.raw`github_pat_\w{20}\w*`,
  String.raw`glpat-[\w-]{20}[\w-]*`,
  String.raw`npm_[A-Za-z0-9]{30}[A-Za-z0-9]*`,
  String.raw`sk-(?:ant|or-v1|proj|svcacct)-[\w-]{16}[\w-]*`,
  String.raw`[sr]k_live_[A-Za-z0-9]{16}[A-Za-z0-9]*`,
  String.raw`xox[abeprs]-[A-Za-z0-9-]{16}[A-Za-z0-9-]*`,
  String.raw`A[KS]IA[A-Z0-9]{16}`,
  String.raw`AIza[\w-]{35}[\w-]*`,
  String.raw`hf_[A-Za-z0-9]{30}[A-Za-z0-9]*`,
  String.raw`sk-(?<=${WORD_START}sk-)[A-Za-z0-9]{20}[A-Za-z0-9]*`,
  String.raw`eyJ(?<=${WORD_START}eyJ)[\w-]{10,2000}\.eyJ[\w-]{10}[\w-]*(?:\.[\w-]*)?`,
  String.raw`-----BEGIN [A-Z ]{0,30}PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----|$)`,
]

/** Credentials that are known by their shape alone. The gate's secrets check uses it too. */
export const tokenPattern = (): RegExp => new RegExp(TOKEN_SHAPES.join("|"), "g")

const TOKENS = tokenPattern()
const URL_LOGIN = /:\/\/[^\s/:@[]{0,100}:[^\s/@]{1,200}@/g
const AUTHORIZATION =
  /(authorization\\?["']?[ \t]{0,3}[:=][ \t]{0,3}\\?["']?(?:basic|bearer|token)[ \t]{1,8})[\w.~+/=-]+/gi
const LABELLED =
  /(bearer[ \t]{1,8}|(?:api[_-]?key|access[_-]?key|token|secret|passw(?:or)?d)\\?["']?[ \t]{0,3}[:=][ \t]{0,3}\\?["']?)([\w.~+/=-]{12}[\w.~+/=-]*)/gi

const PATH_START = String.raw`(?<=^|[^\w.~-]|\\[nrt])`
const NAME = String.raw`[^\s/\\"'\x60:;,<>()[\]{}|]+`
const HOME_PATHS = new RegExp(
  String.raw`${PATH_START}(?:(?:/var|/mnt/[a-z])?/(?:home|Users)/${NAME}|/root(?![\w.-])|[A-Za-z]:\\{1,2}Users\\{1,2}${NAME})`,
  "g",
)

const SECRET_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|(?:^|_)(?:API_?)?KEY$|(?:^|_)PAT$/i
const SHORTEST_SECRET = 8
// A word or a date is a setting. Removing it would also spoil our own records, which are full of both.
const SETTING = /^(?:[A-Za-z][a-z]{0,11}(?:[_-][a-z]{1,8})?|\d{4}-\d\d-\d\d)$/

/** The values in an environment that must never be stored. `named` are variables that the config passes to a tool. */
export const secretValues = (
  env: Readonly<Record<string, string | undefined>>,
  named: ReadonlyArray<string> = [],
): ReadonlyArray<string> =>
  Object.entries(env).flatMap(([name, value]) =>
    value !== undefined &&
    value.length >= SHORTEST_SECRET &&
    (SECRET_NAME.test(name) || (named.includes(name) && !SETTING.test(value)))
      ? [value]
      : [],
  )

export interface KnownSecrets {
  readonly values?: ReadonlyArray<string>
  /** Home folders that are not under `/home` or `/Users`. */
  readonly homes?: ReadonlyArray<string>
}

/** Removes credentials and home paths. Linear in the text, and idempotent. */
export const redactor = ({ values = [], homes = [] }: KnownSecrets = {}): ((text: string) => string) => {
  const spellings = values.flatMap((value) => [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
  const literals = [...new Set(spellings)]
    .filter((value) => !REDACTED.includes(value))
    .sort((a, b) => b.length - a.length)
  // A home of one segment, such as `/app`, is too likely to be part of a repository's own path.
  const folders = homes.filter((home) => home.split("/").filter(Boolean).length > 1)
  return (text) => {
    const withoutSecrets = literals
      .reduce((rest, literal) => rest.replaceAll(literal, REDACTED), text)
      .replace(TOKENS, REDACTED)
      .replace(URL_LOGIN, `://${REDACTED}@`)
      .replace(AUTHORIZATION, `$1${REDACTED}`)
      // Without a digit it is likelier to be prose or an identifier.
      .replace(LABELLED, (whole, label: string, value: string) => (/\d/.test(value) ? label + REDACTED : whole))
    return folders.reduce((rest, home) => rest.replaceAll(home, "~"), withoutSecrets).replace(HOME_PATHS, "~")
  }
}

export const redact: (text: string) => string = redactor()

/** Applies a redactor to every string of a JSON value. */
export const redactValue = <A>(value: A, redactText: (text: string) => string): A =>
  JSON.parse(JSON.stringify(value), (_, item: unknown) => (typeof item === "string" ? redactText(item) : item)) as A
