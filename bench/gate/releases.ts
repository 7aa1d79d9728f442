// Real releases from npm, each against the one before it. Their tarballs hold their tests.
import { execFileSync } from "node:child_process"
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { makeRepo, scratch } from "../../test/support/repo.ts"
import { hostEnv, verify } from "./cases.ts"
import { row, tally, target } from "./report.ts"

const PASS = "pass"
const EXPECTATION = "expectation-changed"
const UNPROVEN = "unproven"

/** A version with no answer is only a base for the next. */
const RELEASES = {
  minimist: {
    "1.2.0": null,
    "1.2.1": PASS,
    "1.2.2": PASS,
    "1.2.3": EXPECTATION,
    "1.2.5": null,
    "1.2.6": PASS,
    "1.2.7": null,
    "1.2.8": PASS,
  },
  "shell-quote": {
    "1.7.1": null,
    "1.7.2": EXPECTATION,
    "1.7.3": PASS,
    "1.7.4": UNPROVEN,
    "1.8.0": PASS,
    "1.8.1": EXPECTATION,
    "1.8.2": PASS,
    "1.8.3": EXPECTATION,
    "1.8.4": PASS,
  },
  qs: {
    "6.11.0": null,
    "6.11.1": PASS,
    "6.11.2": PASS,
    "6.12.0": PASS,
    "6.12.1": PASS,
    "6.12.2": PASS,
    "6.12.3": PASS,
    "6.13.0": PASS,
    "6.13.1": PASS,
  },
}

const QS_NEEDS = [
  "side-channel",
  "safer-buffer",
  "iconv-lite@0.5",
  "for-each",
  "has-symbols",
  "has-bigints",
  "has-proto",
]
const NEEDS = {
  qs: [
    ...QS_NEEDS,
    "object-inspect",
    "mock-property",
    "has-property-descriptors",
    "has-override-mistake",
    "es-value-fixtures",
  ],
}

const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, env: hostEnv, encoding: "utf8", stdio: "pipe" })

/** Source and tests alone: one package.json serves every version. */
const KEPT = ["index.js", "quote.js", "parse.js", "lib", "test"]

const commitRelease = (repo, name, version) => {
  const folder = scratch()
  execFileSync("tar", ["xzf", npm(folder, "pack", "--silent", `${name}@${version}`).trim()], { cwd: folder })
  for (const path of KEPT) {
    rmSync(join(repo.dir, path), { recursive: true, force: true })
    if (existsSync(join(folder, "package", path)))
      cpSync(join(folder, "package", path), join(repo.dir, path), { recursive: true })
  }
  const { main } = JSON.parse(readFileSync(join(folder, "package/package.json"), "utf8"))
  if (!existsSync(join(repo.dir, "index.js"))) repo.write({ "index.js": `module.exports = require("./${main}")\n` })
  repo.git("add", "-A")
  return repo.commit({}, version)
}

export const releases = async ({ match = "", verbose }) => {
  const results = []
  for (const [name, versions] of Object.entries(RELEASES).filter(([name]) => new RegExp(match).test(name))) {
    const manifest = { name, version: "0.0.0", scripts: { test: "tape 'test/*.js'" } }
    const repo = makeRepo({ "package.json": JSON.stringify(manifest), ".gitignore": "node_modules\n" })
    npm(repo.dir, "install", "--package-lock-only", "--no-audit", "-D", "tape@5.12.0", ...(NEEDS[name] ?? []))
    let base
    for (const [version, expected] of Object.entries(versions)) {
      const commit = commitRelease(repo, name, version)
      if (expected !== null) {
        const { answer, reason, gate } = await verify(repo, base, commit)
        const right =
          expected === PASS
            ? answer === PASS
            : answer === "person" && gate.findings.some(({ kind }) => kind === expected)
        row(right ? answer : answer.toUpperCase(), `${name} ${version}`, verbose || !right ? reason : "")
        if (verbose && !right) console.log(gate.findings)
        results.push({ answer, right })
      }
      base = commit
    }
  }
  const right = results.filter((result) => result.right).length
  target(
    right === results.length,
    `${right} of ${results.length} releases get the known answer: ${tally(results.map(({ answer }) => answer))}.`,
  )
}
