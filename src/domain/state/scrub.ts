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

/** Fields that hold one of our own words. A password that happens to be `research` must not alter them. */
const VOCABULARY =
  /^(?:type|kind|on|status|state|from|to|intent|difficulty|deliverable|dispatcher|ending|severity|check|project_gate|lifecycle|\w+_role|failure_\w+|next_action)$/

const isOurs = (key: string, text: string): boolean =>
  NAMES.has(key) || (VOCABULARY.test(key) && /^[a-z_-]{1,20}$/i.test(text))

/** A JSON value as it may be stored: every text redacted, every name intact, nothing undefined. */
export const scrub = <A>(value: A, redact: (text: string) => string): A => {
  const visit = (item: unknown, key: string): unknown => {
    if (typeof item === "string") return isOurs(key, item) ? item : redact(item)
    if (Array.isArray(item)) return item.map((member) => visit(member, key))
    if (typeof item !== "object" || item === null) return item
    return Object.fromEntries(Object.entries(item).map(([name, member]) => [name, visit(member, name)]))
  }
  return visit(JSON.parse(JSON.stringify(value)), "") as A
}
