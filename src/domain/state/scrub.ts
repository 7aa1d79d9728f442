/** Fields that name something. Were one altered, the route, commit or branch that it names could not be found again. */
const NAMES: ReadonlySet<string> = new Set([
  "bead",
  "issue",
  "id",
  "work",
  "cycle",
  "agent",
  "crew_id",
  "bd_id",
  "route_id",
  "branch",
  "base_ref",
  "base",
  "start",
  "parents",
  "commit",
  "report_ref",
  "learning_ref",
])

/** A JSON value as it may be stored: every text redacted, every name intact, nothing undefined. */
export const scrub = <A>(value: A, redact: (text: string) => string): A => {
  const visit = (item: unknown, isName: boolean): unknown => {
    if (typeof item === "string") return isName ? item : redact(item)
    if (Array.isArray(item)) return item.map((member) => visit(member, isName))
    if (typeof item !== "object" || item === null) return item
    return Object.fromEntries(Object.entries(item).map(([key, member]) => [key, visit(member, NAMES.has(key))]))
  }
  return visit(JSON.parse(JSON.stringify(value)), false) as A
}
