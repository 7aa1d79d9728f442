import { lstatSync, readlinkSync } from "node:fs"
import { dirname, isAbsolute, join } from "node:path"

/** Whether `path` is `folder` or lies under it. Both are absolute and normal. */
export const isWithin = (path: string, folder: string): boolean =>
  path === folder || folder === "/" || path.startsWith(`${folder}/`)

/** Some programs refuse any file with a hidden folder in its path, as Express does, and checkouts are under `~/.cache`. */
export const plainPath = (checkout: string): string =>
  checkout.includes("/.") ? join("/sandbox", ...checkout.split("/").slice(-2)) : checkout

export interface Traced {
  readonly real: string
  /** Each symbolic link on the way there, with its text. */
  readonly links: ReadonlyArray<readonly [at: string, target: string]>
}

const MOST_LINKS = 40

/** Follows a path as the kernel would. Null if it leads nowhere that we may go. */
export const trace = (path: string): Traced | null => {
  const links: Array<[string, string]> = []
  const rest = path.split("/")
  let real = "/"
  try {
    for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
      const next = join(real, name)
      if (next === real || !lstatSync(next).isSymbolicLink()) real = next
      else {
        const target = readlinkSync(next)
        if (links.push([next, target]) > MOST_LINKS) return null
        rest.unshift(...target.split("/"))
        real = isAbsolute(target) ? "/" : dirname(next)
      }
    }
    return { real, links }
  } catch {
    return null
  }
}
