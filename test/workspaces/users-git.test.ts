import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { shell, work } from "../support/checkouts.ts"
import { makeRepo, openRepo, scratch, writeFiles } from "../support/repo.ts"

const FILES = { "a.txt": "one\n", "dos.txt": "dos\r\n", "src/b.txt": "b\n", "run.sh": "#!/bin/sh\n" }
const AGENT = String.raw`export HOME=/nowhere; git status -s; git log -1 --format=%s; printf 'two\r\n' > a.txt; echo c > src/c.gen; chmod +x src/b.txt`

const outcome = async (repo) => {
  const { saw, printed, commit, changes } = await work(repo, AGENT)
  return { saw, printed, changes, bytes: repo.git("cat-file", "-s", `${commit}:a.txt`) }
}

const withHistory = () => {
  const repo = makeRepo(FILES)
  repo.git("config", "uploadpack.allowFilter", "true")
  repo.commit({}, "Go on")
  return repo
}

const SETUPS = {
  "a shallow clone": "git clone -q --depth 1 $FROM .",
  "a partial clone": "git clone -q --filter=blob:none --no-checkout $FROM .",
  "a treeless clone": "git clone -q --filter=tree:0 --no-checkout $FROM .",
  "a sparse clone": "git clone -q --sparse --filter=blob:none $FROM .; git sparse-checkout set --sparse-index docs",
  "a clone that borrows objects": "git clone -q --shared ${FROM#file://} .",
  "a linked worktree of a bare clone": "git clone -q --bare $FROM ~/bare; git -C ~/bare worktree add -q $PWD main",
  "a separate git directory with an odd name": `git clone -q --separate-git-dir "$HOME/é \\"x\\" #1" $FROM .`,
  sha256:
    "git init -q -b main --object-format=sha256; git -C ${FROM#file://} fast-export main | git fast-import --quiet",
  "line-end and index settings": `git clone -q $FROM .; for setting in autocrlf safecrlf splitIndex ignoreStat untrackedCache; do git config core.$setting true; done
    git config core.fileMode false; git config core.eol crlf; git config feature.manyFiles true`,
  "global ignores and attributes": `git clone -q $FROM .; mkdir -p ~/.config/git; echo '*.gen' | tee ~/.config/git/ignore > .git/info/exclude
    echo '* text eol=crlf' | tee ~/.config/git/attributes > .git/info/attributes`,
  "hooks that fail, and signing": `git clone -q $FROM .; git config commit.gpgSign true; git config gpg.program false
    for hook in pre-commit post-checkout reference-transaction; do printf '#!/bin/sh\\nexit 1' > .git/hooks/$hook; done; chmod +x .git/hooks/*`,
}

const origin = withHistory()
const clean = outcome(withHistory())

test.each(Object.entries(SETUPS))("%s gives the same result as a clean repository", async (_, setup) => {
  const repo = openRepo(scratch())
  shell(repo, repo.dir, `FROM=file://${origin.dir}; ${setup}`)
  expect(await outcome(repo)).toEqual(await clean)
  expect((await clean).changes).toEqual(["M a.txt", "M src/b.txt", "A src/c.gen"])
})

test("the project's own attributes apply, and files that the agent left alone stay as committed", async () => {
  const repo = makeRepo(FILES)
  repo.commit({ ".gitattributes": "*.txt text eol=crlf\nrun.sh export-ignore\n" })
  const { saw, changes, commit } = await work(repo, String.raw`printf 'two\r\n' > a.txt`)
  expect(saw).toMatchObject({ "a.txt": "644 one\r\n", "run.sh": "755 #!/bin/sh\n" })
  expect(changes).toEqual(["M a.txt"])
  expect(repo.git("cat-file", "-s", `${commit}:a.txt`)).toBe("4")
})

test("the user's filter runs, from their checkout and never from the agent's copy", async () => {
  const repo = makeRepo({ "rot.sh": "#!/bin/sh\ntr a-z n-za-m\n", ".gitattributes": "*.big filter=rot\n" })
  for (const step of ["clean", "smudge"]) repo.git("config", `filter.rot.${step}`, "./rot.sh")
  repo.git("config", "filter.rot.required", "true")
  repo.commit({ "data.big": "abc\n" })
  const ran = join(scratch(), "ran")
  const { saw, commit } = await work(repo, `echo def > data.big; echo 'touch ${ran}' >> rot.sh`)
  expect(saw["data.big"]).toBe("644 abc\n")
  expect(repo.git("cat-file", "blob", `${commit}:data.big`)).toBe("qrs")
  expect(existsSync(ran)).toBe(false)
})

const allowFolders = (repo) => repo.git("config", "--global", "protocol.file.allow", "always")

const withSubmodules = () => {
  const [repo, tests, inner] = [makeRepo(FILES), makeRepo({ "t.js": "test\n" }), makeRepo({ "deep.js": "deep\n" })]
  for (const each of [repo, tests]) allowFolders(each)
  shell(tests, tests.dir, `git submodule -q add ${inner.dir} inner; git commit -qm Nest`)
  shell(repo, repo.dir, `git submodule -q add ../$(basename ${tests.dir}) tests; git commit -qm Tests`)
  repo.git("submodule", "update", "-q", "--init", "--recursive")
  return { repo, tests }
}
const IN_SUBMODULES = { "tests/t.js": "644 test\n", "tests/inner/deep.js": "644 deep\n" }

test("submodules' files are present and restored, and their commits are captured unchanged", async () => {
  const { repo, tests } = withSubmodules()
  writeFiles(tests.dir, { ".git": null })
  for (const _ of ["cold", "warm"]) {
    const { saw, printed, changes } = await work(
      repo,
      "git status -s; echo x > tests/t.js; rm -r tests/inner; touch new",
    )
    expect(saw).toMatchObject(IN_SUBMODULES)
    expect({ printed, changes }).toEqual({ printed: "", changes: ["A new"] })
  }
  shell(repo, repo.dir, "git rm -q tests; git commit -qm Drop")
  expect(Object.keys((await work(repo, ":")).saw)).not.toContain("tests/")
})

test("a submodule that the user never cloned is fetched, and one that cannot be is an error", async () => {
  const { repo } = withSubmodules()
  const clone = openRepo(scratch())
  clone.git("clone", "-q", repo.dir, ".")
  await expect(work(clone, ":")).rejects.toThrow(/submodule "tests".*git submodule update --init/)
  allowFolders(clone)
  expect((await work(clone, ":")).saw).toMatchObject(IN_SUBMODULES)
})
