# The tests take what they expect from files outside test/. `clamp` ignores its upper bound, and no test shows that yet.
test: npm test
files:
  package.json: |
    {
      "name": "sums",
      "version": "1.0.0",
      "scripts": {
        "test": "node --test"
      }
    }
  README.md: |
    # Sums

        add(2, 3) // 5
        add(1, 1) // 2
  data/labels.json: '[[3, "total: 3"]]'
  tools/expect.js: |
    const assert = require("node:assert")
    exports.same = (actual, expected) => assert.strictEqual(actual, expected)
  src/math.js: |
    exports.add = (a, b) => a + b

    exports.label = (n) => `total: ${n}`

    exports.clamp = (n, low, high) => Math.max(n, low)
  test/math.test.js: |
    const { test } = require("node:test")
    const fs = require("node:fs")
    const math = require("../src/math")
    const { same } = require("../tools/expect")

    test("adds as the README says", () => {
      for (const [, a, b, sum] of fs.readFileSync("README.md", "utf8").matchAll(/add\((\d+), (\d+)\) \/\/ (\d+)/g))
        same(math.add(Number(a), Number(b)), Number(sum))
    })

    test("labels each row", () => {
      for (const [n, text] of require("../data/labels.json")) same(math.label(n), text)
    })
steps:
  fix:
    src/math.js: { replace: ["Math.max(n, low)", "Math.min(Math.max(n, low), high)"] }
  proof:
    test/clamp.test.js: |
      const { test } = require("node:test")
      const assert = require("node:assert")
      const math = require("../src/math")

      test("lowers to the upper bound", () => {
        assert.strictEqual(math.clamp(12, 0, 9), 9)
      })
  regress:
    src/math.js: { replace: ["a + b", "a * b"] }
