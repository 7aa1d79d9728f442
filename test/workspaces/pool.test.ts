import { readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import {
  captureOf,
  changesIn,
  contentsOf,
  NEST,
  shell,
  startElsewhere,
  withLayers,
  work,
} from "../support/checkouts.ts"
import { makeRepo, scratch, writeFiles } from "../support/repo.ts"

const FILES = {
  ".gitignore": "build/\n",
  "a.txt": "one\n",
  "x/same": "xx\n",
  "y/same": "yy\n",
  "run.sh": "#!/bin/sh\n",
}
const poolOf = (path) => readdirSync(dirname(dirname(path)))
const visit = (workspaces, request, act) =>
  Effect.scoped(Effect.map(workspaces.acquire({ purpose: "clean", ...request }), ({ path }) => act(path)))

test("a reused workspace holds exactly the commit, whatever ran in it", async () => {
  const repo = makeRepo(FILES)
  const commit = repo.git("rev-parse", "HEAD")
  const outside = scratch()
  writeFiles(outside, { same: "keep\n" })
  const vandals = [
    "echo new > new; mkdir -p build empty/er; echo stale > build/out; mkfifo pipe",
    'cp -p a.txt "$HOME/then"; echo two > a.txt; touch -r "$HOME/then" a.txt',
    "chmod 444 a.txt; chmod 644 run.sh; chmod 000 x; chmod 500 .",
    "git init -q x; git init -q nested; rm -rf .git",
    "mv x z; mv y x; mv z y",
    `rm -r x a.txt; ln -s ${outside} x; mkdir a.txt`,
    "mkdir -p locked/in; touch locked/in/file; chmod 000 locked/in locked",
    "git update-index --assume-unchanged a.txt; echo two > a.txt; echo '* text eol=crlf' > .gitattributes",
    "rm -r x y",
    NEST,
    'rm -rf "$PWD"',
  ]
  await withLayers(repo, function* ({ workspaces }) {
    const first = yield* visit(workspaces, { commit }, (path) => path)
    for (const script of vandals) {
      yield* visit(workspaces, { commit }, (path) => shell(repo, path, script))
      yield* visit(workspaces, { commit }, (path) => {
        expect(path).toBe(first)
        expect(contentsOf(path), script).toEqual(contentsOf(repo.dir))
        expect(shell(repo, path, "git status --porcelain; git rev-parse HEAD")).toBe(commit)
      })
    }
  })
  expect(contentsOf(outside)).toEqual({ same: "644 keep\n" })
})

test("moving to another commit writes only the files that differ, unless the attributes do", async () => {
  const repo = makeRepo(FILES)
  const first = repo.git("rev-parse", "HEAD")
  const second = repo.commit({ "a.txt": "two\n", y: null, "z/new": "new\n" })
  const expected = contentsOf(repo.dir)
  const third = repo.commit({ ".gitattributes": "same text eol=crlf\n" })
  const stamp = (path) => statSync(join(path, "x/same")).ctimeMs
  await withLayers(repo, function* ({ workspaces }) {
    const written = yield* visit(workspaces, { commit: first }, stamp)
    expect(yield* visit(workspaces, { commit: second }, stamp)).toBe(written)
    expect(yield* visit(workspaces, { commit: second }, contentsOf)).toEqual(expected)
    expect((yield* visit(workspaces, { commit: third }, contentsOf))["x/same"]).toBe("644 xx\r\n")
    expect(yield* visit(workspaces, { commit: second }, contentsOf)).toEqual(expected)
  })
})

test("in a large workspace no change escapes capture or outlives its holder, to a file just written or an old one", async () => {
  const tricks = [
    'cp -p file "$HOME/then"; echo two > file; touch -r "$HOME/then" file',
    'cp -p file "$HOME/then"; echo two > new; touch -r "$HOME/then" new; mv new file',
    "chmod +x file",
    "chmod 444 file",
    "git update-index --assume-unchanged file; echo two > file",
    "echo two > file; chmod 0 file .",
    "rm file; mkdir file",
    "echo two > 日本語",
  ]
  const filler = Array.from({ length: 1000 }, (_, number) => [`filler/${number}`, ""])
  const targets = tricks.flatMap((_, number) => ["file", "日本語"].map((name) => [`${number}/${name}`, "one\n"]))
  const repo = makeRepo(Object.fromEntries([...filler, ...targets]))
  const commit = repo.git("rev-parse", "HEAD")
  const script = tricks.map((trick, number) => `(cd ${number}; ${trick})`).join("\n")
  const expected = contentsOf(repo.dir)
  await withLayers(repo, function* ({ workspaces }) {
    for (const pause of [0, 0, 0, 1100, 0]) {
      yield* visit(workspaces, { commit }, (path) => expect(contentsOf(path)).toEqual(expected))
      yield* Effect.sleep(pause)
      yield* visit(workspaces, { commit }, (path) => shell(repo, path, script))
      yield* visit(workspaces, { commit }, (path) => expect(contentsOf(path)).toEqual(expected))
      yield* Effect.sleep(pause)
      const captured = yield* Effect.scoped(
        Effect.flatMap(workspaces.acquire({ commit, purpose: "agent" }), ({ path }) => {
          shell(repo, path, script)
          return workspaces.capture(captureOf(path, commit, "d1"))
        }),
      )
      expect(changesIn(repo, commit, captured)).toEqual([
        ...[0, 1, 2, 4, 5].map((number) => `M ${number}/file`),
        "D 6/file",
        expect.stringMatching(/^M "?7\//),
      ])
    }
    // Only git can see this one, since no folder changes.
    yield* visit(workspaces, { commit }, (path) => shell(repo, path, "echo spoilt > filler/1"))
    yield* visit(workspaces, { commit }, (path) => expect(contentsOf(path)).toEqual(expected))
  })
})

test("in a large workspace a file that another replaced during the checkout is no edit", async () => {
  const filler = Array.from({ length: 1000 }, (_, number) => [`filler/${number}`, ""])
  const repo = makeRepo({ ...Object.fromEntries(filler), ...FILES, ".gitattributes": "run.sh filter=collide\n" })
  // What `A.txt` does to `a.txt` where letter case is ignored.
  repo.git("config", "filter.collide.smudge", 'cat; echo other file > "$OLDPWD/a.txt"')
  expect(await work(repo, "cat a.txt; echo two > x/same")).toMatchObject({
    printed: "other file",
    changes: ["M x/same"],
  })
})

test("an overlay never writes through a link, and is gone for the next holder", async () => {
  const repo = makeRepo(FILES)
  const outside = scratch()
  writeFiles(outside, { victim: "keep\n" })
  shell(repo, repo.dir, `for name in a b c; do ln -s ${outside} $name; done; git add .; git commit -qm Link`)
  const commit = repo.git("rev-parse", "HEAD")
  const script = { path: "c/victim", mode: "100755", blob: repo.git("rev-parse", "HEAD:run.sh") }
  const overlay = new Map<string, unknown>([
    ["a/victim", Buffer.from("bytes\n")],
    ["b/victim", null],
    ["c/victim", script],
    ["a.txt", null],
  ])
  await withLayers(repo, function* ({ workspaces }) {
    const seen = yield* visit(workspaces, { commit, overlay }, contentsOf)
    expect(seen).toMatchObject({ "a/victim": "644 bytes\n", "c/victim": "755 #!/bin/sh\n" })
    expect(seen["a.txt"]).toBeUndefined()
    expect(yield* visit(workspaces, { commit }, contentsOf)).toEqual(contentsOf(repo.dir))
  })
  expect(contentsOf(outside)).toEqual({ victim: "644 keep\n" })
})

const task = (repo, workspaces, commit) => (number) =>
  Effect.gen(function* () {
    const { path } = yield* workspaces.acquire({ commit, purpose: "agent", heldFor: `d${number}` })
    writeFiles(path, { [`file-${number}`]: "work\n" })
    const captured = yield* workspaces.capture(captureOf(path, commit, `d${number}`))
    expect(changesIn(repo, commit, captured)).toEqual([`A file-${number}`])
    return path
  }).pipe(Effect.scoped)

test.each([
  [16, 16],
  [20, 4],
])(
  "%i tasks, %i at once, need no more workspaces than that and leave the user's git alone",
  async (count, concurrency) => {
    const repo = makeRepo(FILES)
    const commit = repo.git("rev-parse", "HEAD")
    const users = () => [
      contentsOf(repo.dir),
      ["config", "index", "HEAD"].map((name) => readFileSync(join(repo.dir, ".git", name), "latin1")),
      readFileSync(join(repo.home, ".gitconfig"), "utf8"),
      repo.git("worktree", "list"),
      repo.git("branch"),
    ]
    const before = users()
    const paths = await withLayers(repo, function* ({ workspaces }) {
      return yield* Effect.forEach([...Array(count).keys()], task(repo, workspaces, commit), { concurrency })
    })
    expect(poolOf(paths[0])).toHaveLength(concurrency)
    expect(users()).toEqual(before)
    expect(repo.git("fsck", "--no-dangling")).toBe("")
  },
)

test("several processes never share a workspace", async () => {
  const repo = makeRepo(FILES)
  const body = `
    for (let turn = 0; turn < 15; turn++) yield* Effect.scoped(Effect.gen(function* () {
      const { path } = yield* workspaces.acquire({ commit: "HEAD", purpose: "clean" })
      shell(repo, path, "mkdir mine; echo $$ > a.txt; sleep 0.02; test $(cat a.txt) = $$; test -d mine")
      console.log(path)
    }))`
  const others = [1, 2, 3].map(() => startElsewhere(repo, body))
  expect(await Promise.all(others.map(({ done }) => done))).toEqual(others.map(() => [0, null]))
  expect(poolOf((await others[0].said).split("\n")[0]).length).toBeLessThanOrEqual(3)
})

test("after SIGKILL a held workspace waits with its work, and any other is reused", async () => {
  const repo = makeRepo(FILES)
  const commit = repo.git("rev-parse", "HEAD")
  const other = startElsewhere(
    repo,
    `const held = yield* workspaces.acquire({ commit: "HEAD", purpose: "agent", heldFor: "d1" })
    const plain = yield* workspaces.acquire({ commit: "HEAD", purpose: "clean" })
    for (const { path } of [held, plain]) shell(repo, path, "echo work > a.txt")
    console.log(plain.path)
    yield* Effect.sleep("2 minutes")`,
  )
  const plain = (await other.said).trim()
  // Another cache folder, as under cron.
  await withLayers({ ...repo, env: { ...repo.env, XDG_CACHE_HOME: scratch() } }, function* ({ workspaces }) {
    expect(yield* workspaces.abandoned("d1")).toBeNull()
    other.child.kill("SIGKILL")
    yield* Effect.promise(() => other.done)
    expect(yield* visit(workspaces, { commit }, (path) => [path, contentsOf(path)])).toEqual([
      plain,
      contentsOf(repo.dir),
    ])
    yield* Effect.scoped(
      Effect.gen(function* () {
        const { path } = yield* workspaces.abandoned("d1")
        expect(changesIn(repo, commit, yield* workspaces.capture(captureOf(path, commit)))).toEqual(["M a.txt"])
      }),
    )
    expect(yield* workspaces.abandoned("d1")).toBeNull()
  })
})

test("a workspace of another container is not reused, but its work is found", async () => {
  const repo = makeRepo(FILES)
  await withLayers(repo, function* ({ workspaces }) {
    const path = yield* visit(workspaces, { commit: "HEAD" }, (path) => path)
    const owner = `busy-elsewhere.1.1.1.${Date.now()}`
    shell(repo, dirname(path), `mv free-* ${owner}`)
    expect(yield* visit(workspaces, { commit: "HEAD" }, (path) => path)).not.toBe(path)
    writeFiles(dirname(path), { held: "d1" })
    expect((yield* workspaces.abandoned("d1")).path).toBe(path)
  })
})

test("an interrupted holder keeps its workspace only if there is work in it", async () => {
  const repo = makeRepo(FILES)
  await withLayers(repo, function* ({ workspaces }) {
    for (const [heldFor, script] of [
      ["busy", "echo work > new"],
      ["idle", "git status"],
    ]) {
      const held = workspaces.acquire({ commit: "HEAD", purpose: "agent", heldFor })
      const cutOff = Effect.flatMap(held, ({ path }) => (shell(repo, path, script), Effect.interrupt))
      yield* Effect.exit(Effect.scoped(cutOff))
    }
    expect(yield* workspaces.abandoned("idle")).toBeNull()
    expect(contentsOf((yield* workspaces.abandoned("busy")).path)).toMatchObject({ new: "644 work\n" })
  })
})

test("workspaces lie outside the checkout, with no link to them, even where the home folder cannot be written", async () => {
  const repo = makeRepo(FILES)
  const path = await withLayers({ ...repo, env: { ...repo.env, HOME: "/dev/null" } }, function* ({ workspaces }) {
    return yield* visit(workspaces, { commit: "HEAD" }, (path) => path)
  })
  expect(path).not.toContain(repo.dir)
  expect(contentsOf(path)).toEqual(contentsOf(repo.dir))
  expect(shell(repo, repo.dir, "find .git -type l")).toBe("")
  rmSync(/^.*school-cache-\w+/.exec(path)[0], { recursive: true })
})

test("a workspace whose update was cut off, or whose cache was cleared, is made again", async () => {
  const repo = makeRepo(FILES)
  await withLayers(repo, function* ({ workspaces }) {
    const path = yield* visit(workspaces, { commit: "HEAD" }, (path) => path)
    writeFiles(dirname(path), { "survey.json": '{"comm', "index.lock": "", "checkout/half": "" })
    expect(yield* visit(workspaces, { commit: "HEAD" }, contentsOf)).toEqual(contentsOf(repo.dir))
    rmSync(join(repo.home, ".cache"), { recursive: true })
    expect(yield* visit(workspaces, { commit: "HEAD" }, contentsOf)).toEqual(contentsOf(repo.dir))
  })
})
