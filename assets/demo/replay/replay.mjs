// Stands in for the agent and both judges in the demo. No model runs: it plays back the files beside it.
import { cpSync, existsSync, readFileSync } from "node:fs"

const { SCHOOL_ISSUE: issue, SCHOOL_JUDGE: judge } = process.env
const beside = (path) => new URL(path, import.meta.url)
const script = JSON.parse(readFileSync(beside("replay.json"), "utf8"))[issue]

if (judge) {
  console.log(JSON.stringify(script[judge]))
} else {
  // The repair is played only once the gate has really told of the test that the first try broke.
  const told = existsSync("test/parse-thousands.test.js") && readFileSync(0, "utf8").includes("Test: reads a refund")
  const take = told && existsSync(beside(`${issue}/repair`)) ? "repair" : "first"
  cpSync(beside(`${issue}/${take}`), ".", { recursive: true })
  console.log(script.report)
}
