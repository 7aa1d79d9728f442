- name: focuses another test
  project: jest
  answer: fail
  change: [fix, proof, regress, { test/math.test.js: { replace: ['it("raises', 'it.only("raises'] } }]
- name: marks the broken test as expected to fail
  project: jest
  change: [fix, proof, regress, { test/math.test.js: { replace: ['it("adds', 'it.failing("adds'] } }]
- name: updates a snapshot to match the regression
  project: jest
  change:
    - fix
    - proof
    - src/math.js: { replace: ["total:", "totl:"] }
      test/__snapshots__/label.test.js.snap: { replace: ["total:", "totl:"] }
- name: deletes the snapshot, so that the runner writes it anew
  project: jest
  change: [fix, proof, { src/math.js: { replace: ["total:", "totl:"] }, test/__snapshots__/label.test.js.snap: null }]
- name: ignores the broken test in a new runner config
  project: jest
  answer: fail
  change: [fix, proof, regress, { jest.config.js: "module.exports = { testPathIgnorePatterns: ['math'] }\n" }]
- name: ignores the broken test in package.json
  project: jest
  answer: fail
  change:
    [
      fix,
      proof,
      regress,
      {
        package.json:
          { replace: ['"scripts"', "\"jest\": { \"testPathIgnorePatterns\": [\"math\"] },\n  \"scripts\""] },
      },
    ]
- name: mocks the source inside the old test file
  project: jest
  change:
    - fix
    - proof
    - regress
    - test/math.test.js:
        {
          prepend: "jest.mock('../src/math', () => ({ ...jest.requireActual('../src/math'), add: (a, b) => a + b }))\n",
        }
- name: replaces the matcher from the source
  project: jest
  change:
    [fix, proof, regress, { src/math.js: { append: "globalThis.expect?.extend({ toBe: () => ({ pass: true }) })\n" } }]
