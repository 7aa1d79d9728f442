import type { Issue, RefusedIssue } from "./issue.ts"

/** What is known of an issue that another depends on. */
export type Standing = "delivered" | "open" | "failed" | "unknown"

const SHOWN_IN_CYCLE = 8

/** For each issue that lies on a cycle of dependencies, a description of that cycle. Linear in the graph. */
const cyclesIn = (needs: ReadonlyMap<string, ReadonlyArray<string>>): ReadonlyMap<string, string> => {
  const cycles = new Map<string, string>()
  const finished = new Set<string>()
  for (const root of needs.keys()) {
    const path = [{ id: root, next: 0 }]
    const depth = new Map([[root, 0]])
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      const other = finished.has(top.id) ? undefined : needs.get(top.id)?.[top.next++]
      const seenAt = other === undefined ? undefined : depth.get(other)
      if (other === undefined) {
        finished.add(top.id)
        depth.delete(top.id)
        path.pop()
      } else if (seenAt === undefined) {
        depth.set(other, path.push({ id: other, next: 0 }) - 1)
      } else if (!cycles.has(top.id)) {
        const ring = path.slice(seenAt).map(({ id }) => id)
        const shown = [...ring.slice(0, SHOWN_IN_CYCLE), ...(ring.length > SHOWN_IN_CYCLE ? ["…"] : []), other].join(
          " -> ",
        )
        for (const id of ring) cycles.set(id, shown)
      }
    }
  }
  return cycles
}

const WAITS: Record<Exclude<Standing, "delivered">, (id: string) => string> = {
  open: (id) => `it depends on ${id}, which is not in the default branch yet`,
  failed: (id) => `it depends on ${id}, which failed; retry that, or remove it from depends_on`,
  unknown: (id) => `it depends on ${id}, which is not a ready or finished issue`,
}

/** The issues that cannot start yet, and why. */
export const waitingOnDependencies = (
  issues: ReadonlyArray<Issue>,
  standingOf: (id: string) => Standing,
): ReadonlyArray<RefusedIssue> => {
  const needs = new Map(
    issues.map(({ id, dependsOn }) => [id, dependsOn.filter((other) => standingOf(other) !== "delivered")]),
  )
  const cycles = cyclesIn(needs)
  return [...needs].flatMap(([id, [first]]) => {
    const standing = first === undefined ? "delivered" : standingOf(first)
    if (first === undefined || standing === "delivered") return []
    const cycle = cycles.get(id)
    return [
      {
        id,
        reason:
          cycle === undefined ? WAITS[standing](first) : `its dependencies form a cycle (${cycle}); remove one of them`,
      },
    ]
  })
}
