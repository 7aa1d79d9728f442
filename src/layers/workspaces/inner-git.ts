import { copyFileSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { WorkspaceRequest } from "../../services/workspaces.ts"
import { ifPresent } from "../files.ts"
import { partsOf } from "./checkout.ts"
import { configValue, type PrivateGit } from "./private-git.ts"

/** What setup and test runs put in a checkout. Never captured, unless the project tracks the folder. */
export const GENERATED = ["node_modules", ".venv", "__pycache__", ".pytest_cache"]

interface Contents extends Pick<WorkspaceRequest, "commit" | "purpose" | "base"> {
  /** The user's tags, in the format of `packed-refs`: some builds take their version from `git describe`. */
  readonly tags: string
  readonly usersGitDir: string
}

/**
 * Gives a workspace a `.git` of its own, which borrows the user's objects and has none of their settings or
 * remotes. We never run git with it.
 */
export const writeInnerGit = (
  ours: PrivateGit,
  slot: string,
  { commit, purpose, base, tags, usersGitDir }: Contents,
): void => {
  const { tree, index } = partsOf(slot)
  const at = (path: string): string => join(tree, ".git", path)
  const { name, email } = ours.identity
  for (const folder of ["", "objects", "objects/info", "refs", "info"]) mkdirSync(at(folder))
  const own = base?.branch.split("/")[0] === "work" ? "school" : "work"
  const branches = `${commit} refs/heads/${own}\n${base === undefined ? "" : `${base.commit} refs/heads/${base.branch}\n`}`
  const files = {
    HEAD: purpose === "agent" ? `ref: refs/heads/${own}\n` : `${commit}\n`,
    "packed-refs": (purpose === "agent" ? branches : "") + tags,
    config: `${ours.format}[gc]\nauto = 0\n[user]\nname = ${configValue(name)}\nemail = ${configValue(email)}\n`,
    "objects/info/alternates": `${join(usersGitDir, "objects")}\n`,
    "info/exclude": `${GENERATED.join("\n")}\n`,
  }
  for (const [path, text] of Object.entries(files)) writeFileSync(at(path), text)
  copyFileSync(index, at("index"))
  ifPresent(() => copyFileSync(join(usersGitDir, "shallow"), at("shallow")))
}
