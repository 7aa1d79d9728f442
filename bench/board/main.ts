// The board with 10,000 made-up routes: the time to build it from a fresh clone, to open it, and to filter it.
// Usage: npm run bench:board [-- ROUTES]
import { execFileSync } from "node:child_process"
import { statSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { launchChromium } from "../../test/support/board.ts"
import { addRemote, makeRepo, scratch } from "../../test/support/repo.ts"
import { seedRoutes } from "../../test/support/seed.ts"

const ROUTES = Number(process.argv[2] ?? 10_000)
const REPEATS = 5
if (!Number.isInteger(ROUTES) || ROUTES < 10) throw new Error("ROUTES is a whole number, at least 10.")

const median = async (measure) => {
  const times = []
  for (let n = 0; n < REPEATS; n++) times.push(await measure())
  return times.sort((a, b) => a - b)[Math.floor(REPEATS / 2)]
}

const timed = async (act) => {
  const start = performance.now()
  await act()
  return performance.now() - start
}

const school = async (repo, args) => {
  const { code, stderr } = await repo.school(args)
  if (code !== 0) throw new Error(stderr)
}

/** From the start of the navigation to the frame after the first card. */
const opening = async (browser, url) => {
  const page = await browser.newPage()
  await page.addInitScript(`window.painted = new Promise((resolve) => {
    const look = () => document.querySelector(".card") ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look)
    requestAnimationFrame(look)
  })`)
  await page.goto(url)
  return { page, ms: await page.evaluate("window.painted") }
}

/** The slowest of the keystrokes that type a search and then clear it, each until the next frame. */
const filtering = (page) =>
  page.evaluate(`(async () => {
    const search = document.getElementById("search")
    let slowest = 0
    for (const text of ["p", "pa", "parser", "parser 1", "parser 12", "parser 123", ""]) {
      const start = performance.now()
      search.value = text
      search.dispatchEvent(new Event("input"))
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
      slowest = Math.max(slowest, performance.now() - start)
    }
    return slowest
  })()`)

const measure = async (browser, count) => {
  const repo = makeRepo()
  await seedRoutes(repo, count, { end: (n) => (n % 10 === 0 ? "failed" : n > count - 10 ? "accepted" : "closed") })
  const remote = addRemote(repo)
  const out = scratch()
  const url = pathToFileURL(join(out, "index.html")).href
  const build = await median(() => {
    const clone = remote.clone()
    return timed(() => school(clone, ["board", "--out", out]))
  })
  const open = await median(async () => {
    const { page, ms } = await opening(browser, url)
    await page.close()
    return ms
  })
  const { page } = await opening(browser, url)
  const filter = await median(() => filtering(page))
  await page.close()
  return {
    "build, ms": build,
    "open, ms": open,
    "slowest keystroke, ms": filter,
    "school status, ms": await median(() => timed(() => school(repo, ["status"]))),
    "page, kB": statSync(join(out, "index.html")).size / 1000,
  }
}

execFileSync("node_modules/.bin/rolldown", ["-c", "--logLevel", "warn"], { stdio: "inherit" })
const browser = await launchChromium()
try {
  const tenth = Math.round(ROUTES / 10)
  const [few, many] = [await measure(browser, tenth), await measure(browser, ROUTES)]
  const row = (name) => ({
    [`${tenth} routes`]: Math.round(few[name]),
    [`${ROUTES} routes`]: Math.round(many[name]),
    ratio: Number((many[name] / few[name]).toFixed(1)),
  })
  console.table(Object.fromEntries(Object.keys(many).map((name) => [name, row(name)])))
} finally {
  await browser.close()
}
