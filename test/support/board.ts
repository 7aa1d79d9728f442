import { chromium } from "playwright-core"
import which from "which"

/** The Chromium on PATH, or the one that `CHROMIUM` names. */
export const launchChromium = () => chromium.launch({ executablePath: process.env.CHROMIUM || which.sync("chromium") })

/** Starts `school board --serve`, and waits until it listens. */
export const serveBoard = async (repo) => {
  const { child, out, done } = repo.start(["board", "--serve", "--json"])
  await Promise.race([new Promise((resolve) => child.stdout.once("data", resolve)), done])
  if (out.stderr !== "") throw new Error(out.stderr)
  const stop = () => {
    child.kill("SIGINT")
    return done
  }
  return { url: JSON.parse(out.stdout).url, stop }
}
