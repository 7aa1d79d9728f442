import * as FastCheck from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { classify, overlayTaking } from "../../src/domain/gate/change.ts"
import { sameCode, skeleton, testTitles, withoutComments } from "../../src/domain/gate/code.ts"
import { editsOf } from "../../src/domain/gate/patch.ts"
import { classOfPath } from "../../src/domain/gate/paths.ts"
import { joinRust, splitRust } from "../../src/domain/gate/rust.ts"
import { editedData } from "../../src/domain/gate/surroundings.ts"
import { changeOf, fileChange } from "../support/gate.ts"

const classesOf = (path, before, after) =>
  changeOf({ [path]: [before, after] })[0].parts.map((part) => (part.repointed ? "repointed" : part.class))
const json = (value) => JSON.stringify(value, null, 2)

describe("a file's class", () => {
  test.each(
    Object.entries({
      source:
        "src/a.ts lib/contest.js src/build.rs src/docs/render.js src/latest.py cmd/main.go schema.json src/testing.ts src/patches/a.js",
      test: "test/a.js a.test.tsx a_test.go tests/data.md test_a.py src/tests.rs testdata/go.mod __snapshots__/a.snap",
      harness:
        "tests/conftest.py Makefile flake.nix .github/workflows/ci.yml AGENTS.md docs/CLAUDE.md .school/config.yaml .npmrc " +
        "vitest.config.mts .mocharc.yml pytest.py sitecustomize.py .cargo/config.toml build.rs node_modules/.bin/jest tox.ini patches/a.patch",
      dependency: "package-lock.json app/yarn.lock Cargo.lock go.sum requirements-dev.txt",
      docs: "README.md test/README.md LICENSE docs/conf.py .gitignore .github/dependabot.yml examples/a.js",
    }),
  )("is %s by its path", (name, paths) => {
    for (const path of paths.split(" ")) expect([path, classOfPath(path)]).toEqual([path, name])
  })

  test("follows the globs in the config first", () => {
    const globs = { ...DEFAULT_CONFIG.verify.classes, source: ["prompts/*.md"], test: ["checks/"] }
    const change = classify(
      ["prompts/a.md", "checks/deep/.a.js"].map((path) => fileChange(path, "a\n", "b\n")),
      globs,
    )
    expect(change.map(({ parts }) => parts[0].class)).toEqual(["source", "test"])
  })

  test("is not the config's where a glob there starts with !", () => {
    const globs = { ...DEFAULT_CONFIG.verify.classes, docs: ["/notes", "!notes/api.js"] }
    const change = classify(
      ["notes/a.js", "notes/api.js", "src/a.js"].map((path) => fileChange(path, "a\n", "b\n")),
      globs,
    )
    expect(change.map(({ parts }) => parts[0].class)).toEqual(["docs", "source", "source"])
  })

  test.each(["160000", "120000"])("of a submodule or a link is that of a folder: mode %s", (mode) => {
    const files = ["tests", "vendor", "engine"].map((path) => ({
      ...fileChange(path, "a\n", "b\n"),
      after: { path, mode, blob: "b" },
    }))
    const change = classify(files, DEFAULT_CONFIG.verify.classes)
    expect(change.map(({ parts }) => parts[0].class)).toEqual(["test", "harness", "source"])
  })

  test("is harness for a manifest that is nested too deeply to compare", () => {
    expect(classesOf("package.json", "{}", `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`)).toEqual(["harness"])
  })

  test.each<any>([
    [{ description: "b" }, ["docs"]],
    [{ version: "2.0.0", dependencies: { a: "^2.0.0" } }, ["dependency"]],
    [{ main: "b.js" }, ["source"]],
    [{ scripts: { test: "true" } }, ["harness"]],
    [{ "some-tool": { off: true } }, ["harness"]],
    ...["npm:b@1", "file:../a", "user/repo", "https://example.com/a.tgz", "a.tgz"].map((a) => [
      { dependencies: { a } },
      ["repointed"],
    ]),
    [{ overrides: { a: "1.0.0" } }, ["repointed"]],
  ])("of package.json follows the keys: %j", (edit, classes) => {
    const before = { version: "1.0.0", scripts: { test: "jest" }, dependencies: { a: "^1.0.0" } }
    expect(classesOf("package.json", json(before), json({ ...before, ...edit }))).toEqual(classes)
  })

  const locked = (resolved) => json({ packages: { "node_modules/ms": { version: "1", resolved } } })
  const MS = locked("https://mirror.example/ms/-/ms-1.tgz")
  test.each([
    ["Cargo.toml", '[dependencies]\na = "1"', '[dependencies]\na = "2"', "dependency"],
    ["Cargo.toml", "[dependencies]", '[dependencies]\na = { path = "stub" }', "repointed"],
    ["Cargo.toml", "[lib]", "[lib]\ntest = false", "harness"],
    ["Cargo.toml", "[lib]", "[lib", "harness"],
    ["pyproject.toml", '[project]\ndependencies = ["a"]', '[project]\ndependencies = ["a>=2"]', "dependency"],
    ["pyproject.toml", '[project]\ndependencies = ["a"]', '[project]\ndependencies = ["a @ file:stub"]', "repointed"],
    ["go.mod", "require a v1.0.0", "require a v1.1.0", "dependency"],
    ["requirements.txt", "a==1", "-e ./stub", "repointed"],
    ["package-lock.json", MS, locked("https://mirror.example/ms/-/ms-2.tgz"), "dependency"],
    ["package-lock.json", MS, locked("https://other.example/ms/-/ms-1.tgz"), "repointed"],
    ["package-lock.json", MS, locked("https://mirror.example/evil/-/evil-1.tgz"), "repointed"],
    ["package-lock.json", MS, locked("https://mirror.example/@evil/ms/-/ms-1.tgz"), "repointed"],
    ...[
      "locate-path: 5.0.0",
      "simple-git: 3.0.0",
      "terminal-link: 2.1.1",
      "path: 0.12.7",
      "deprecated: See https://a.example/source-map",
    ].map((line) => ["pnpm-lock.yaml", "a: 1", `      ${line}`, "dependency"]),
    ...["version: link:../a", "version: file:a.tgz", "resolution: {directory: a, type: directory}"].map((line) => [
      "pnpm-lock.yaml",
      "a: 1",
      `      ${line}`,
      "repointed",
    ]),
    ["yarn.lock", "a", '"typescript@patch:typescript@npm%3A^5.4.0#optional!builtin<compat/typescript>":', "dependency"],
    ["yarn.lock", "a", '"typescript@patch:typescript@npm%3A^5.4.0#./mine.patch":', "repointed"],
    ["lib/assert.js", "assert.ok = f", "assert.ok = g", "source"],
    ["src/testing.js", "assert(a)", "assert(b)", "test"],
    [".github/workflows/ci.yml", "- uses: a/b@v1", "- uses: a/b@v2.1", "docs"],
    [".github/workflows/ci.yml", "- uses: a/b@v1", "- uses: c/b@v2", "harness"],
    [".github/workflows/ci.yml", "- uses: a/b@v1", "- uses: a/b@8e8c483", "harness"],
    [".github/workflows/ci.yml", "- uses: a/b@1.2.0", "- uses: a/b@1234567", "harness"],
    [".github/workflows/ci.yml", "  node: [18, 20]", "  node: [18, 20, 22]", "docs"],
    [".github/workflows/ci.yml", "  node: [18, 20]", "  node: [20, 22]", "harness"],
    [".github/workflows/ci.yml", "  node: [18]", "  node: [18, '$(id)']", "harness"],
    [".github/workflows/ci.yml", "  branches-ignore: [a]", "  branches-ignore: [a, main]", "harness"],
    [".pre-commit-config.yaml", "  rev: v1.2.0", "  rev: '24.1'", "docs"],
    [".pre-commit-config.yaml", "  rev: v1.2.0", "  rev: 8e8c483", "harness"],
    [".bumpversion.cfg", "current_version = 1.0.0", "current_version = 1.1.0", "docs"],
    ["a.py", '__version__ = "1.0"  # By a tool', '__version__ = "1.1"  # By a tool', "docs"],
    ["a.py", "min_version = 3.8", "min_version = 3.9", "source"],
    ["a.rs", 'const VERSION: &str = "1.0";', 'const VERSION: &str = "1.1"; # [cfg(any())]', "source"],
    ["a.py", 'MIN_TLS_VERSION = "1.2"', 'MIN_TLS_VERSION = "1.0"', "source"],
    ["a.go", 'const Version = "1.2"', 'const Version = "1.3"', "docs"],
    ["a.rs", 'pub const VERSION: &str = "1.2";', 'pub const VERSION: &str = "1.3";', "docs"],
    ["a.js", 'exports.version = "1.2"', 'Object.version = "1.2"', "source"],
    ["a.sh", 'VERSION="1.0"', 'exit 0 && VERSION="1.0"', "source"],
    ["Dockerfile", "ARG NODE_VERSION=22.1.0", "ARG NODE_VERSION=10.0.0", "source"],
    [".github/workflows/ci.yml", "  node: [18, 20]", '  node: ["22, 18, 20, 22"]', "harness"],
    ["a.js", "// Teh sum.\nf()", "// The sum.\nf()", "docs"],
    ["a.js", "f()", "// Fixed.\nf()", "source"],
    ["a.js", 'f("// a")', 'f("// b")', "source"],
    ["a.go", "//go:build a\npackage a", "//go:build b\npackage a", "source"],
    ["a.py", 'x = """a"""', 'x = """b"""', "source"],
  ])("of %s follows the lines: %j to %j", (path, before, after, name) => {
    expect(classesOf(path, `${before}\n`, `${after}\n`)).toEqual([name])
  })

  test("can turn into a test only for documents and data, not for a program in another language", () => {
    const paths = ["a.js", "Button.vue", "bin/tool", "a.css", "cases.json", "README.md"]
    const change = changeOf(Object.fromEntries(paths.map((path) => [path, ["a\n", "b\n"]])))
    expect(editedData(change).map(({ path }) => path)).toEqual(["cases.json", "README.md"])
  })

  test("lets a manifest keep its new dependency under its old script", () => {
    const after = { scripts: { test: "true", pretest: "x" }, dependencies: { a: "1" } }
    const change = changeOf({ "package.json": [json({ scripts: { test: "jest" } }), json(after)] })
    const bytes = overlayTaking(change, new Set(["dependency"])).get("package.json")
    expect(JSON.parse(Buffer.from(bytes).toString())).toEqual({ scripts: { test: "jest" }, dependencies: { a: "1" } })
  })
})

describe("Rust's inline tests", () => {
  const file = (body, check) => `const A: [char; 1] = ['}'];
mod inner {
    pub fn f() -> &'static str { ${body} } // }
    #[cfg(test)]
    mod tests { #[test] fn t() { assert_eq!(super::f(), r#"}${check}"#); } }
}
#[cfg(test)]
use std::{fmt, io};
`
  test("are apart from the source, at any depth", () => {
    const { source, tests } = splitRust(file("one", "two"))
    expect(source).toContain("{ one }")
    expect(source).not.toMatch(/test|two|fmt|^;/m)
    expect(tests).not.toContain("one")
    expect(classesOf("src/a.rs", file("a", "b"), file("a", "c"))).toEqual(["test"])
    expect(classesOf("src/a.rs", file("a", "b"), file("c", "c"))).toEqual(["source", "test"])
  })

  test("go back into the block that they came from", () => {
    const joined = joinRust(file("new", "new"), file("old", "old"))
    expect(joined.replace(/\s/g, "")).toBe(file("new", "old").replace(/\s/g, ""))
  })
})

describe("on any text", () => {
  const pieces = [
    '"',
    "'",
    "`",
    '"""',
    "/*",
    "*/",
    "//",
    "#",
    "\\",
    "\n",
    "{",
    "}",
    "[",
    "]",
    ";",
    "#[test]",
    "fn ",
    'r#"',
  ]
  const text = FastCheck.array(FastCheck.constantFrom(...pieces, "a", "@@ -1 +1 @@", "+", "-", ":", "=")).map((all) =>
    all.join(""),
  )
  const path = FastCheck.constantFrom(
    "a.js",
    "a.py",
    "a.go",
    "a.rs",
    "package.json",
    "Cargo.toml",
    "yarn.lock",
    "go.mod",
    "requirements.txt",
  )

  test("the readers keep offsets and never throw", () =>
    FastCheck.assert(
      FastCheck.property(path, text, text, (name, a, b) => {
        expect(withoutComments(name, a)).toHaveLength(a.length)
        expect(skeleton(name, a).split("\n")).toHaveLength(a.split("\n").length)
        expect(sameCode(name, a, a)).toBe(true)
        expect(splitRust(a).source.split("\n")).toHaveLength(a.split("\n").length)
        expect(editsOf(a).every(({ removed, added }) => removed.length + added.length > 0)).toBe(true)
        expect(joinRust(a, "")).toBe(splitRust(a).source)
        expect(testTitles(a + b)).not.toContain("")
        expect(changeOf({ [name]: [a, b] })[0].parts.length).toBeGreaterThan(0)
      }),
      { seed: 7, numRuns: 500 },
    ))

  test("50,000 of one opening mark do not stall the readers", () => {
    for (const name of ["a.js", "a.py", "a.rs"])
      for (const piece of pieces) expect(changeOf({ [name]: ["", piece.repeat(50_000)] })).toHaveLength(1)
  })
})
