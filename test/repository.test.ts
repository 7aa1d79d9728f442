import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { diffReader } from "../src/layers/repository/diff-reader.ts"
import { shell, withLayers } from "./support/checkouts.ts"
import { addRemote, makeRepo, openRepo, scratch } from "./support/repo.ts"

const ask = (repo, question, config = {}) =>
  withLayers(
    repo,
    function* ({ repository }) {
      return yield* question(repository)
    },
    config,
  )
const tipOf = (repo, config = {}) => ask(repo, ({ tip }) => tip, config)

test.each([
  ["trunk", "git checkout -qb feature"],
  ["主要", "git branch school/1; git checkout -q --detach"],
  ["dev", "git config init.defaultBranch dev; git checkout -qb feature"],
  ["dev", "git branch other"],
  [
    "dev",
    "git branch main; git update-ref refs/remotes/origin/dev HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev",
  ],
  ["main", "git tag main $(git commit-tree -m Decoy HEAD^{tree})"],
])("the default branch is %s after `%s`", async (branch, script) => {
  const repo = makeRepo(undefined, { branch })
  const commit = repo.git("rev-parse", "HEAD")
  shell(repo, repo.dir, script)
  expect(await tipOf(repo)).toEqual({ branch, commit })
})

test("no commits, or a base branch that is none, is bad input", async () => {
  const empty = openRepo(scratch())
  empty.git("init", "-q")
  await expect(tipOf(empty)).rejects.toThrow(/no commits.*git commit/)
  for (const base_branch of ["nope", "main~0", "--all"]) {
    await expect(tipOf(makeRepo(), { base_branch })).rejects.toThrow(/no branch named .*base_branch/)
  }
})

test("the tip follows the branch as it moves", async () => {
  const repo = makeRepo()
  await withLayers(repo, function* ({ repository }) {
    yield* repository.tip
    const commit = repo.commit({ a: "a" })
    repo.git("gc", "-q")
    expect((yield* repository.tip).commit).toBe(commit)
  })
})

test("with a remote the tip is the remote's, and the user's refs do not move", async () => {
  const repo = makeRepo(undefined, { branch: "開発" })
  const other = addRemote(repo).clone()
  repo.commit({ unpushed: "x" })
  repo.git("branch", "main")
  const refs = repo.git("for-each-ref", "refs/heads", "refs/remotes", "refs/tags")
  const body = function* ({ repository }) {
    expect(yield* repository.tip).toEqual({ branch: "開発", commit: other.git("rev-parse", "HEAD") })
    const commit = other.commit({ a: "a" })
    other.git("push", "-q", "origin", "HEAD", "HEAD:school/1", "HEAD:refs/tags/v1")
    yield* Effect.all([repository.refresh, repository.refresh], { concurrency: 2 })
    expect((yield* repository.tip).commit).toBe(commit)
    expect(yield* Effect.forEach(["school/1", "school/2"], repository.branchHead)).toEqual([commit, null])
    repo.git("remote", "set-url", "origin", scratch())
    expect(yield* Effect.flip(repository.branchHead("school/1"))).toMatchObject({ _tag: "Unavailable" })
  }
  await withLayers(repo, body, { remote: "origin" })
  expect(repo.git("for-each-ref", "refs/heads", "refs/remotes", "refs/tags")).toBe(refs)
})

const lines = (changes = {}) => Array.from({ length: 20 }, (_, at) => `${changes[at] ?? at}\n`).join("")

const withChange = () => {
  const repo = makeRepo({ a: lines() })
  repo.git("checkout", "-qb", "fix")
  repo.commit({ a: lines({ 3: "first" }) })
  const commit = repo.commit({ a: lines({ 3: "fixed" }), b: "b\n" })
  repo.git("checkout", "-q", "main")
  repo.commit({ a: lines({ 5: "near" }) })
  return {
    repo,
    commit,
    standing: (from = repo) => ask(from, (r) => r.standing(commit, repo.git("rev-parse", "main"))),
  }
}

test.each([
  ["merged", "git merge -q --no-edit fix"],
  ["squashed", "git merge -q --squash fix; git commit -qm Squash"],
  ["rebased", "git cherry-pick main..fix"],
])("a change that was %s is seen, also after its lines change again", async (_, script) => {
  const { repo, standing } = withChange()
  expect(await standing()).toBe("clean")
  shell(repo, repo.dir, script)
  repo.commit({ a: lines({ 3: "rewritten" }), b: null })
  expect(await standing()).toBe("merged")
  expect(await standing()).toBe("merged")
})

test("a change that is half in is not merged, and a conflict is merged with its markers", async () => {
  const { repo, commit, standing } = withChange()
  repo.commit({ b: "b\n" })
  expect(await standing()).toBe("clean")
  const tip = repo.commit({ a: lines({ 3: "other" }) })
  expect(await standing()).toBe("conflict")
  const merged = await ask(repo, (r) => r.merge(commit, tip))
  expect(merged.conflicts).toEqual(["a"])
  expect(repo.git("log", "-1", "--format=%P", merged.commit)).toBe(`${commit} ${tip}`)
  expect(repo.git("show", `${merged.commit}:a`)).toMatch(/<{7}.*\nfixed\n[^]*={7}\nother/)
})

test("a shallow clone fetches the history that it needs to see a merge", async () => {
  const { repo, commit } = withChange()
  repo.git("merge", "-q", "--no-edit", "fix")
  repo.commit({ a: "rewritten\n" })
  const clone = openRepo(scratch())
  clone.git("clone", "-q", "--depth=1", `file://${repo.dir}`, ".")
  const question = (r) => Effect.zipRight(r.branchHead("fix"), r.standing(commit, repo.git("rev-parse", "main")))
  expect(await ask(clone, question, { remote: "origin" })).toBe("merged")
})

test("no setting, attribute or stray NUL hides a change's text", async () => {
  const repo = makeRepo({ "a.js": "one\n", gone: "x\n", link: "x\n", mode: "x\n" })
  const base = repo.git("rev-parse", "HEAD")
  shell(repo, repo.dir, "rm link; ln -s a.js link; chmod +x mode; git add .")
  const commit = repo.commit({
    ".gitattributes": "*.js -diff\n*.txt diff=hide\n",
    "a.js": "two\n",
    gone: null,
    "image.png": Buffer.from(Array.from({ length: 50_000 }, (_, at) => at % 256)),
    "nul.py": "# \0\nprint('this still runs')\n",
    "é b.txt": "diff --git a/x b/x\n",
  })
  for (const key of ["diff.hide.textconv", "diff.external", "diff.noprefix", "diff.renames"])
    repo.git("config", key, "true")
  repo.git("config", "color.ui", "always")
  const changes = await ask(repo, (r) => r.changes(base, commit))
  expect(Object.fromEntries(changes.map(({ path, patch }) => [path, patch]))).toEqual({
    ".gitattributes": expect.stringContaining("+*.js -diff"),
    "a.js": expect.stringMatching(/^diff --git a\/a.js b\/a.js\n[^]*\n-one\n\+two\n$/),
    gone: expect.stringContaining("-x"),
    "image.png": "",
    link: expect.stringMatching(/-x\n[^]*\+a.js/),
    mode: expect.stringContaining("new mode 100755"),
    "nul.py": expect.stringContaining("this still runs"),
    "é b.txt": expect.stringMatching(/\+diff --git a\/x b\/x\n$/),
  })
  expect(changes[2]).toMatchObject({
    before: { mode: "100644", blob: repo.git("rev-parse", `${base}:gone`) },
    after: null,
  })
  expect(await ask(repo, (r) => r.changes(base, base))).toEqual([])
})

test("a huge text is marked, a huge binary is not, and the files after them are whole", async () => {
  const repo = makeRepo()
  const base = repo.git("rev-parse", "HEAD")
  const commit = repo.commit({ a: `${"x".repeat(999)}\n`.repeat(9000), b: Buffer.alloc(9 << 20), c: "small\n" })
  const changes = await ask(repo, (r) => r.changes(base, commit))
  expect(changes.map(({ patch, tooLarge }) => [patch.slice(-7), tooLarge])).toEqual([
    ["", true],
    ["", undefined],
    ["+small\n", undefined],
  ])
})

test("a diff reads the same however it is cut into chunks", () => {
  const patch = (text, at) => `diff --git a/${at} b/${at}\n@@ -0,0 +1 @@\n${text.replace(/^/gm, "+")}\n`
  const text = fc.string({ unit: fc.constantFrom("a", "é", "\n", "diff --git ", ":") })
  const property = fc.property(fc.array(text, { minLength: 1 }), fc.integer({ min: 1, max: 40 }), (texts, size) => {
    const listing = texts.map((_, at) => `:000000 100644 00 ab A\0${at}\0`).join("")
    const bytes = Buffer.from(`${listing}\0${texts.map(patch).join("")}`)
    const reader = diffReader()
    for (let at = 0; at < bytes.length; at += size) reader.write(bytes.subarray(at, at + size))
    expect(reader.end().map((file) => file.patch)).toEqual(texts.map(patch))
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test("files, conventions and checked-out branches are read from the repository", async () => {
  const repo = makeRepo({ "d/é": "text\n" })
  await withLayers(repo, function* ({ repository }) {
    const blob = repo.git("rev-parse", "HEAD:d/é")
    expect(yield* repository.files("HEAD")).toEqual([{ path: "d/é", mode: "100644", blob }])
    expect(String(yield* repository.readFile("HEAD", "d/é"))).toBe("text\n")
    expect(yield* repository.readFile("HEAD", "d")).toBeNull()
    expect(yield* repository.conventions("HEAD")).toEqual({ subjects: ["Start the project"], signOff: null })
    for (const subject of ["fix: a", "fix: b"]) repo.commit({}, `${subject}\n\nSigned-off-by: A <a@example.com>`)
    expect((yield* repository.conventions("HEAD")).signOff).toBe("Test <test@example.com>")
    repo.git("worktree", "add", "-qb", "draft", scratch())
    expect(yield* Effect.forEach(["draft", "dra"], repository.isCheckedOut)).toEqual([true, false])
  })
})

test.each([
  ["https://user:pass@github.com/acme/widget.js.git", "acme/widget.js"],
  ["git@github.com:acme/widget.git", "acme/widget"],
  ["ssh://git@example.com:22/acme/widget/", "acme/widget"],
  ["/srv/acme/widget.git", null],
  ["file:///srv/acme/widget.git", null],
])("the slug of %s is %s", async (url, slug) => {
  const repo = makeRepo()
  repo.git("remote", "add", "origin", url)
  expect(await ask(repo, (r) => r.slug)).toBe(slug)
})

test("a remote that does not exist is named, with the command that adds it", () =>
  expect(
    withLayers(
      makeRepo(),
      function* ({ repository }) {
        yield* repository.refresh
      },
      { remote: "origin" },
    ),
  ).rejects.toThrow(/no remote named origin.*git remote add origin URL/))
