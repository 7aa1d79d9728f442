import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { addRemote, scratch, writeFiles } from "./repo.ts"
import { sampleProject, SOLVES } from "./sample.ts"

/** A script that starts a stand-in, with `home` as its folder. */
export const standIn = (name, home) =>
  `#!/bin/sh\nexec '${process.execPath}' '${fileURLToPath(new URL(`fake-${name}.cjs`, import.meta.url))}' '${home}' "$@"\n`

/** Puts stand-ins for Orca and FirstMate in the repository's environment. */
export const installCrews = (repo, { firstMate = true } = {}) => {
  const home = scratch()
  writeFiles(home, { "bin/orca": standIn("orca", home), calls: "" })
  repo.env.PATH = `${join(home, "bin")}:${repo.env.PATH}`
  if (firstMate) {
    writeFiles(home, { "fm/bin/fm-spawn.sh": standIn("fm-spawn", home) })
    repo.env.FM_HOME = join(home, "fm")
    addRemote(repo)
  }
  const list = (folder) => (existsSync(join(home, folder)) ? readdirSync(join(home, folder)) : [])
  return {
    home,
    list,
    set: (name, on = true) => writeFiles(home, { [name]: on ? "" : null }),
    calls: () => readFileSync(join(home, "calls"), "utf8"),
    worktrees: () => list("work trees"),
  }
}

export const REPORTS = 'echo "All mended." > "$SCHOOL_REPORT"'
export const says = (line) => `echo '${line}' >> "$SCHOOL_STATUS"`

/** The sample project with crews on. Its agent runs `crew` under FirstMate, `direct` under Orca alone, else solves. */
export const crewProject = ({
  crew = SOLVES,
  direct = SOLVES,
  limits = {},
  firstMate = true,
  config = {},
  ...rest
} = {}) => {
  const agent = `case "$PWD" in *"work trees/fm-"*) ${crew};; *"work trees"*) ${direct};; *) ${SOLVES};; esac`
  const project = sampleProject({ agent, config: { crew: { enabled: true, ...limits }, ...config }, ...rest })
  return {
    ...project,
    orca: installCrews(project, { firstMate }),
    state: (name) => JSON.parse(project.git("show", `school-state:data/${name}`)),
    captures: () =>
      project.git("for-each-ref", "--format=%(refname)", "refs/school/captures").split("\n").filter(Boolean),
  }
}

/** The sample project with Entire in ~/.local/bin, off PATH. `reviewer` is the shell line that its claude runs. */
export const entireProject = (reviewer, { entire = {}, config = {}, ...rest } = {}) => {
  const project = sampleProject({ config: { entire, ...config }, ...rest })
  const bin = scratch()
  writeFiles(bin, { claude: `#!/bin/sh\n${reviewer}\n` })
  writeFiles(project.home, { ".local/bin/entire": standIn("entire", project.home) })
  project.env.PATH = `${bin}:${project.env.PATH}`
  return project
}
