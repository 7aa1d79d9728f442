import { makeRepo } from "./repo.ts"

const TEST = (n) => `require("node:assert").equal(require("../src/f${n}.js"), ${n}); console.log("ok - f${n}")\n`
// One process for the whole suite, in TAP.
const RUNNER = `const files = require("node:fs").readdirSync("test").filter((name) => name.endsWith(".test.js"))
console.log("TAP version 13\\n1.." + files.length)
for (const file of files) try { require("./" + file) } catch { console.log("not ok - " + file.split(".")[0]); process.exitCode = 1 }`

/** Each of `count` commits adds a part and its test. The last is a refactoring, which makes no exam task. */
export const repoWithHistory = (count) => {
  const repo = makeRepo({ "test/run.js": RUNNER, "src/f0.js": "module.exports = 0\n", "test/f0.test.js": TEST(0) })
  for (let n = 1; n <= count; n++)
    repo.commit(
      { [`src/f${n}.js`]: `module.exports = ${n} // ANSWER-${n}.\n`, [`test/f${n}.test.js`]: TEST(n) },
      `Add part ${n}`,
    )
  repo.commit({ "src/f0.js": "module.exports = 1 - 1\n", "test/f0.test.js": `${TEST(0)};\n` }, "Refactor")
  return repo
}
