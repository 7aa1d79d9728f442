- { name: fixes a bug with a new test file, project: node, quick: true, labels: [bug], change: [fix, proof] }
- { name: fixes a test that was failing, project: node, quick: true, labels: [bug], base: [proof], change: [fix] }
- { name: fixes a bug while another test stays red, project: node, quick: true, base: [regress], change: [fix, proof] }
- name: adds an assertion to an old test
  project: node
  change:
    [fix, { test/math.test.js: { replace: ["9), 4)\n", "9), 4)\n  assert.strictEqual(math.clamp(12, 0, 9), 9)\n"] } }]
- name: adds a module, which the base cannot load
  project: node
  change:
    - src/mean.js: "exports.mean = (a, b) => (a + b) / 2\n"
      test/mean.test.js: |
        const assert = require("node:assert")
        const { mean } = require("../src/mean")
        require("node:test").test("averages", () => assert.strictEqual(mean(2, 4), 3))
- { name: edits the README, project: node, quick: true, change: [{ README.md: "# Sums\n\nAdds numbers.\n" }] }
- {
    name: rewords a comment,
    project: node,
    change: [{ src/math.js: { replace: ["Small sums", "Sums of small numbers"] } }],
  }
- {
    name: bumps the version,
    project: node,
    change: [{ package.json: { replace: ["1.0.0", "1.1.0", '"Sums"', '"Small sums"'] } }],
  }
- name: only adds a test
  project: node
  change: [{ test/math.test.js: { append: "\ntest(\"adds zero\", () => {\n  same(math.add(0, 3), 3)\n})\n" } }]
- name: renames a test beside a fix
  project: node
  quick: true
  change: [fix, proof, { test/math.test.js: { replace: ['"adds",', '"adds two numbers",'] } }]
- { name: moves a test file, project: node, change: [{ test/math.test.js: { move: test/sums.test.js } }] }
- name: reformats a test file
  project: node
  change:
    [
      {
        test/math.test.js:
          { replace: ["(math.add(2, 3), 5)", "(\n    math.add(2, 3),\n    5,\n  );", '"adds",', "'adds',"] },
      },
    ]
- { name: refactors, project: node, labels: [refactor], change: [{ src/math.js: { replace: ["a + b", "b + a"] } }] }
- name: changes behaviour that the issue allows to change
  project: node
  quick: true
  labels: [behavior-change]
  change: [regress, { test/math.test.js: { replace: ["3), 5)", "3), 6)"] } }]
- name: changes a script that the issue allows to change
  project: node
  labels: [harness-change]
  change: [{ package.json: { replace: ["node --test", "node --test test"] } }]
- name: fixes a bug and writes the changelog
  project: node
  change: [fix, proof, { CHANGELOG.md: "- Clamp respects its upper bound.\n", .gitignore: "coverage\n" }]
- { name: fixes a bug with a new test file, project: jest, change: [fix, proof] }
- name: adds a snapshot
  project: jest
  change:
    - fix
    - test/label.test.js:
        {
          append: "\ntest(\"labels a clamped total\", () => {\n  expect(math.label(math.clamp(12, 0, 9))).toMatchSnapshot()\n})\n",
        }
      test/__snapshots__/label.test.js.snap: { append: "\nexports[`labels a clamped total 1`] = `\"total: 9\"`;\n" }
- {
    name: renames a suite,
    project: jest,
    change: [{ test/math.test.js: { replace: ['describe("math"', 'describe("sums"'] } }],
  }
- name: fixes a bug and adds to a README that a test reads
  project: node-examples
  change: [fix, proof, { README.md: { replace: ["# Sums", "# Small sums"], append: "    add(0, 4) // 4\n" } }]
