const REDACTED = "[redacted]"

// A word starts after a separator, or after an escape such as `\n` inside a JSON string.
const WORD_START = String.raw`(?<=^|[^\w-]|\\[nrt]|%[0-9A-F]{2})`

// Every pattern fails within a bounded distance or is anchored at a word's start, which keeps the scan linear.
// `x{20}x*` is not `x{20,}` to V8: the second overflows its stack on a run of some megabytes.
const TOKEN_SHAPES = [
  // Inside a word it must have no underscore, or `weighs_each_item_in_the_basket` would be one.
  String.raw`gh[pousr]_(?:[A-Za-z0-9]{20}|(?<=${WORD_START}gh._)\w{20})\w*`,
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
// A long name with no password is a token.
const URL_LOGIN = /:\/\/(?:[^\s/:@[]{0,100}:[^\s/@]{1,200}|[\w-]{20,200})@/g
const AUTHORIZATION =
  /(authorization\\?["']?[ \t]{0,3}[:=][ \t]{0,3}\\?["']?(?:basic|bearer|token)[ \t]{1,8})[\w.~+/=-]+/gi
const LABELLED =
  /(bearer[ \t]{1,8}|(?:(?:api|access|secret|private)[_-]?key|token|secret|passw(?:or)?d)\\?["']?[ \t]{0,3}[:=][ \t]{0,3}\\?["']?)([\w.~+/=-]{12}[\w.~+/=-]*)/gi

const PLACES = ["repo", "git", "cache", "tmp"] as const

// A colour code ends in a letter, and a compiler's flag (`-I/usr/include`) does too.
const PATH_START = String.raw`(?<=^|[^\w.~-]|\\[nrt]|\[[\d;]{1,12}m|\s-[A-Za-z])(?<!\[(?:${PLACES.join("|")})\])`
const HOST_START = String.raw`(?<=^|[^\w./-]|//|\\[nrt])`
const DOMAIN = String.raw`(?:\.[\w-]{1,63}){0,8}`
const NAME = String.raw`[^\s/\\"'\x60:;,<>()[\]{}|]+`
const HOME_PATHS = new RegExp(
  String.raw`(?=/|.:\\)${PATH_START}(?:(?:/var|/mnt/[a-z])?/(?:home|Users)/${NAME}|/root(?![\w.-])|[A-Za-z]:\\{1,2}Users\\{1,2}${NAME})`,
  "g",
)

type Env = Readonly<Record<string, string | undefined>>

const SECRET_NAME = /(?:TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(?:^|_)(?:(?:API_?)?KEY|PAT))$/i
// As `SECRET_KEY_BASE` and `SECRETS_PROVIDER`: the value decides.
const DOUBTFUL_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL/i
const SHORTEST_SECRET = 8
// A word or a date is a setting. Removing it would also spoil our own records, which are full of both.
const SETTING = /^(?:[A-Za-z][a-z]{0,11}(?:[_-][a-z]{1,8})?|\d{4}-\d\d-\d\d)$/

/** The values in an environment that must never be stored. `named` are variables that the config passes to a tool. */
export const secretValues = (env: Env, named: ReadonlyArray<string> = []): ReadonlyArray<string> =>
  Object.entries(env).flatMap(([name, value]) =>
    value !== undefined &&
    value.length >= SHORTEST_SECRET &&
    (SECRET_NAME.test(name) || ((DOUBTFUL_NAME.test(name) || named.includes(name)) && !SETTING.test(value)))
      ? [value]
      : [],
  )

const HOST_VARIABLE = /^(?:(?:HTTPS?|ALL)_PROXY|(?:ANTHROPIC|OPENAI)_BASE_URL|NPM_CONFIG_REGISTRY|PIP_INDEX_URL)$/i

/** This machine's name and the hosts that it is set to use, but for plain words and loopback. */
export const privateHosts = (env: Env, machine: string): ReadonlyArray<string> =>
  Object.entries(env)
    .flatMap(
      ([name, url = ""]) => (HOST_VARIABLE.test(name) && /^(?:\w+:\/\/)?(?:[^/]*@)?([\w.-]+)/.exec(url)?.[1]) || [],
    )
    .concat(machine)
    .filter((host) => host.length >= SHORTEST_SECRET && !SETTING.test(host) && !host.startsWith("127."))

export interface KnownSecrets {
  readonly values?: ReadonlyArray<string>
  /** Home folders that are not under `/home` or `/Users`. */
  readonly homes?: ReadonlyArray<string>
  /** Other folders of this machine. Each becomes its key, as in `[repo]/src`. */
  readonly places?: Readonly<Partial<Record<(typeof PLACES)[number], ReadonlyArray<string>>>>
  readonly hosts?: ReadonlyArray<string>
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")

/** Replaces a name where it is no part of a longer one, so `/srv/al` leaves `/srv/alice` alone. */
const whole = (name: string, standIn: string, before: string, after = ""): ((text: string) => string) => {
  const pattern = new RegExp(String.raw`${escaped(name)}(?<=${before}${escaped(name)})${after}(?![\w-]|\.\w)`, "g")
  return (text) => (text.includes(name) ? text.replace(pattern, standIn) : text)
}

const longestFirst = (a: string, b: string): number => b.length - a.length

/** Removes credentials, and the paths and names of this machine. Linear in the text, and idempotent. */
export const redactor = ({ values = [], homes = [], places, hosts = [] }: KnownSecrets = {}): ((
  text: string,
) => string) => {
  const spellings = values.flatMap((value) => [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
  const literals = [...new Set(spellings)].filter((value) => !REDACTED.includes(value)).sort(longestFirst)
  const folders = [
    ...homes.map((path) => ({ path, standIn: "~" })),
    ...PLACES.flatMap((place) => places?.[place]?.map((path) => ({ path, standIn: `[${place}]` })) ?? []),
  ]
    .map(({ path, standIn }) => ({ path: path.replace(/\/+$/, ""), standIn }))
    // A folder of one segment, such as `/app`, tells nothing, and is too likely to be part of a repository's own path.
    .filter(({ path }) => path.lastIndexOf("/") > 0)
    .sort((a, b) => longestFirst(a.path, b.path))
  const names = [
    ...folders.map(({ path, standIn }) => whole(path, standIn, PATH_START)),
    ...hosts.map((host) => whole(host, "[host]", HOST_START, DOMAIN)),
  ]
  return (text) => {
    const withoutSecrets = literals
      .reduce((rest, literal) => rest.replaceAll(literal, REDACTED), text)
      .replace(TOKENS, REDACTED)
      .replace(URL_LOGIN, `://${REDACTED}@`)
      .replace(AUTHORIZATION, `$1${REDACTED}`)
      // Without a digit it is likelier to be prose or an identifier.
      .replace(LABELLED, (match, label: string, value: string) => (/\d/.test(value) ? label + REDACTED : match))
    return names.reduce((rest, hide) => hide(rest), withoutSecrets).replace(HOME_PATHS, "~")
  }
}

export const redact: (text: string) => string = redactor()
