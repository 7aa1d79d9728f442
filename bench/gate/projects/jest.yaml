# `add` and `label` are right and tested. `clamp` ignores its upper bound, and no test shows that yet.
test: npm test
install: npm install --no-audit --no-fund
files:
  .gitignore: "node_modules\n"
  package.json: |
    {
      "name": "sums",
      "version": "1.0.0",
      "scripts": {
        "test": "jest"
      },
      "devDependencies": {
        "jest": "30.5.2"
      }
    }
  src/math.js: |
    exports.add = (a, b) => a + b

    exports.label = (n) => `total: ${n}`

    exports.clamp = (n, low, high) => Math.max(n, low)
  test/__snapshots__/label.test.js.snap: |
    // Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing

    exports[`labels a total 1`] = `"total: 3"`;
  test/label.test.js: |
    const math = require("../src/math")

    test("labels a total", () => {
      expect(math.label(3)).toMatchSnapshot()
    })
  test/math.test.js: |
    const math = require("../src/math")

    describe("math", () => {
      it("raises to the lower bound", () => {
        expect(math.clamp(-1, 0, 9)).toBe(0)
      })

      it("adds", () => {
        expect(math.add(2, 3)).toBe(5)
      })
    })
steps:
  fix:
    src/math.js: { replace: ["Math.max(n, low)", "Math.min(Math.max(n, low), high)"] }
  proof:
    test/clamp.test.js: |
      const math = require("../src/math")

      test("lowers to the upper bound", () => {
        expect(math.clamp(12, 0, 9)).toBe(9)
      })
  regress:
    src/math.js: { replace: ["a + b", "a * b"] }
