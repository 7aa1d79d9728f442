import { bare } from "../shell.ts"

/** `elsewhere` is what cannot or must not run here: deploys, uploads, audits, browsers, other toolchains. */
export type Kind = "setup" | "build" | "format" | "check" | "test" | "elsewhere" | "other"

const startsWith = (...programs: ReadonlyArray<string>): RegExp =>
  new RegExp(String.raw`^(?:${programs.join("|").replaceAll(" ", String.raw`\s+`)})(?:\s|$)`)

const ELSEWHERE = startsWith(
  "sudo|apt(?:-get)?|brew|choco|curl|wget|docker(?:-compose)?|gh|aws|gcloud|kubectl|ssh|scp|git (?:push|fetch|clone|tag|config)",
  "codecov|coveralls|codeclimate-test-reporter|goveralls|semantic-release|changeset|twine|goreleaser|gh-pages|vercel|netlify",
  String.raw`aud|snyk|govulncheck|pip-audit|pre-commit|husky|simple-git-hooks|lefthook|corepack|rustup|cross|nvm|npm@\S+`,
  "playwright|cypress|karma|wdio|airtap|zuul|bun|deno",
  "(?:npm|pnpm|yarn) (?:publish|audit|version|login|dlx|global|link|outdated)",
  String.raw`(?:npm|pnpm) .*\s(?:-g|--global)|go (?:install|get|run \S+@\S+)`,
  String.raw`cargo (?:\+\S+|publish|install|audit|deny|miri|bench|fuzz|hack|llvm-cov|tarpaulin|update|.*--target[ =]\S+|.*\s-Z\S*)`,
  String.raw`go test .*-(?:bench|fuzz)\S*|.*\|\s*(?:\S*/)?(?:coveralls|codecov)\S*|.*--(?:watch|watchAll|browser)(?:=true)?`,
)

const SETUP = startsWith(
  String.raw`npm (?:ci|install|i|clean-install)|pnpm (?:install|i)|yarn(?: install)?(?=(?:\s+-\S+)*$)|yarn install`,
  "pip3? install|uv (?:sync|pip|venv)|poetry install|cargo fetch|go mod download",
)

const REWRITES = startsWith(
  String.raw`prettier .*(?<=\s)(?:--write|-w)|(?:eslint|oxlint|standard|xo|ruff|stylelint)\b.*\s--fix|biome .*--(?:write|apply)`,
  String.raw`go fmt|(?:gofmt|goimports|gofumpt) .*(?<=\s)-w|dprint fmt`,
  String.raw`(?:cargo fmt|rustfmt|black|isort|ruff format|oxfmt)(?!.*\s--(?:check|diff|list-different))`,
)

const CHECKS = startsWith(
  "eslint|oxlint|biome|standard|semistandard|ts-standard|xo|jshint|tslint|stylelint|prettier|oxfmt|dprint|knip|publint|attw",
  String.raw`tsd|tstyche|dtslint|vue-tsc|svelte-check|flow|markdownlint\S*|eclint|evalmd|cspell|(?:tsc|tsgo)\b.*--noEmit`,
  "ruff|flake8|pylint|pyflakes|pycodestyle|mypy|pyright|black|isort|codespell|shellcheck",
  "cargo (?:clippy|fmt|check)|go vet|golangci-lint|staticcheck",
)

const TESTS = startsWith(
  String.raw`(?:(?:nyc|c8|istanbul|node|tsx|ts-node|coverage)\s(?:.*[\s/])?)?(?:vitest|jest|_?mocha|tape|tap|ava|uvu|jasmine|borp|pytest|py\.test|unittest)`,
  String.raw`(?:.*\s)?(?:node|tsx)\s(?:.*\s)?--test|react-scripts test|cargo (?:test|t)|go test|prove|bats`,
)

const BUILDS = startsWith("tsc|tsgo|tsup|tsdown|tshy|rollup|rolldown|esbuild|webpack|babel|unbuild|vite build")

const BY_PROGRAM = [
  ["elsewhere", ELSEWHERE],
  ["setup", SETUP],
  ["format", REWRITES],
  ["check", CHECKS],
  ["test", TESTS],
  ["build", BUILDS],
] as const

const LONGEST_COMMAND = 1000

export const kindOfCommand = (command: string): Kind => {
  if (command.length > LONGEST_COMMAND) return "other"
  const text = bare(command)
  return BY_PROGRAM.find(([, pattern]) => pattern.test(text))?.[0] ?? "other"
}

const BY_NAME: ReadonlyArray<readonly [Kind, RegExp]> = [
  [
    "elsewhere",
    /(?:^|[:_-])(?:deploy|publish|release|upload|e2e|browsers?|bench\w*|perf|size|watch|docker|audit|bun|deno)\b/,
  ],
  ["check", /(?:^|[:_-])(?:lint|type-?check|types?|vet|clippy)\b|^check:/],
  ["test", /^(?:tests?|unit|spec)(?:$|[:_-])/],
  ["build", /^(?:build|compile)$/],
]

/** What a package script or a make target is for, going by its name alone. */
export const kindOfName = (name: string): Kind => BY_NAME.find(([, pattern]) => pattern.test(name))?.[0] ?? "other"
