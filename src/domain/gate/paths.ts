import type { VerifyConfig } from "../config/schema.ts"
import { matcherOf } from "../toolchain/globs.ts"

/** `docs` also stands for housekeeping: what no run depends on. */
export type FileClass = keyof VerifyConfig["classes"]

const anyOf = (...patterns: ReadonlyArray<RegExp>): RegExp =>
  new RegExp(`(?:^|/)(?:${patterns.map(({ source }) => source).join("|")})`, "i")

const FIXTURE = anyOf(/(?:_{0,2}fixtures?_{0,2}|test[-_]?data|__snapshots__|snapshots|__mocks__)\//, /[^/]+\.snap$/)

const HARNESS = anyOf(
  // What reviews the change, and what CI runs.
  /\.(?:school|claude|codex|cursor|gemini|pi|hermes|entire|agents|circleci|buildkite|ci|husky|githooks)\//,
  /\.github\/(?:workflows\/|actions\/|instructions\/|copilot-instructions)/,
  /(?:(?:AGENTS|CLAUDE|GEMINI)(?:\.\w+)?\.md|CODEOWNERS|\.cursorrules|\.mcp\.json|Jenkinsfile)$/,
  /\.(?:gitlab-ci|travis|pre-commit-config|golangci)\.\w+$/,
  /(?:\.gitattributes|\.gitmodules|\.envrc|\.env(?:\.test\w*)?|\.tool-versions|\.?mise\.toml)$/,
  /(?:(?:GNU)?makefile|justfile|Taskfile\.ya?ml|Rakefile|CMakeLists\.txt|[^/]+\.mk|[^/]+\.nix|flake\.lock)$/,
  /(?:run[-_]?)?tests?\.(?:sh|bash)$|scripts?\/(?:run[-_]?)?(?:tests?|lint|check|ci)(?:\.\w+)?$/,
  // JavaScript.
  /(?:node_modules|\.yarn)\/|patches\/.+\.(?:patch|diff)$/,
  /\.(?:npm|yarn|nvm|mocha|babel|swc|nyc|c8|tap|eslint|oxlint|prettier|oxfmt)(?:rc|ignore)(?:\.\w+)?$/,
  /(?:jest|vitest|vite|babel|eslint|ava|karma|playwright|node)\.(?:[\w-]+\.)?(?:config|conf|workspace|setup)\.[\w.]+$/,
  /(?:\.pnpmfile\.cjs|\.pnp\.\w+|pnpm-workspace\.yaml|mocha\.opts|\.node-version|bunfig\.toml)$/,
  /(?:[jt]sconfig[\w.-]*|biome|turbo|nx|lerna|deno)\.jsonc?$/,
  // Python.
  /(?:conftest|noxfile|(?:site|user)customize)\.py$|(?:\.?pytest|tox|\.?mypy)\.(?:ini|toml)$|[^/]+\.(?:pth|pyc)$/,
  /(?:setup\.cfg|\.coveragerc|\.flake8|\.?pylintrc|\.?ruff\.toml|uv\.toml|pip\.conf|\.python-version)$/,
  /(?:\.?venv|site-packages|[^/]+\.(?:dist|egg)-info)\//,
  // Rust and Go.
  /\.cargo\/|(?:rust-toolchain(?:\.toml)?|\.?clippy\.toml|nextest\.toml|go\.work|go\.env)$/,
)

/** Only harness at the top: these are found before the runner's own modules, or run before the build. */
const TOP_HARNESS =
  /^(?:(?:src\/|tests?\/)?(?:_?pytest|unittest|pluggy|doctest)(?:\.py$|\/)|vendor\/|setup\.py$|(?:(?:crates\/)?(?!src\/)[^/]+\/)?build\.rs$)/

const TEST_FILE = anyOf(
  /[^/]+[._-](?:tests?|spec|test-d)\.(?:[cm]?[jt]sx?|py|go|rs|rb|exs|php|sh|c|cc|cpp)$/,
  /test_[^/]+\.py$|test-[^/]+\.[cm]?[jt]s$|tests?\.(?:[cm]?[jt]s|py|rs)$|[^/]+\.(?:bats|t)$/,
)
const TEST_FOLDER = anyOf(/(?:tests?|__tests__|spec|e2e|test[-_]?(?:utils?|helpers?|support))\//)

const DEPENDENCY = anyOf(
  /(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.(?:work\.)?sum|go\.mod)$/,
  /(?:yarn|bun|Cargo|poetry|uv|pdm|Pipfile|Gemfile|composer)\.lock$|Pipfile$/,
  /[\w.-]*(?:requirements|constraints)[\w.-]*\.(?:txt|in)$|requirements\/[^/]+\.(?:txt|in)$/,
)

const DOCS = anyOf(
  /[^/]+\.(?:md|mdx|markdown|rst|adoc)$/,
  /(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGELOG|CHANGES|HISTORY|NEWS)(?:-\w+)?(?:\.txt)?$/,
  /\.(?:gitignore|editorconfig|mailmap|dockerignore|git-blame-ignore-revs|readthedocs\.ya?ml)$/,
  /\.(?:all-contributorsrc|zenodo\.json|release-please-manifest\.json)$/,
  /\.(?:github|vscode|idea|changeset)\/|(?:CITATION\.cff|renovate\.json5?|mkdocs\.ya?ml|\.?codecov\.ya?ml)$/,
)
const TOP_DOCS = /^(?:docs?|examples?|bench(?:es|marks?)?|changelog\.d|man)\/|^[^/]+\.(?:png|jpe?g|gif|svg)$|^VERSION$/

export const isCode = (path: string): boolean => /\.(?:[cm]?[jt]sx?|py|go|rs)$/.test(path)

export const isFixture = (path: string): boolean => FIXTURE.test(path)

/** A file's class by its path alone. The order matters: a `conftest.py` among tests is still harness. */
export const classOfPath = (path: string): FileClass => {
  if (isFixture(path) && !/(?:^|\/)(?:conftest\.py$|node_modules\/|\.(?:school|github)\/)/.test(path)) return "test"
  if (HARNESS.test(path) || TOP_HARNESS.test(path)) return "harness"
  if (DEPENDENCY.test(path)) return "dependency"
  if (TEST_FILE.test(path) || (TEST_FOLDER.test(path) && !/(?:^|\/)README[^/]*$/i.test(path))) return "test"
  return DOCS.test(path) || TOP_DOCS.test(path) ? "docs" : "source"
}

const MAY_BE_TEST = /test|spec|fixture|snap|mock|e2e|\.(?:t|bats)$/i

/** Quick on the many paths that are plainly not tests. */
export const isTestPath = (path: string): boolean => MAY_BE_TEST.test(path) && classOfPath(path) === "test"

const STRICTEST_FIRST = ["harness", "test", "source", "dependency", "docs"] as const

/** The class that `verify.classes` gives a path, if any. */
export const classOverride = (globs: VerifyConfig["classes"]): ((path: string) => FileClass | undefined) => {
  const matchers = STRICTEST_FIRST.filter((name) => globs[name].length > 0).map((name) => {
    const folders = globs[name].map((glob) => `${glob.replace(/\/$/, "")}/**`)
    return { name, matches: matcherOf([...globs[name], ...folders]) }
  })
  return (path) => matchers.find(({ matches }) => matches(path))?.name
}
