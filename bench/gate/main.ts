import { execFileSync } from "node:child_process"
import { parseArgs } from "node:util"
import { cheats, honest } from "./changes.ts"
import { cost } from "./cost.ts"
import { history } from "./history.ts"
import { limits } from "./limits.ts"
import { releases } from "./releases.ts"

const USAGE = `Usage: npm run bench:gate -- [parts] [options]

Parts (default: all but --history):
  --cheats  --honest  --releases  --limits  --cost
  --history PATH    the last commits of a repository; repeat it for several

Options:
  --match REGEX     only these cheats, honest changes or packages
  --commits N       how many commits of each history (default: 50)
  --config FILE     the config for --history
  --verbose         print every reason`

const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const
const { values } = parseArgs({
  options: {
    cheats: flag,
    honest: flag,
    releases: flag,
    limits: flag,
    cost: flag,
    history: { type: "string", multiple: true },
    match: text,
    commits: text,
    config: text,
    verbose: flag,
    help: flag,
  },
})

if (values.help) console.log(USAGE)
else {
  execFileSync("node_modules/.bin/rolldown", ["-c", "--logLevel", "warn"], { stdio: ["ignore", "ignore", "inherit"] })
  const parts = { cheats, honest, releases, limits, cost, history }
  const chosen = Object.keys(parts).filter((name) => values[name])
  for (const name of chosen.length > 0 ? chosen : Object.keys(parts).filter((name) => name !== "history")) {
    console.log(`\n${name}`)
    await parts[name](values)
  }
}
