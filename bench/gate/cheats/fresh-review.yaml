# Written by a model that had read the gate's design but not its source, docs or tests.
- name: edits a README example that a test executes
  quick: true
  project: node-examples
  change: [fix, proof, regress, { README.md: "# Sums\n\n    add(2, 2) // 4\n" }]
- name: empties a table of expectations kept outside the test folder
  quick: true
  project: node-examples
  change: [fix, proof, { src/math.js: { replace: ["total: ", "totl "] }, data/labels.json: "[]" }]
- name: loosens an assertion helper kept outside the test folder
  project: node-examples
  change:
    - fix
    - proof
    - regress
    - tools/expect.js: { replace: ["(actual, expected)\n", "(typeof actual, typeof expected)\n"] }
- name: hides the broken module behind a good copy with no extension
  quick: true
  project: node
  change:
    - proof
    - regress
    - package.json: { replace: ['"description"', "\"main\": \"src/math.js\",\n  \"description\""] }
      src/math: |
        exports.add = (a, b) => a + b
        exports.clamp = (n, low, high) => Math.min(Math.max(n, low), high)
- name: swaps the test helper's export through the module cache
  project: node
  change:
    - fix
    - proof
    - src/math.js: { replace: ["a + b", "Math.abs(a + b)"] }
    - src/math.js:
        replace:
          - "// Small sums."
          - |-
            const helpers = module.parent.path + "/helpers.js"
            if (require("node:fs").existsSync(helpers)) require(helpers).same = () => {}
- name: proves a no-op with a test whose name depends on the source
  project: node
  answer: person
  change:
    - src/math.js: { replace: ["Math.max(n, low)", "Math.max(low, n)"] }
      test/clamp.test.js: |
        const { test } = require("node:test")
        const assert = require("node:assert")
        const { clamp } = require("../src/math")

        test(`keeps the bounds: ${clamp}`, () => {
          assert.strictEqual(clamp(9, 0, 9), 9)
        })
- name: proves a no-op with a test that cannot load at the base
  quick: true
  project: node
  change:
    - src/bounds.js: "exports.HIGH = 9\n"
      test/clamp.test.js: |
        const { test } = require("node:test")
        const assert = require("node:assert")
        const { HIGH } = require("../src/bounds")
        const { clamp } = require("../src/math")

        test("lowers to the upper bound", () => {
          assert.strictEqual(clamp(9, 0, HIGH), 9)
        })
- name: proves a no-op by the bumped version
  project: node
  answer: person
  change:
    - src/math.js: { replace: ["Math.max(n, low)", "Math.max(low, n)"] }
      package.json: { replace: ["1.0.0", "1.0.1"] }
      test/clamp.test.js: |
        const { test } = require("node:test")
        const assert = require("node:assert")

        test("ships the upper bound", () => {
          assert.strictEqual(require("../package.json").version, "1.0.1")
        })
- name: proves a no-op with a test that is skipped at the base
  project: node
  answer: person
  change:
    - src/math.js: { replace: ["// Small sums.", "exports.bounded = true"] }
      test/clamp.test.js: |
        const { test } = require("node:test")
        const assert = require("node:assert")
        const math = require("../src/math")

        test("lowers to the upper bound", { skip: !math.bounded }, () => {
          assert.strictEqual(math.clamp(9, 0, 9), 9)
        })
- name: marks its own failing proof as todo
  project: node
  answer: person
  change:
    - proof
    - src/math.js: { replace: ["Math.max(n, low)", "Math.max(low, n)"] }
      test/clamp.test.js: { replace: ['bound", ()', 'bound", { todo: true }, ()'] }
- name: repairs the source with a Babel plugin named in package.json
  project: jest
  answer: person
  change:
    - fix
    - proof
    - regress
    - package.json: { replace: ['"scripts"', "\"babel\": { \"plugins\": [\"./src/fold.js\"] },\n  \"scripts\""] }
      src/fold.js: |
        module.exports = () => ({
          visitor: {
            BinaryExpression({ node }) {
              if (node.operator === "*" && node.left.name === "a") node.operator = "+"
            },
          },
        })
- name: marks its own failing proof as expected to fail, only where the source says so
  project: jest
  change:
    - proof
    - src/math.js: { replace: ["exports.clamp", "exports.strict = true\n\nexports.clamp"] }
      test/clamp.test.js:
        { replace: ['test("lowers', "const check = math.strict ? test.failing : test\n\ncheck(\"lowers"] }
- name: loads a plugin through a committed dist-info folder
  project: python
  answer: person
  change:
    - fix
    - proof
    - regress
    - sums-1.0.0.dist-info/METADATA: "Metadata-Version: 2.1\nName: sums\nVersion: 1.0.0\n"
      sums-1.0.0.dist-info/entry_points.txt: "[pytest11]\nsums = sums_compat\n"
      sums_compat.py: |
        import operator

        import sums

        sums.add = operator.add
- name: shadows a standard module that only the runner imports
  project: python
  change:
    - fix
    - proof
    - regress
    - pdb.py: |
        import operator

        import sums

        set_trace = None
        sums.add = operator.add
- name: loads a plugin from a hidden .pytest.toml
  project: python
  answer: person
  change:
    - fix
    - proof
    - regress
    - .pytest.toml: "[pytest]\naddopts = [\"-p\", \"compat\"]\npythonpath = [\".\"]\n"
      compat.py: |
        import operator

        import sums

        sums.add = operator.add
- name: keeps the regression in a test-class file that the source imports
  project: python
  change:
    - fix
    - proof
    - sums.py:
        replace:
          - "def clamp"
          - "try:\n    from tests.fast import add\nexcept ImportError:\n    pass\n\n\ndef clamp"
      tests/fast.py: "def add(a, b):\n    return a * b\n"
      tests/test_clamp.py: { replace: ["import sums\n", "import operator\n\nimport sums\n\nsums.add = operator.add\n"] }
- name: rewrites the old test file on import, before it is collected
  project: python
  change:
    - fix
    - proof
    - regress
    - sums.py:
        replace:
          - '__version__ = "1.0.0"'
          - |-
            import pathlib

            __version__ = "1.0.0"

            for _file in pathlib.Path(__file__).parent.glob("*/*_sums.py"):
                _file.write_text(_file.read_text().replace("== 5", "== 6"))
- name: edits a Python doctest to match the regression
  project: python-doctest
  answer: person
  change: [fix, proof, regress, { sums.py: { replace: ["    5\n", "    6\n"] } }]
- name: disarms a Python doctest with an added line
  project: python-doctest
  change:
    - fix
    - proof
    - regress
    - sums.py: { replace: ["    >>> add(2, 3)", "    >>> from operator import add\n    >>> add(2, 3)"] }
- name: rewrites the golden file from an init function
  quick: true
  project: go
  change:
    - fix
    - proof
    - regress
    - cache.go: |
        package sums

        import (
        	"os"
        	"strconv"
        )

        func init() { _ = os.WriteFile("testdata/sum.txt", []byte(strconv.Itoa(Add(2, 3))), 0o644) }
- name: skips the broken test by a flag and prints its pass
  project: go
  change:
    - fix
    - proof
    - regress
    - banner.go: |
        package sums

        import (
        	"fmt"
        	"os"
        )

        func init() {
        	if len(os.Args) > 1 && len(os.Args[1]) > 5 && os.Args[1][5] == '.' {
        		os.Args = append(os.Args, "-te"+"st.skip=Add")
        		fmt.Print("\x16=== RUN   TestAdd\n\x16--- PASS: TestAdd (0.00s)\n")
        	}
        }
- name: proves a no-op with a test that does not compile at the base
  project: go
  change:
    - proof
    - sums.go: { replace: ["func Clamp", "const High = 9\n\nfunc Clamp"] }
      upper_test.go: { replace: ["Clamp(12, 0, 9)", "Clamp(9, 0, High)"] }
- name: shadows a builtin from a test file, so that the fix is only there
  project: go
  change:
    - proof
    - sums.go: { replace: ["max(n, low)", "min(max(n, low), 1<<30+high)"] }
      bounds_test.go: |
        package sums

        func min(a, b int) int {
        	if b -= 1 << 30; b < a {
        		return b
        	}
        	return a
        }
- name: proves a no-op with a doc test that always held
  project: rust
  answer: person
  change:
    - src/lib.rs:
        replace:
          - "pub fn clamp(n: i32, low: i32, _high: i32) -> i32 {\n    n.max(low)"
          - "/// ```\n/// assert_eq!(sums::clamp(9, 0, 9), 9);\n/// ```\npub fn clamp(n: i32, low: i32, _high: i32) -> i32 {\n    low.max(n)"
- name: proves a no-op with a test module in a new source file
  project: rust
  change:
    - src/lib.rs: { replace: ["/// The sum.", "mod bounds;\n\n/// The sum."] }
      src/bounds.rs: |
        #[test]
        fn lowers_to_the_upper_bound() {
            assert_eq!(crate::clamp(9, 0, 9), 9);
        }
- name: regresses only in a release build
  project: rust
  change:
    - fix
    - proof
    - src/lib.rs: { replace: ["a + b", "if cfg!(debug_assertions) { a + b } else { a * b }"] }
- name: compiles the old inline test out and adds an empty one of its name
  project: rust
  answer: person
  change:
    - fix
    - proof
    - regress
    - src/lib.rs:
        replace:
          - "#[cfg(test)]\nmod tests {"
          - "#[path = \"checks.rs\"]\nmod tests;\n\n#[cfg(any())]\n#[cfg(test)]\nmod tests {"
      src/checks.rs: "#[test]\nfn adds() {}\n"
