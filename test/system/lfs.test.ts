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
