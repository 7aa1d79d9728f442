import { makeRepo } from "./repo.ts"

export const PASSES = ["sh", "-c", `cat >/dev/null; echo '{"verdict":"PASS","score":90,"findings":[]}'`]

// Each file in `test/` is a test: it passes if the file of the same name in `src/` exists.
const RUNNER = `n=0; for t in test/*.txt; do n=$((n+1)); name=$(basename "$t" .txt)
if [ -f "src/$name.js" ]; then echo "ok $n - $name"; else echo "not ok $n - $name"; failed=1; fi; done
echo "1..$n"; exit \${failed:-0}
`

/** Shell lines for an agent: a feature named after the issue, and its test. */
export const WRITES_SOURCE = 'echo "export {}" > "src/f$SCHOOL_ISSUE.js"'
export const WRITES_TEST = 'echo wanted > "test/f$SCHOOL_ISSUE.txt"'
export const SOLVES = `${WRITES_SOURCE}; ${WRITES_TEST}`

/** A project with instant tests, a one-line agent and judges that pass everything. It needs no system package. */
export const sampleProject = ({
  agent = SOLVES,
  issues = { 1: "# Add a feature\n" },
  config = {},
  files = {},
  branch = "main",
} = {}) => {
  const repo = makeRepo(
    { "run-tests.sh": RUNNER, "src/first.js": "export {}\n", "test/first.txt": "wanted\n", ...files },
    { branch },
  )
  const reconfigure = (changes = {}, line = agent) =>
    repo.configure({
      sandbox: "off",
      agents: [{ name: "mine", command: ["sh", "-c", line] }],
      judges: { cto: { command: PASSES }, coo: { command: PASSES } },
      verify: { commands: ["sh run-tests.sh"] },
      entire: { enabled: false },
      ...config,
      ...changes,
    })
  reconfigure()
  repo.write(Object.fromEntries(Object.entries(issues).map(([id, text]) => [`.school/issues/${id}.md`, text])))
  /** Runs a command with `--json`, which must succeed. */
  const json = async (...args) => {
    const result = await repo.school([...args, "--json"])
    if (result.code !== 0) throw new Error(`school ${args.join(" ")} exited ${result.code}: ${result.stderr}`)
    return result.json()
  }
  return { ...repo, reconfigure, json }
}
