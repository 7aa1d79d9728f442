import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { addRemote } from "../support/repo.ts"
import { sampleProject, SOLVES } from "../support/sample.ts"

test("a file that the agent adds under LFS reaches the remote with its branch", async () => {
  const repo = sampleProject({
    agent: `${SOLVES}; echo picture > src/logo.png`,
    files: { ".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n" },
    config: { remote: "origin" },
  })
  repo.git("lfs", "install", "--local")
  const remote = addRemote(repo)
  expect((await repo.json("run")).results).toMatchObject([{ state: "accepted" }])
  const other = remote.clone()
  other.git("lfs", "install", "--local")
  other.git("checkout", "-q", "school/issue-1")
  expect(other.git("cat-file", "--filters", "HEAD:src/logo.png")).toBe("picture")
  expect(other.git("cat-file", "blob", "HEAD:src/logo.png")).toContain("oid sha256:")
})

test("a credential in a file under LFS is neither accepted nor pushed", async () => {
  const repo = sampleProject({
    agent: `${SOLVES}; { seq 100000; echo ghp_$(printf 'a1B%.0s' $(seq 12)); } > src/dump.data`,
    files: { ".gitattributes": "*.data filter=lfs diff=lfs merge=lfs -text\n" },
    config: { remote: "origin", repairs: 0 },
  })
  repo.git("lfs", "install", "--local")
  const remote = addRemote(repo)
  const [{ state, gate }] = (await repo.json("run")).results
  expect([state, gate.findings]).toMatchObject(["retry", [{ check: "secrets", file: "src/dump.data" }]])
  expect(existsSync(join(remote.dir, "lfs"))).toBe(false)
})
