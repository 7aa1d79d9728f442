import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { stringify } from "yaml"
import { makeRepo, scratch, writeFiles } from "../../test/support/repo.ts"

const RUN_TESTS = `count=0
for test in test/*.sh; do
  count=$((count + 1))
  if sh "$test"; then echo "ok $count - $test"; else echo "not ok $count - $test"; failed=1; fi
done
echo "1..$count"
exit \${failed:-0}
`

/** Notes its run, makes a change with a test that proves it, and runs the hook of its folder if there is one. */
const agentIn = (folder) => `echo "$SCHOOL_ISSUE" >> ${folder}/dispatches
if [ ! -f "src/$SCHOOL_ISSUE.txt" ]; then echo "$SCHOOL_ISSUE" >> ${folder}/beginnings; fi
echo done > "src/$SCHOOL_ISSUE.txt"
echo "test -f src/$SCHOOL_ISSUE.txt" > "test/$SCHOOL_ISSUE.test.sh"
if [ -f ${folder}/agent-hook ]; then . ${folder}/agent-hook; fi`

const judgeIn = (folder) => `cat > /dev/null
if [ -f ${folder}/judge-hook ]; then . ${folder}/judge-hook; fi
echo '{"verdict":"PASS","score":90,"findings":[]}'`

export const issueFile = (id) => ({ [`.school/issues/${id}.md`]: `# Add ${id}\n` })

/** A repository with issues `i1` and on, which a scripted agent solves and scripted judges pass. */
export const makeProject = (issues, config = {}) => {
  const folder = scratch()
  writeFiles(folder, { dispatches: "\n", beginnings: "\n" })
  const linesOf = (name) => readFileSync(join(folder, name), "utf8").split("\n").filter(Boolean)
  const ids = Array.from({ length: issues }, (_, at) => `i${at + 1}`)
  const judge = { command: ["sh", "-c", judgeIn(folder)] }
  const repo = makeRepo({
    "src/start.txt": "start\n",
    "test/start.test.sh": "test -f src/start.txt\n",
    "run-tests.sh": RUN_TESTS,
    ".school/config.yaml": stringify({
      agents: [{ name: "scripted", command: ["sh", "-c", agentIn(folder)] }],
      judges: { cto: judge, coo: { ...judge } },
      verify: { setup: [], commands: ["sh run-tests.sh"] },
      sandbox_paths: { write: [folder] },
      entire: { enabled: false },
      ...config,
    }),
    ...Object.assign({}, ...ids.map(issueFile)),
  })
  return {
    repo,
    ids,
    folder,
    /** Shell lines that each run of the `agent` or a `judge` ends with. Null removes them. */
    hook: (who, lines) => writeFiles(folder, { [`${who}-hook`]: lines }),
    /** The issue of each run of the agent. */
    dispatches: () => linesOf("dispatches"),
    /** How often the agent ran, and how often it found none of its earlier work. */
    runs: () => ({ dispatches: linesOf("dispatches").length, fromScratch: linesOf("beginnings").length }),
  }
}

export const acceptedIn = async (repo) =>
  (await repo.school(["status", "--json"])).json().routes.filter(({ state }) => state === "accepted").length

/** The files of a clone that hold what it has appended and not yet stored. */
export const pendingFiles = (repo) => {
  const folder = join(repo.dir, ".git/school/pending/journal")
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []
}
