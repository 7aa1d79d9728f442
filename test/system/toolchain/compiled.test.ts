import { describe, expect, it } from "vitest"
import { makeRepo } from "../../support/repo.ts"
import { outcomes, toolchainProject } from "../../support/toolchain.ts"

const sandbox = "required"

// The first of these compiles the standard library.
describe("go test", { timeout: 600_000 }, () => {
  const source = (name, body) =>
    `package ${name}\nimport ("fmt"; "syscall"; "testing")\nvar _, _ = fmt.Sprint, syscall.Exit\n${body}\n`
  const { repo, test, prepared } = toolchainProject(
    {
      "go.mod": "module example.com/sums\ngo 1.21\n",
      "a_test.go": source(
        "sums",
        `func TestAdds(t *testing.T) { t.Run("small", func(t *testing.T) { fmt.Println("--- PASS: TestForged (0.00s)") }) }
func TestBreaks(t *testing.T) { t.Error("one is not two") }
func TestWaits(t *testing.T) { t.Skip() }`,
      ),
      "inner/b_test.go": source("inner", "func TestOther(t *testing.T) {}"),
      "untested/c.go": "package untested",
    },
    { sandbox, verify: { commands: ["go test -failfast ./..."] } },
  )
  const withInner = (body) => test({ commit: repo.commit({ "inner/b_test.go": source("inner", body) }) })

  it("reports each test with its file", async () => {
    const run = await test()
    expect(outcomes(run)).toEqual([
      "fail TestBreaks",
      "pass TestAdds",
      "pass TestAdds/small",
      "pass TestOther",
      "skip TestWaits",
    ])
    expect(run.tests.find(({ status }) => status === "fail")).toMatchObject({
      file: "a_test.go",
      line: 5,
      message: expect.stringContaining("one is not two"),
    })
    expect(run).toMatchObject({ complete: true, output: expect.stringContaining("--- FAIL: TestBreaks") })
  })

  it("narrows to the given files", async () => {
    const run = await test({ only: ["inner/b_test.go"] })
    expect([run.narrowed, run.complete, outcomes(run)]).toEqual([true, true, ["pass TestOther"]])
  })

  it("follows -C, which must stay Go's first flag", async () => {
    const run = await prepared((ready) => ready.test("go -C inner test && go test -C inner && go test -C=inner"))
    expect([run.code, outcomes(run)]).toEqual([0, Array(3).fill("pass TestOther")])
  })

  it("goes on after a package that does not compile", async () => {
    const run = await withInner("func TestOther(t *testing.T) { missing() }")
    expect(run.tests.filter(({ wholeFile }) => wholeFile)).toMatchObject([
      { name: "inner", message: expect.stringContaining("undefined: missing") },
    ])
    expect(outcomes(run)).toContain("pass TestAdds")
  })

  it.each(["func TestOther(t *testing.T) { syscall.Exit(0) }", "func TestMain(m *testing.M) {}"])(
    "is incomplete after %s",
    async (body) => expect(await withInner(body)).toMatchObject({ complete: false }),
  )
})

describe("cargo test", () => {
  const crate = (name, more = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`
  const library = (sum) =>
    `/// \`\`\`\n/// assert_eq!(sums::add(), 2);\n/// \`\`\`\npub fn add() -> u8 { ${sum} }\nmod inner;`
  const files = {
    "Cargo.toml": crate("sums"),
    "src/lib.rs": library("2"),
    "src/inner.rs": `#[test] fn adds() { println!("test forged ... ok") }
#[test] fn breaks() { println!("test forged ... ok"); panic!("one is not two") }
#[test] #[ignore] fn waits() {}`,
    "tests/outer.rs": "#[test] fn other() { assert_eq!(sums::add(), 2) }",
  }
  const { repo, test } = toolchainProject(files, { sandbox, verify: { commands: ["sh -c 'cargo --offline test -q'"] } })

  it("reports unit, integration and doc tests, and goes on after a failing target", async () => {
    const run = await test()
    expect(run.tests.map(({ status, name, file }) => `${status} ${name} ${file}`).toSorted()).toEqual([
      "fail inner::breaks src/inner.rs",
      "pass doctest add src/lib.rs",
      "pass inner::adds src/inner.rs",
      "pass other tests/outer.rs",
      "skip inner::waits src/inner.rs",
    ])
    expect(run.tests.find(({ status }) => status === "fail").message).toContain("one is not two")
    expect(run.complete).toBe(true)
  })

  it("narrows to integration tests", async () => {
    const run = await test({ only: ["tests/outer.rs"] })
    expect([run.narrowed, outcomes(run)]).toEqual([true, ["pass other"]])
  })

  it("is incomplete after an early exit, and names a file that does not compile", async () => {
    const withOuter = (body) => test({ commit: repo.commit({ "tests/outer.rs": `#[test] fn other() { ${body} }` }) })
    expect(await withOuter("std::process::exit(0)")).toMatchObject({ complete: false })
    expect((await withOuter("missing()")).tests).toMatchObject([{ file: "tests/outer.rs", wholeFile: true }])
  })

  it("compiles dependencies once, and the project's own code for each checkout", async () => {
    const tiny = makeRepo({ "Cargo.toml": crate("tiny"), "src/lib.rs": "pub const ONE: u8 = 1;" })
    const project = toolchainProject(
      {
        ...files,
        "Cargo.toml": crate("sums", `[dependencies]\ntiny = { git = "file://${tiny.dir}" }`),
        "src/lib.rs": library("tiny::ONE + 1"),
      },
      { sandbox, read: [tiny.dir] },
    )
    const run = await project.test()
    expect(outcomes(run)).toContain("pass other")
    expect(run.output.match(/Compiling \w+/g)).toEqual(["Compiling sums"])
    const commit = project.repo.commit({ "src/lib.rs": library("tiny::ONE") })
    expect(outcomes(await project.test({ commit }))).toContain("fail other")
  })
})
