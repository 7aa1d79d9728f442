// Where a runner's results go: one JSON record a line, in a file of their own, so that nothing a test prints is one.
const { openSync, realpathSync, writeSync, readFileSync } = require("node:fs")
const { join, parse } = require("node:path")

const folder = process.env.SCHOOL_RESULTS
const preload = `--require ${JSON.stringify(join(__dirname, "preload.cjs"))}`
const { stringify } = JSON
const NAME_LIMIT = 1000
const MESSAGE_LIMIT = 6000

let descriptor
const send = (record) => {
  descriptor ??= openSync(join(folder, "records"), "a")
  writeSync(descriptor, `${stringify(record)}\n`)
}

const realPath = (path) => {
  try {
    return realpathSync(path)
  } catch {
    return path
  }
}

const only = process.env.SCHOOL_NARROWED ? new Set(readFileSync(join(folder, "only"), "utf8").split("\n")) : null

const describe = (error) => {
  if (error === undefined || error === null) return undefined
  const message = String(error.message ?? error)
  const stack = typeof error.stack === "string" ? error.stack : ""
  const text = stack.includes(message) ? stack : `${message}\n${stack}`
  // Cut between words, since half a credential could no longer be recognised and removed.
  return text.length > MESSAGE_LIMIT ? text.slice(0, Math.max(0, ...[" ", "\n"].map((gap) => text.lastIndexOf(gap, MESSAGE_LIMIT)))) : text
}

module.exports = {
  folder,
  preload,
  realPath,
  send,
  narrowed: only !== null,
  wanted: (file) => only === null || file === undefined || only.has(parse(file).name),
  begin: () => send({ type: "begin" }),
  end: () => send({ type: "end" }),
  test: ({ path, error, ...test }) =>
    send({ type: "test", ...test, path: path.map((name) => String(name).slice(0, NAME_LIMIT)), message: describe(error) }),
  brokenFile: (file, error) => send({ type: "broken", file, message: describe(error) }),
  /** From here on this process runs tests. A runner that one of them starts is a fixture, and reports nothing. */
  seal: () => {
    delete process.env.SCHOOL_RESULTS
    delete process.env.SCHOOL_NARROWED
    const rest = (process.env.NODE_OPTIONS ?? "").replaceAll(preload, "").trim()
    if (rest === "") delete process.env.NODE_OPTIONS
    else process.env.NODE_OPTIONS = rest
  },
}
