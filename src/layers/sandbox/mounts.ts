import { lstatSync, statSync } from "node:fs"
import { dirname } from "node:path"
import type { Confinement } from "../../services/sandbox.ts"
import { isWithin, plainPath, trace } from "./paths.ts"
import type { View } from "./view.ts"

/** One step in building the sandbox's file system. Of two at one path, the later wins. */
export type Placement =
  | { readonly kind: "read" | "write" | "link"; readonly at: string; readonly from: string }
  /** `scratch` is an empty folder that can be written; `mask` covers what a readable folder would show. */
  | { readonly kind: "scratch" | "mask"; readonly at: string }

/** Shows a path at its real place, with the links that lead there. One that does not exist is left out. */
const show = (kind: "read" | "write", paths: ReadonlyArray<string>): ReadonlyArray<Placement> =>
  paths.flatMap((path) => {
    const traced = trace(path)
    if (traced === null) return []
    const links = traced.links.map(([at, from]): Placement => ({ kind: "link", at, from }))
    return [...links, { kind, at: traced.real, from: traced.real }]
  })

export const sharedPlacements = (view: View): ReadonlyArray<Placement> => {
  const home = trace(view.home) ?? { real: view.home, links: [] }
  return [
    ...view.hidden.map((at): Placement => ({ kind: "mask", at })),
    ...home.links.map(([at, from]): Placement => ({ kind: "link", at, from })),
    ...["/tmp", "/var/tmp", home.real].filter((at) => at !== "/").map((at): Placement => ({ kind: "scratch", at })),
    ...show("read", view.read),
    ...show("write", view.write),
  ]
}

const withPlainPath = (checkout: string, placements: ReadonlyArray<Placement>): ReadonlyArray<Placement> => {
  const plain = plainPath(checkout)
  if (plain === checkout) return placements
  const moved = (at: string): string => (isWithin(at, checkout) ? plain + at.slice(checkout.length) : at)
  return [...placements.map((each) => ({ ...each, at: moved(each.at) })), { kind: "link", at: checkout, from: plain }]
}

export const ownPlacements = ({
  network,
  read,
  write,
  mounts = [],
  checkout = "",
}: Confinement): ReadonlyArray<Placement> =>
  withPlainPath(checkout, [
    // Often a link into /run.
    ...show("read", network ? ["/etc/resolv.conf", ...read] : read),
    ...show("write", write),
    ...mounts.map(({ from, to, writable }): Placement => ({ kind: writable ? "write" : "read", at: to, from })),
  ])

const argumentsOf = (placement: Placement, over: Placement | undefined): ReadonlyArray<string> => {
  const showsHost = over?.kind === "read" || over?.kind === "write"
  switch (placement.kind) {
    case "link":
      return showsHost ? [] : ["--symlink", placement.from, placement.at]
    case "scratch":
      return ["--tmpfs", placement.at]
    case "mask":
      if (!showsHost) return []
      return statSync(placement.at).isDirectory()
        ? ["--tmpfs", placement.at]
        : ["--dev-bind", "/dev/null", placement.at]
    default: {
      const shownAlready = over?.kind === placement.kind && over.from === over.at && placement.from === placement.at
      return shownAlready ? [] : [placement.kind === "read" ? "--ro-bind" : "--bind", placement.from, placement.at]
    }
  }
}

/** bubblewrap's arguments, outer paths first. Each mount takes time, so those that change nothing are dropped. */
export const mountArguments = (placements: ReadonlyArray<Placement>): ReadonlyArray<string> => {
  const made = new Map<string, Placement>()
  const enclosing = (path: string): Placement | undefined =>
    path === "/" ? undefined : (made.get(dirname(path)) ?? enclosing(dirname(path)))
  return [...new Map(placements.map((placement) => [placement.at, placement])).values()]
    .sort((a, b) => a.at.length - b.at.length)
    .flatMap((placement) => {
      const added = argumentsOf(placement, enclosing(placement.at))
      if (added.length > 0) made.set(placement.at, placement)
      return added
    })
}

/** A link that the checkout holds on the way to a mount point. bubblewrap would follow it before it confines anything. */
export const linkedMountPoint = ({ read, write, mounts = [] }: Confinement): string | undefined => {
  const linkOnTheWay = (path: string, folder: string): string | undefined =>
    path === folder || !isWithin(path, folder)
      ? undefined
      : lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true
        ? path
        : linkOnTheWay(dirname(path), folder)
  return mounts.flatMap(({ to }) => [...read, ...write].flatMap((folder) => linkOnTheWay(to, folder) ?? []))[0]
}
