import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { stringify } from "yaml"
import { detect } from "../../src/domain/toolchain/detect/detect.ts"
import { recipeOf } from "../../src/domain/toolchain/setup/recipe.ts"
import { cargoRoutes, routeVariables } from "../../src/domain/toolchain/setup/registry.ts"
import { risksIn } from "../../src/domain/toolchain/setup/trust.ts"
import { treeOf } from "../../src/domain/toolchain/tree.ts"

const tree = (files) => treeOf(Object.keys(files), new Map(Object.entries(files)))
const found = (files, ...tools) => detect(tree(files), new Set(tools))
const scripts = (table, more = {}) => JSON.stringify({ scripts: table, ...more })
const ci = (steps, job = {}, on: unknown = ["push"]) => ({
  ".github/workflows/ci.yml": stringify({
    on,
    jobs: { test: { "runs-on": "ubuntu-latest", ...job, steps: steps.map((run) => (run.run ? run : { run })) } },
  }),
})
const MOCHA = { "package.json": scripts({ test: "mocha" }) }

describe("from manifests", () => {
  it.each([
    [
      { ...MOCHA, "package-lock.json": "" },
      { setup: ["npm ci"], commands: ["npm test"] },
    ],
    [
      { "package.json": scripts({ test: "mocha" }, { packageManager: "yarn@4.5.0" }), "yarn.lock": "" },
      { setup: ["yarn install --immutable"], commands: ["yarn test"] },
    ],
    [
      { ...MOCHA, "pnpm-lock.yaml": "" },
      { setup: ["pnpm install --frozen-lockfile"], commands: ["pnpm test"] },
    ],
    [
      { ...MOCHA, "yarn.lock": "", ".yarnrc.yml": "" },
      { setup: ["yarn install --immutable"], commands: ["yarn test"] },
    ],
    [{ "package.json": scripts({ test: `echo "Error: no test specified" && exit 1` }) }, { commands: [] }],
    [{ "package.json": scripts({ test: "./run-everything" }) }, { commands: ["npm test"] }],
    [
      { "go.mod": "", "v2/go.mod": "", "examples/go.mod": "" },
      { commands: ["go test ./...", "cd v2 && go test ./..."] },
    ],
    [{ "Cargo.toml": "[workspace]", "a/Cargo.toml": "" }, { commands: ["cargo test --workspace"] }],
    [{ "tests/test_a.py": "" }, { commands: ["python3 -m unittest discover -s tests"] }],
    [
      { "pyproject.toml": `[project.optional-dependencies]\ntest = ["pytest"]` },
      { setup: ["pip install -e '.[test]' pytest"], commands: ["pytest"] },
    ],
    [{ Makefile: "all:\n\tcc a.c\ncheck: all\n\t./a.out" }, { commands: ["make check"] }],
    [
      { "web/package.json": MOCHA["package.json"], "api/go.mod": "" },
      {
        setup: ["cd web && npm install", "cd api && go mod download"],
        commands: ["cd web && npm test", "cd api && go test ./..."],
      },
    ],
    [
      { "package.json": scripts({}, { workspaces: ["p/*"] }), "p/a/package.json": MOCHA["package.json"] },
      { setup: ["npm install"], commands: ["npm test --workspaces --if-present"] },
    ],
    [
      { "package.json": "{}", "pnpm-workspace.yaml": "packages: [p/*]", "p/a/package.json": MOCHA["package.json"] },
      { commands: ["pnpm --no-bail -r --if-present test"] },
    ],
    [{ "README.md": "" }, { setup: [], commands: [] }],
  ])("%j", (files, expected) => expect(found(files)).toMatchObject(expected))

  it("takes linters and audits out of the test script", () => {
    const table = { pretest: "npm run lint", lint: "eslint .", test: "tsc && nyc tape t.js", posttest: "npm audit" }
    expect(found({ "package.json": scripts(table) })).toMatchObject({
      checks: ["npm run lint"],
      commands: ["npm exec -c 'tsc && nyc tape t.js'"],
    })
  })

  it("runs each suite by itself, so that a failing one hides no other", () => {
    const table = { test: "npm run test:a && npm run test:b", "test:a": "jest", "test:b": "mocha" }
    expect(found({ "package.json": scripts(table) }).commands).toEqual(["npm run test:a", "npm run test:b"])
  })

  it("takes for a formatter only what rewrites files", () => {
    expect(found({ "package.json": scripts({ format: "prettier --check ." }) }).format).toEqual([])
    expect(found({ "package.json": scripts({ format: "prettier --write ." }) }).format).toEqual(["npm run format"])
  })

  it("builds with the project's own install scripts, but installs no git hooks", () => {
    const table = { postinstall: "patch-package", prepare: "husky && node generate.js", build: "tsc" }
    expect(found({ "package.json": scripts(table) }).build).toEqual(["npm exec -c 'node generate.js'", "npm run build"])
  })
})

describe("from workflows", () => {
  const table = { test: "jest", unit: "jest unit", coverage: "jest unit --coverage", lint: "eslint .", build: "tsc" }
  const project = { "package.json": scripts(table), "package-lock.json": "" }

  it("keeps the steps that can run here", () => {
    const steps = [
      "npm i -g npm@11\nnpm ci --legacy-peer-deps",
      "npm run build && npm run lint",
      { run: "npm run unit", env: { TZ: "Asia/Tokyo", TOKEN: "${{ secrets.TOKEN }}" } },
      { run: "npm run coverage", env: { TZ: "Asia/Tokyo" } },
      "npx jest --shard ${{ matrix.shard }}",
      { run: "npx jest windows", if: "runner.os == 'Windows'" },
      "npx playwright test",
      "npx codecov",
      "npm publish",
    ]
    expect(found({ ...project, ...ci(steps) })).toEqual({
      setup: ["npm ci --legacy-peer-deps"],
      build: ["npm run build"],
      format: [],
      checks: ["npm run lint"],
      commands: ["TZ=Asia/Tokyo npm run unit"],
    })
  })

  it.each([
    ci(["npm run unit"], { "runs-on": "windows-latest" }),
    ci(["npm run unit"], {}, { push: { tags: ["v*"] } }),
    ci(["npm run ${{ matrix.script }}"]),
    { ".github/workflows/ci.yml": "jobs: [" },
  ])("falls back on the manifest for %j", (workflow) => {
    expect(found({ ...project, ...workflow }).commands).toEqual(["npm test"])
  })

  it("follows working directories, and leaves out a linter that is not installed", () => {
    const job = { defaults: { run: { "working-directory": "api" } } }
    const files = { "api/go.mod": "", ...ci(["golangci-lint run", "go vet ./...", "go test -race ./..."], job) }
    expect(found(files)).toMatchObject({
      checks: ["cd api && go vet ./..."],
      commands: ["cd api && go test -race ./..."],
    })
  })
})

describe("a setup's recipe", () => {
  const recipe = (files, ...lines) => recipeOf(lines, { tree: tree(files), tools: new Set() }, true)

  it("holds manifests, lockfiles, patches and local packages, and no source", () => {
    const files = {
      "package.json": scripts({ postinstall: "patch-package" }, { dependencies: { a: "file:vendor/a" } }),
      "package-lock.json": "",
      "patches/a.patch": "",
      "vendor/a/index.js": "",
      "src/index.js": "",
    }
    expect(recipe(files, "npm ci && npm run build")).toMatchObject({
      inputs: ["package-lock.json", "patches/a.patch", "vendor/a/index.js"],
      fetch: ["npm ci --ignore-scripts"],
      uncached: ["(npm run build)"],
    })
  })

  it("stands in for a workspace's programs, where a file can be", () => {
    const files = {
      "package.json": scripts({}, { workspaces: ["p/*"] }),
      "p/a/package.json": scripts({}, { bin: "cli.js" }),
      "p/b/package.json": scripts({}, { bin: { inner: "package.json/x" } }),
      "p/c/package.json": scripts({}, { bin: "../../../outside" }),
    }
    const paths = recipe(files, "npm ci").written.map(([path]) => path)
    expect(paths.filter((path) => !(path in files))).toEqual(["p/a/cli.js"])
  })

  it("installs what a Python project needs, and not the project", () => {
    const files = {
      "pyproject.toml": `[project]\nname = "me"\ndependencies = ["a"]\n[project.optional-dependencies]\ntest = ["me[more]"]\nmore = ["b>1"]`,
      "dev.txt": "-r base.txt # all\n-e .",
      "base.txt": "c",
    }
    expect(recipe(files, "pip install -e '.[test]'", "python -m pip install -U -r dev.txt").written[0][1]).toBe(
      "a\nb>1\nc",
    )
  })

  it("reads once a list of requirements, or an extra, that includes itself", () => {
    const files = {
      "pyproject.toml": `[project]\nname = "me"\n[project.optional-dependencies]\nall = [${'"me[all]", '.repeat(50)}"b"]`,
      "dev.txt": `${"-r dev.txt\n".repeat(50)}a\n.[all]`,
    }
    expect(recipe(files, "pip install -r dev.txt").written[0][1]).toBe("a\nb")
  })

  it("sees a risk to the caller's logins in a dependency on git, and none in a version", () => {
    const dependencies = { a: "^1.0.0", b: "someone/b", c: "npm:@scope/c@1" }
    expect(risksIn("package.json", () => JSON.stringify({ dependencies }))).toEqual(["someone/b"])
  })

  it("passes on the way to a registry without its login", () => {
    const env = { HTTPS_PROXY: "http://me:pw@proxy.test", PIP_CERT: "/ca.pem", NPM_TOKEN: "secret" }
    expect(routeVariables(env)).toEqual({ HTTPS_PROXY: "http://proxy.test", PIP_CERT: "/ca.pem" })
    const routes = cargoRoutes(`[registries.own]\nindex = "https://own.test"\ntoken = "secret"\n[build]\njobs = 1`)
    expect(routes.trim()).toBe(`[registries.own]\nindex = "https://own.test"`)
  })
})

it("never throws, whatever the files hold", () => {
  const words = [
    "npm",
    "run",
    "test",
    "make",
    "&&",
    "cd",
    "..",
    "'",
    '"',
    "${",
    "(",
    "pip install",
    "-r",
    "[",
    "\n",
    "!",
  ]
  const line = fc.array(fc.constantFrom(...words)).map((some) => some.join(" "))
  const value = fc.oneof(line, fc.array(line), fc.jsonValue())
  const files = fc.record({
    "package.json": fc
      .record({ scripts: fc.dictionary(fc.constantFrom("test", "pretest"), value), workspaces: value })
      .map(JSON.stringify),
    ".github/workflows/ci.yml": fc.array(line).map((steps) => Object.values(ci(steps))[0]),
    Makefile: line.map((text) => `test: test\n\t${text}`),
    "pyproject.toml": fc.string(),
    "Cargo.toml": fc.string(),
    "requirements.txt": line,
    "test_a.py": fc.constant(""),
    "setup.py": line.map((text) => `install_requires=[${text}`),
    "setup.cfg": line.map((text) => `[options]\ninstall_requires =${text}`),
    "tox.ini": line.map((text) => `[testenv]\ndeps =${text}`),
  })
  fc.assert(
    fc.property(files, line, (some, setup) => {
      const { inputs } = recipeOf([...found(some).setup, setup], { tree: tree(some), tools: new Set() }, true)
      expect(inputs.filter((path) => !(path in some))).toEqual([])
    }),
    { seed: 1, numRuns: 200 },
  )
})
