import type { Placed } from "../shell.ts"
import type { Tree } from "../tree.ts"

/** What one package manager needs and does. Its lines run in a folder that holds only its inputs. */
export interface Install {
  /** Files that are copied as they are. */
  readonly inputs?: ReadonlyArray<string>
  /** Files with this text instead of their own: manifests without their scripts, and stand-ins for sources. */
  readonly written?: ReadonlyArray<readonly [path: string, text: string]>
  /** These download, and run none of what they download. They may see registry credentials. */
  readonly fetch?: ReadonlyArray<string>
  /** These run other people's code. */
  readonly scripts?: ReadonlyArray<string>
}

export interface Context {
  readonly tree: Tree
  /** Those of `HOST_TOOLS` that are on PATH. */
  readonly tools: ReadonlySet<string>
}

/** Takes all of a setup's commands for one package manager. */
export type Installer = (commands: ReadonlyArray<Placed>, context: Context) => ReadonlyArray<Install>

/** In setup's lines, the folder for what is kept outside a checkout: a virtual environment, downloaded modules. */
export const KEPT = '"$SCHOOL_SETUP"'
