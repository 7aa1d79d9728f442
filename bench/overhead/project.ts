import { makeRepo } from "../../test/support/repo.ts"

/** The same one-line agent for every contender: it adds a source file and its test. */
export const AGENT = 'echo "export {}" > "src/f$SCHOOL_ISSUE.js"; echo wanted > "test/f$SCHOOL_ISSUE.txt"'

const JUDGE = ["sh", "-c", `echo '{"verdict":"PASS","score":90,"findings":[]}'`]

// Shell built-ins only, so the tests cost next to nothing and still give the gate a real proof.
const RUNNER = `n=0; for t in test/*.txt; do n=$((n+1)); name=\${t#test/}; name=\${name%.txt}
if [ -f "src/$name.js" ]; then echo "ok $n - $name"; else echo "not ok $n - $name"; fi; done; echo "1..$n"
`

const WORDS =
  "account batch cache draft entry field group handler index job key ledger model node order page queue record store token".split(
    " ",
  )

const moduleText = (number) =>
  Array.from({ length: 12 }, (_, line) => {
    const [a, b] = [WORDS[(number * 7 + line) % 20], WORDS[(number + line * 3) % 20]]
    return `export const ${a}${number}_${line} = (${b}) => ${b}.${a} ?? ${line}\n`
  }).join("")

/** A repository of `files` files and `commits` commits, configured with the default sandbox. */
export const benchProject = ({ files, commits = 1, agent = AGENT }) => {
  const modules = Array.from({ length: files - 3 }, (_, number) => [
    `lib/part${number % 50}/module${number}.js`,
    moduleText(number),
  ])
  const repo = makeRepo({ "run-tests.sh": RUNNER, "src/first.js": "export {}\n", "test/first.txt": "wanted\n" })
  repo.write(Object.fromEntries(modules))
  repo.git("add", "-A")
  repo.git("-c", "gc.auto=0", "commit", "-qm", "Add modules")
  if (commits > 1) {
    const stamp = "committer Test <test@example.com> 1700000000 +0000"
    repo.write({
      ".git/history": Array.from(
        { length: commits },
        (_, n) =>
          `commit refs/heads/main\n${stamp}\ndata <<END\nChange ${n}\nEND\n${n === 0 ? "from refs/heads/main^0\n" : ""}`,
      ).join("\n"),
    })
    repo.git("-c", "alias.load=!git fast-import --quiet < .git/history", "load")
  }
  repo.git("gc", "-q")
  repo.configure({
    concurrency: 4,
    agents: [{ name: "one-line", command: ["sh", "-c", agent] }],
    judges: { cto: { command: JUDGE }, coo: { command: JUDGE } },
    verify: { commands: ["sh run-tests.sh"] },
  })
  return repo
}
