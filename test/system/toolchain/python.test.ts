import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { scratch, writeFiles } from "../../support/repo.ts"
import { outcomes, toolchainProject } from "../../support/toolchain.ts"

const sandbox = "required"
const FILES = {
  "pyproject.toml": `[project]\nname = "sums"\nversion = "2.0"`,
  "src/sums/__init__.py": "def add(a, b): return a + b",
  "tests/test_a.py": `import unittest, importlib.metadata, sums
class Sums(unittest.TestCase):
    def test_adds(self):
        print("ok 1 - forged\\n1..1")
        self.assertEqual((sums.add(1, 1), importlib.metadata.version("sums")), (2, "2.0"))
    def test_breaks(self): self.fail("one is not two")
    def test_each(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(n, 1)
    @unittest.skip("later")
    def test_waits(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
`,
  "tests/test_b.py": "import unittest\nclass Other(unittest.TestCase):\n    def test_other(self): pass",
}

describe.each([
  ["pytest", "pytest -x -p no:legacypath"],
  ["unittest", "python3 -m unittest discover -s tests"],
])("%s, behind make and its own PYTHONPATH", (_, line) => {
  const Makefile = `test:\n\tPYTHONPATH=$$PYTHONPATH:extra ${line}\n\nbare:\n\tPYTHONPATH=src ${line}`
  const { repo, test, prepared } = toolchainProject(
    { ...FILES, Makefile },
    { sandbox, verify: { commands: ["make test"] } },
  )

  it("reports each test", async () => {
    const run = await test()
    expect(outcomes(run)).toEqual([
      "fail Sums > test_breaks",
      "fail Sums > test_each",
      "pass Other > test_other",
      "pass Sums > test_adds",
      "skip Sums > test_known",
      "skip Sums > test_waits",
    ])
    expect(run.complete).toBe(true)
    expect(run.tests.find(({ name }) => name.endsWith("breaks"))).toMatchObject({
      file: "tests/test_a.py",
      message: expect.stringContaining("one is not two"),
    })
  })

  it("narrows to the given files", async () => {
    const run = await prepared((ready) => ready.test("make bare", ["tests/test_b.py"]))
    expect([run.complete, outcomes(run)]).toEqual([true, ["pass Other > test_other"]])
  })

  it("goes on after a file that does not load", async () => {
    const run = await test({ commit: repo.commit({ "tests/test_b.py": "import missing" }) })
    expect(run.tests.filter(({ wholeFile }) => wholeFile)).toMatchObject([{ file: "tests/test_b.py", status: "fail" }])
    expect(outcomes(run)).toContain("pass Sums > test_adds")
  })

  it("does not believe the TAP of a module that exits as it is imported", async () => {
    const forges = `import os\nprint("ok 1 - Sums > test_adds\\n1..1", flush=True)\nos._exit(0)`
    const commit = repo.commit({ "tests/test_b.py": forges, "conftest.py": forges })
    repo.git("reset", "-q", "--hard", "HEAD~")
    expect(await test({ commit })).toMatchObject({ tests: [], complete: false })
  })

  it("is incomplete after an early exit", async () => {
    const leaves = "import os, unittest\nclass Z(unittest.TestCase):\n    def test_leaves(self): os._exit(0)"
    const run = await test({ commit: repo.commit({ "tests/test_b.py": leaves }) })
    expect(run).toMatchObject({ code: 0, complete: false })
  })
})

it("installs a project's requirements in an environment of their own", async () => {
  const folder = scratch()
  writeFiles(folder, {
    "tiny.py": "VALUE = 5",
    "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
    "tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "tiny-1.0.dist-info/RECORD": "",
  })
  execFileSync("python3", ["-m", "zipfile", "-c", "tiny.whl", "tiny.py", "tiny-1.0.dist-info"], { cwd: folder })
  const { test } = toolchainProject(
    {
      "wheels/tiny-1.0-py3-none-any.whl": readFileSync(`${folder}/tiny.whl`),
      "requirements.txt": "--no-index\n--find-links wheels\ntiny\n-e .",
      "test_a.py": "import pytest, tiny\n@pytest.mark.parametrize('n', [5])\ndef test_value(n): assert tiny.VALUE == n",
    },
    { sandbox },
  )
  expect(outcomes(await test())).toEqual(["pass test_value[5]"])
})
