// Run by faults.ts, with a small file system of its own as the folder for temporary files. It prints what it saw.
import { spawnSync } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { acceptedIn, makeProject } from "./project.ts"

const project = makeProject(1, { sandbox: "off" })
const filler = join(project.folder, "filler")
const fill = `cat /dev/zero >> ${filler} 2> /dev/null || true`
const moment = process.argv[2]
if (moment === "start") spawnSync("sh", ["-c", fill])
else project.hook(moment, fill)

const { stdout, stderr } = await project.repo.school(["run"])
rmSync(filler)
project.hook(moment, null)
await project.repo.school(["run"])
const accepted = await acceptedIn(project.repo)
console.log(JSON.stringify({ said: stdout + stderr, accepted, ...project.runs() }))
