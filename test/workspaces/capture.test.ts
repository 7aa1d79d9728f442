import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { TooLarge } from "../../src/services/workspaces.ts"
import { captureOf, changesIn, NEST, shell, withLayers, work } from "../support/checkouts.ts"
import { makeRepo, scratch, writeFiles } from "../support/repo.ts"

const FILES = { ".gitignore": "build/\n*.log\n", "a.txt": "one\n", "kept.log": "old\n", "src/b.txt": "b\n" }
const ON_A_BRANCH = "git checkout -qb other; echo two > a.txt; echo new > new; git add .; git commit -qm Fix"

const CASES = [
  ["nothing", "git status; touch a.txt", []],
  ["uncommitted files", "echo two > a.txt; rm src/b.txt; mkdir d; echo c > d/c", ["M a.txt", "A d/c", "D src/b.txt"]],
  ["a commit", "echo two > a.txt; git commit -qam Fix", ["M a.txt"]],
  ["a commit on another branch", ON_A_BRANCH, ["M a.txt", "A new"]],
  ["a branch that it switched back from", `${ON_A_BRANCH}; git checkout -q -; touch z`, ["M a.txt", "A new", "A z"]],
  ["edits made after leaving a branch", `${ON_A_BRANCH}; git checkout -q -; echo x > src/b.txt`, ["M src/b.txt"]],
  ["a commit that it reset away", "echo two > a.txt; git commit -qam Fix; git reset -q --hard HEAD~", []],
  ["an edit with the old time", 'cp -p a.txt "$HOME/t"; echo two > a.txt; touch -r "$HOME/t" a.txt', ["M a.txt"]],
  ["ignored files", "mkdir build d; touch build/x new.log d/y.log; echo new > kept.log", ["M kept.log"]],
  ["a tracked file that it then ignores", "echo a.txt >> .gitignore; git rm -q --cached a.txt", ["M .gitignore"]],
  ["an ignored file added by force", "mkdir build; touch build/x build/y; git add -f build/x", ["A build/x"]],
  [
    "dependency folders",
    "mkdir -p d/node_modules src/__pycache__; touch d/node_modules/x src/__pycache__/y; ln -s / .venv",
    [],
  ],
  ["a nested repository", "git init -q lib; echo c > lib/c; git init -q src", ["A lib/c"]],
  [
    "a file that became a folder, and the reverse",
    "rm -r a.txt src; mkdir a.txt; touch a.txt/in src",
    ["D a.txt", "A a.txt/in", "A src", "D src/b.txt"],
  ],
  [
    "modes, links and pipes",
    "chmod +x a.txt; rm -r src; ln -s /etc src; mkfifo pipe; echo x > shut; chmod 0 shut",
    ["M a.txt", "A shut", "A src", "D src/b.txt"],
  ],
  [
    "pipes that git would read",
    "mkdir d; touch d/c src/c; mkfifo d/.gitignore src/.gitattributes",
    ["A d/c", "A src/c"],
  ],
  ["odd names", "touch ./-rf ':(top)x' '*' 日本語 'a\nb'", ["A *", "A -rf", "A :(top)x", "A a\nb", "A 日本語"]],
  ["work beside a deleted .git", "rm -rf .git; echo two > a.txt", ["M a.txt"]],
] as const

test.each(CASES)("capture of %s", async (_, script, changes) => {
  const repo = makeRepo(FILES)
  expect((await work(repo, script)).changes).toEqual(changes)
  expect(repo.git("fsck", "--no-dangling")).toBe("")
})

const captureWorktree = (repo, path, start, more = {}) =>
  withLayers(repo, function* ({ workspaces }) {
    return changesIn(repo, start, yield* workspaces.capture({ ...captureOf(path, start), ...more }))
  })

const crewWorktree = (repo) => {
  const path = scratch()
  repo.git("worktree", "add", "-qb", "crew", path)
  return [path, repo.git("rev-parse", "HEAD")]
}

test.each(CASES)("capture of %s, in a crew's worktree", async (_, script, changes) => {
  const repo = makeRepo(FILES)
  const [path, start] = crewWorktree(repo)
  shell(repo, path, script)
  expect(await captureWorktree(repo, path, start)).toEqual(changes)
})

test("a crew's work outlives its worktree and branch, without the user's line ends, sparse patterns or local ignores", async () => {
  const repo = makeRepo(FILES)
  repo.git("config", "core.autocrlf", "true")
  repo.write({ ".git/info/exclude": "crew.json\n" })
  const [path, start] = crewWorktree(repo)
  shell(repo, path, String.raw`git sparse-checkout set docs; printf 'two\r\n' > a.txt; touch crew.json`)
  expect(await captureWorktree(repo, path, start)).toEqual(["M a.txt"])
  shell(repo, repo.dir, `git worktree remove -f ${path}; git branch -D crew; git gc -q --prune=now`)
  expect(repo.git("cat-file", "-s", "refs/school/captures/test:a.txt")).toBe("4")
})

test("a branch left by an earlier task in the same worktree is not taken", async () => {
  const repo = makeRepo(FILES)
  const [path, start] = crewWorktree(repo)
  shell(repo, path, `export GIT_COMMITTER_DATE='2020-01-01T00:00:00Z'; ${ON_A_BRANCH}; git checkout -q -`)
  expect(await captureWorktree(repo, path, start, { since: Date.parse("2021-01-01") })).toEqual([])
})

test("no hook, filter or setting that the agent wrote is run", async () => {
  const ran = join(scratch(), "ran")
  const script = `
    printf '#!/bin/sh\\ntouch ${ran}; cat' > trap; chmod +x trap; mkdir hooks
    for hook in pre-commit post-index-change reference-transaction; do cp trap hooks/$hook; done
    git init -q inner; git -C inner config core.fsmonitor "$PWD/trap"; echo x > inner/x
    echo '* filter=trap' > .gitattributes; echo two > a.txt
    git config core.hooksPath "$PWD/hooks"; git config core.fsmonitor "$PWD/trap"; git config filter.trap.clean "$PWD/trap"`
  const { changes, path: own } = await work(makeRepo(FILES), script)
  const repo = makeRepo(FILES)
  const [path, start] = crewWorktree(repo)
  shell(repo, path, script)
  expect(await captureWorktree(repo, path, start)).toEqual(changes)
  expect(changes).toContain("M a.txt")
  expect(existsSync(ran)).toBe(false)
  shell(repo, own, "git add a.txt")
  expect(existsSync(ran)).toBe(true)
})

test("the agent has history, tags and an identity, and none of the user's remotes or branches", async () => {
  const repo = makeRepo(FILES)
  shell(repo, repo.dir, "git tag -am One v1; git remote add origin https://me:hunter2@example.com/x.git")
  const script = `export HOME=/nowhere; git status -s; git describe; echo two > a.txt; git diff --name-only
    git commit -qam Fix; git log --format='%an %s'; git remote -v; git branch main; git tag -d v1 >/dev/null`
  const refs = repo.git("show-ref", "--heads", "--tags")
  expect((await work(repo, script)).printed).toBe("v1\na.txt\nTest Fix\nTest Start the project")
  expect(repo.git("show-ref", "--heads", "--tags")).toBe(refs)
})

test("the commit is the user's, or ours where they have no identity", async () => {
  const repo = makeRepo(FILES)
  const describe = async () =>
    repo.git("log", "-1", "--format=%an <%ae> %cn %P %s", (await work(repo, "touch new")).commit)
  const start = repo.git("rev-parse", "HEAD")
  expect(await describe()).toBe(`Test <test@example.com> Test ${start} Do the work`)
  writeFiles(repo.home, { ".gitconfig": "[user]\nuseConfigOnly = true\n" })
  expect(await describe()).toBe(`school <school@localhost> school ${start} Do the work`)
})

const sparse = (name, mib) => `dd if=/dev/null of=${name} bs=1048576 seek=${mib}`
const onABranch = (script) => `git checkout -qb other; ${script}; git add .; git commit -qm Fix; git checkout -q -`

test("work past a limit is refused with its cause before git reads it, and is kept aside", async () => {
  const repo = makeRepo({ ".gitignore": "ignored\n", tracked: "small\n" })
  const commit = repo.git("rev-parse", "HEAD")
  const objects = repo.git("count-objects")
  const attempt = (workspaces, script) =>
    Effect.gen(function* () {
      const { path } = yield* workspaces.acquire({ commit, purpose: "agent", heldFor: "d1" })
      shell(repo, path, `${script}; echo good > work`)
      return yield* Effect.merge(workspaces.capture(captureOf(path, commit, "d1")))
    }).pipe(Effect.scoped)
  await withLayers(repo, function* ({ workspaces }) {
    let kept
    for (const [script, cause] of [
      [NEST, /the path "deep\/a\/a.* is over 768 bytes long/],
      [sparse("core", 101), /"core" is over 100 MiB/],
      [onABranch(sparse("core", 101)), /"core" is over 100 MiB/],
      [sparse("tracked", 101), /"tracked" is over 100 MiB/],
      [["one", "two", "three"].map((name) => sparse(name, 90)).join("; "), /come to over 256 MiB/],
      ["mkdir out; (cd out; seq 10000 | xargs touch)", /adds 10001 files, such as "out\//],
    ]) {
      const refusal = yield* attempt(workspaces, script)
      expect(refusal).toBeInstanceOf(TooLarge)
      expect(refusal.problem).toMatch(cause)
      kept = /kept in (.*)\.$/.exec(refusal.problem)[1]
      expect(readFileSync(join(kept, "work"), "utf8")).toBe("good\n")
    }
    expect(readdirSync(dirname(kept))).toEqual(["4", "5", "6"])
    expect(repo.git("count-objects")).toBe(objects)
    for (const ignored of [`${NEST}; mkdir new; mv deep new/ignored`, sparse("ignored", 300)])
      expect(changesIn(repo, commit, yield* attempt(workspaces, ignored))).toEqual(["A work"])
  })
})

test("a tracked file that was already past the limit does not stop a capture", async () => {
  const repo = makeRepo()
  shell(repo, repo.dir, `${sparse("data", 101)}; git add data; git commit -qm Data`)
  const commit = repo.git("rev-parse", "HEAD")
  await withLayers(repo, function* ({ workspaces }) {
    const { path } = yield* workspaces.acquire({ commit, purpose: "agent" })
    shell(repo, path, "touch data; echo good > work")
    expect(changesIn(repo, commit, yield* workspaces.capture(captureOf(path, commit, "d1")))).toEqual(["A work"])
  })
})
