import { execFileSync } from "node:child_process"

/** Tests drive the bundled CLI, so it is built once, before any project runs. */
export default function build(project) {
  if (project.isRootProject())
    execFileSync("node_modules/.bin/rolldown", ["-c", "--logLevel", "warn"], { stdio: ["ignore", "ignore", "inherit"] })
}
