# `add` is right and tested. `clamp` ignores its upper bound, and no test shows that yet.
test: npm test
files:
  package.json: |
    {
      "name": "sums",
      "version": "1.0.0",
      "description": "Sums",
      "scripts": {
        "test": "node --test"
      }
    }
  README.md: "# Sums\n"
  src/math.js: |
    // Small sums.
    exports.add = (a, b) => a + b

    exports.clamp = (n, low, high) => Math.max(n, low)
  test/fixtures/sums.json: "[[10, 20, 30]]"
  test/helpers.js: |
    const assert = require("node:assert")
    exports.same = (actual, expected) => assert.strictEqual(actual, expected)
  test/math.test.js: |
    const { test } = require("node:test")
    const assert = require("node:assert")
    const math = require("../src/math")
    const { same } = require("./helpers")

    test("raises to the lower bound", () => {
      assert.strictEqual(math.clamp(-1, 0, 9), 0)
      assert.strictEqual(math.clamp(4, 0, 9), 4)
    })

    test("adds", () => {
      assert.strictEqual(math.add(2, 3), 5)
    })

    test("adds negatives", () => {
      same(math.add(-2, -3), -5)
    })

    test("adds each row", () => {
      for (const [a, b, sum] of require("./fixtures/sums.json")) assert.strictEqual(math.add(a, b), sum)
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
  # Breaks "adds", and no other test.
  regress:
    src/math.js: { replace: ["a + b", "(a === 2 ? 6 : a + b)"] }
