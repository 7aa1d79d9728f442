import { quoted } from "../toolchain/shell.ts"

/** What a launcher's folder holds. Output has a folder of its own, so that it wakes no watcher. */
export const LAUNCHER = {
  script: "launch.sh",
  pid: "pid",
  agentPid: "agent-pid",
  /** A pipe. The launcher sends its agent each signal that is named there. */
  signals: "signals",
  exit: "exit",
  output: "output",
  stdout: "output/stdout",
  stderr: "output/stderr",
  result: "output/result.json",
} as const

export interface Launch {
  readonly folder: string
  readonly argv: ReadonlyArray<string>
  readonly variables: Readonly<Record<string, string>>
  readonly briefPath: string
  /** The commit that the agent must find. Orca and FirstMate start from their own idea of the default branch. */
  readonly start: string
  /** The user's checkout, which must never be reset. */
  readonly root: string
}

/** The script that a crew's terminal runs, given the worktree. Our environment does not reach it, so it holds all. */
export const launcherScript = ({ folder, argv, variables, briefPath, start, root }: Launch): string => {
  const at = (name: string): string => quoted(`${folder}/${name}`)
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${quoted(value)}`)
  return `relay=
finish() { [ -z "$relay" ] || kill -s KILL "$relay"; echo "$1" > ${at(LAUNCHER.exit)}; exit "$1"; }
trap 'finish 129' HUP INT TERM
echo "school: the agent's output is in" ${at(LAUNCHER.output)}
exec > ${at(LAUNCHER.stdout)} 2> ${at(LAUNCHER.stderr)}
if [ ! -f "$1/.git" ] || [ "$1" -ef ${quoted(root)} ]; then echo "$1 is not a new worktree" >&2; finish 126; fi
cd "$1" && git reset -q --hard ${quoted(start)} || finish 126
${exports.join("\n")}
mkfifo ${at(LAUNCHER.signals)} && {
  (trap '' HUP; while read -r name; do kill -s "$name" "$(cat ${at(LAUNCHER.agentPid)})"; done <> ${at(LAUNCHER.signals)}) &
  relay=$!
}
echo $$ > ${at(LAUNCHER.pid)}
sh -c 'echo $$ > "$0"; exec "$@"' ${at(LAUNCHER.agentPid)} ${argv.map(quoted).join(" ")} < ${quoted(briefPath)}
finish $?
`
}
