// Twenty one-line tasks, four at once: the pool with capture, beside `git worktree add` and `remove` for each.
import { execFile } from "node:child_process"
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import * as Effect from "effect/Effect"
import { captureOf, withLayers } from "../../test/support/checkouts.ts"
import { makeRepo, scratch } from "../../test/support/repo.ts"

const TASKS = [...Array(20).keys()]
const AT_ONCE = { concurrency: 4 }
const EDITED = "d0/f0.js"

const worktrees = (repo) => {
  const git = (...args) =>
    // git can trip over a worktree that another git is still adding.
    Effect.retry(
      Effect.tryPromise(() => promisify(execFile)("git", args, { cwd: repo.dir, env: repo.env })),
      { times: 3 },
    )
  const task = () =>
    Effect.gen(function* () {
      const path = scratch()
      yield* git("worktree", "add", "-q", "--detach", path)
      appendFileSync(join(path, EDITED), "// done\n")
      yield* git("worktree", "remove", "--force", path)
    })
  return Effect.runPromise(Effect.forEach(TASKS, task, AT_ONCE))
}

const pool = (repo) =>
  withLayers(repo, function* ({ workspaces }) {
    const task = (number) =>
      Effect.gen(function* () {
        const { path, commit } = yield* workspaces.acquire({ commit: "HEAD", purpose: "agent", heldFor: `d${number}` })
        appendFileSync(join(path, EDITED), `// done ${number}\n`)
        yield* workspaces.capture(captureOf(path, commit, `d${number}`))
      }).pipe(Effect.scoped)
    yield* Effect.forEach(TASKS, task, AT_ONCE)
  })

const seconds = async (run) => {
  const began = performance.now()
  await run()
  return (performance.now() - began) / 1000
}

for (const count of [50, 5000]) {
  const file = (_, at) => [`d${Math.floor(at / 50)}/f${at}.js`, `// ${at}\n`.repeat(100)]
  const repo = makeRepo(Object.fromEntries(Array.from({ length: count }, file)))
  const cold = await seconds(() => pool(repo))
  const floor = await seconds(() => worktrees(repo))
  const warm = await seconds(() => pool(repo))
  const share = (time) => (time / floor).toFixed(2)
  console.log(
    `${count} files: worktrees ${floor.toFixed(2)} s; new pool ${share(cold)} of that; warm pool ${share(warm)}`,
  )
}
