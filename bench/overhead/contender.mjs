// One timed process: `contender.mjs <name> <agent> <id>...` runs those tasks, four at once, in the current repository.
const [name, agent, ...ids] = process.argv.slice(2)

const CONTENDERS = {
  async library() {
    const school = (await import("school-core")).createSchool()
    return { close: school.close, task: async (id) => (await school.dispatch({ id })).commit }
  },
  // It keeps only what the agent commits, so its agent commits; ours is captured instead.
  async sandcastle() {
    const [{ run }, { noSandbox }] = await Promise.all([
      import("@ai-hero/sandcastle"),
      import("@ai-hero/sandcastle/sandboxes/no-sandbox"),
    ])
    const task = async (id) => {
      const command = `SCHOOL_ISSUE=${id}; ${agent}; git add -A; git commit -qm ${id}`
      const provider = {
        name: "one-line",
        env: {},
        captureSessions: false,
        buildPrintCommand: () => ({ command }),
        parseStreamLine: () => [],
      }
      const branchStrategy = { type: "branch", branch: `peer/${id}` }
      return (await run({ cwd: process.cwd(), agent: provider, sandbox: noSandbox(), prompt: id, branchStrategy }))
        .commits[0]
    }
    return { task }
  },
  async git() {
    const exec = (await import("node:util")).promisify((await import("node:child_process")).exec)
    const task = (id) =>
      exec(
        `set -e; SCHOOL_ISSUE=${id}; git worktree add -q -b floor/${id} .floor/${id}; (cd .floor/${id}; ${agent}; git add -A; git commit -qm ${id}); git worktree remove .floor/${id}`,
      )
    return { task }
  },
}

const { task, close } = await CONTENDERS[name]()
const worker = async () => {
  for (let id = ids.shift(); id !== undefined; id = ids.shift())
    if (!(await task(id))) throw new Error(`${name} made no commit for ${id}`)
}
await Promise.all([worker(), worker(), worker(), worker()])
await close?.()
