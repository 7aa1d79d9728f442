// A stand-in for bd 1.0.5: the commands, flags, shapes and refusals that the beads tracker meets. One JSON file holds it.
const { readFileSync, writeFileSync, renameSync } = require("node:fs")
const { parseArgs } = require("node:util")

const text = { type: "string" }
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    claim: { type: "boolean" },
    limit: { ...text, short: "n" },
    file: { ...text, short: "f" },
    "add-label": { ...text, multiple: true, default: [] },
    "remove-label": { ...text, multiple: true, default: [] },
    ...Object.fromEntries(["actor", "status", "assignee", "reason"].map((name) => [name, text])),
  },
})
const path = process.env.FAKE_BD
const beads = JSON.parse(readFileSync(path, "utf8"))

const die = (stream, message) => {
  stream.write(`${message}\n`)
  process.exit(1)
}
const save = (result) => {
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(beads))
  renameSync(`${path}.${process.pid}`, path)
  return result
}
const unfetched = (id, why) => {
  console.error(`Error fetching ${id}: ${why}`)
  die(process.stdout, JSON.stringify({ error: "no issues found matching the provided IDs" }))
}
const named = (id) => {
  if (process.env.FAKE_BD_DOWN) unfetched(id, "failed to search issues: connection refused")
  const partly = beads.filter((bead) => bead.id.includes(id))
  const exact = partly.find((bead) => bead.id === id)
  if (!exact && partly.length > 1) unfetched(id, `ambiguous ID "${id}" matches ${partly.length} issues`)
  return exact ?? partly[0] ?? unfetched(id, `no issue found matching "${id}"`)
}
const shown = ({ comments: _comments, ...bead }) =>
  Object.fromEntries(Object.entries(bead).filter(([, value]) => value.length !== 0))
const isBlocked = ({ needs = [] }) => needs.some((id) => named(id).status !== "closed")
const listed = (found, limit) => found.slice(0, Number(flags.limit ?? limit) || Infinity).map(shown)

const commands = {
  ready: () =>
    listed(
      beads.filter((bead) => bead.status === "open" && !isBlocked(bead)),
      100,
    ),
  list: () =>
    listed(
      beads.filter((bead) => bead.status === flags.status),
      50,
    ),
  show: (id) => [shown(named(id))],
  update: (id) => {
    const bead = named(id)
    if (flags.claim) {
      if (bead.assignee && bead.assignee !== flags.actor)
        die(process.stderr, `Error claiming ${id}: issue already claimed by ${bead.assignee}`)
      if (bead.status !== "open" && !(bead.status === "in_progress" && bead.assignee))
        die(process.stderr, `Error claiming ${id}: issue not claimable: status ${bead.status}`)
      Object.assign(bead, { assignee: flags.actor, status: "in_progress" })
    }
    bead.status = flags.status ?? bead.status
    bead.assignee = flags.assignee ?? bead.assignee
    bead.labels = bead.labels.filter((label) => !flags["remove-label"].includes(label)).concat(flags["add-label"])
    return save([shown(bead)])
  },
  comments: (first, id) => {
    if (first !== "add") return named(first).comments
    const { comments } = named(id)
    const comment = { id: `${id}-${comments.length}`, author: flags.actor, text: readFileSync(flags.file, "utf8") }
    comments.push({ ...comment, created_at: new Date().toISOString() })
    return save(comments.at(-1))
  },
  close: (id) => {
    const bead = named(id)
    if (isBlocked(bead)) die(process.stderr, `cannot close ${id}: blocked by open issues`)
    return save([shown(Object.assign(bead, { status: "closed", close_reason: flags.reason }))])
  },
}

const data = commands[positionals[0]](...positionals.slice(1))
console.log(JSON.stringify(process.env.BD_JSON_ENVELOPE ? { schema_version: 1, data } : data))
