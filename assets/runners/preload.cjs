// Loaded into each Node process of a test command, so that a runner is found however deep in the scripts it starts.
if (process.env.SCHOOL_RESULTS !== undefined && require("node:worker_threads").isMainThread) {
  const { ChildProcess } = require("node:child_process")
  const EventEmitter = require("node:events")
  const { mkdirSync, readFileSync, statSync, writeFileSync } = require("node:fs")
  const channel = require("./channel.cjs")
  const program = channel.realPath(process.argv[1] ?? "")
  let adopted = false
  let spawned = false

  // Else what does not fit in the pipe is lost at `process.exit`.
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true)

  const addArguments = (...more) => {
    const end = process.argv.indexOf("--")
    process.argv.splice(end < 0 ? process.argv.length : end, 0, ...more)
  }
  const hasOption = (name) => process.argv.some((word) => word === name || word.startsWith(`${name}=`))
  /** One old failure must not hide the tests after it. */
  const neverBail = () => {
    const at = process.argv.findIndex((word) => /^(?:--bail(?:=|$)|-b$)/.test(word))
    if (at >= 0) process.argv.splice(at, /^\d+$/.test(process.argv[at + 1]) ? 2 : 1)
    addArguments("--bail=0")
  }
  const addReporter = (option, file) => {
    channel.send({ type: "runner" })
    addArguments(...(hasOption(option) ? [] : [`${option}=default`]), `${option}=${file}`)
  }

  /** Vite may refuse a file outside the project, unless it lies in a node_modules. */
  const asPackage = (file) => {
    const folder = `${channel.folder}/node_modules`
    const url = require("node:url").pathToFileURL(require.resolve(file))
    mkdirSync(folder, { recursive: true })
    writeFileSync(`${folder}/${process.pid}.mjs`, `export { default } from ${JSON.stringify(url)}`)
    return `${folder}/${process.pid}.mjs`
  }

  /** Keeps this hook in a script that sets NODE_OPTIONS, and lets the tests run after a `pretest` that fails. */
  const mendChild = (options) => {
    const pairs = options.envPairs ?? []
    const at = pairs.findIndex((pair) => pair.startsWith("NODE_OPTIONS="))
    if (at >= 0 && !pairs[at].includes(channel.preload)) pairs[at] += ` ${channel.preload}`
    const script = options.args.indexOf("-c") + 1
    if (script === 0 || !/(?:^|\/)(?:ba|da|z)?sh$/.test(options.file)) return
    options.args[script] = options.args[script].replace(/(?<=^|[\s;&(])NODE_OPTIONS=/g, `$&'${channel.preload} '`)
    if (pairs.includes("npm_lifecycle_event=pretest") && process.env.npm_lifecycle_event !== "pretest")
      options.args[script] = `(${options.args[script]}\n) || echo '{"type":"failed-step"}' >> "$SCHOOL_RESULTS/records"`
  }
  const { spawn } = ChildProcess.prototype
  ChildProcess.prototype.spawn = function (options) {
    spawned = true
    if (process.env.SCHOOL_RESULTS !== undefined) {
      mendChild(options)
      const isTestFile = options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="))
      if (isTestFile && !channel.wanted(options.args.at(-1)))
        Object.assign(options, { file: "/bin/sh", args: ["sh", "-c", ":"] })
    }
    return spawn.call(this, options)
  }

  /** node:test, mocha and tape announce their tests on an emitter. The first such event gives the runner away. */
  const runnerOf = (emitter, event) => {
    if (event === "test:enqueue" || event === "test:start") return "./node-test.cjs"
    if (event === "start" && emitter.suite?.root === true) return "./mocha.cjs"
    return event === "_push" && Array.isArray(emitter.tests) ? "./tape.cjs" : undefined
  }
  const watchEmitters = () => {
    const { emit } = EventEmitter.prototype
    EventEmitter.prototype.emit = function watching(event, first) {
      const runner = adopted ? undefined : runnerOf(this, event)
      if (runner !== undefined) {
        adopted = true
        if (EventEmitter.prototype.emit === watching) EventEmitter.prototype.emit = emit
        require(runner)(this, first)
      }
      return Reflect.apply(emit, this, arguments)
    }
  }

  /** Files are loaded before any test runs, and the process dies if one of them throws or exits. */
  const watchLoading = (file) => {
    let thrown
    channel.send({ type: "runner" })
    process.on("uncaughtExceptionMonitor", (error) => (thrown = error))
    process.on("exit", (code) => {
      if (adopted || spawned) return
      if (code !== 0) channel.brokenFile(file, thrown)
      else if (file === undefined) channel.begin()
    })
  }

  /** Under `node --test` the parent sees a file die, but not one that calls `process.exit(0)` before its first test. */
  const watchForExit = () => {
    let ranOut = false
    channel.seal()
    process.on("beforeExit", () => (ranOut = true))
    process.on("exit", (code) => code === 0 && !adopted && !ranOut && channel.begin())
  }

  /** As in `node test.js`. */
  const isTestFileRunAlone = () =>
    !program.includes("/node_modules/") &&
    statSync(program, { throwIfNoEntry: false })?.isFile() === true &&
    /(?:from |require\()["'](?:node:test|tape)["']/.test(readFileSync(program, "latin1"))

  if (/\/vitest\/(?:vitest\.mjs|dist\/cli\.js)$/.test(program)) {
    channel.seal()
    neverBail()
    addReporter("--reporter", asPackage("./vitest.mjs"))
  } else if (/\/(?:jest(?:-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(program)) {
    channel.seal()
    neverBail()
    addReporter("--reporters", require.resolve("./jest.cjs"))
    if (channel.narrowed && !hasOption("--filter"))
      addArguments(`--filter=${require.resolve("./jest-filter.cjs")}`, "--passWithNoTests")
  } else if (/\/ava\/(?:entrypoints\/)?cli\.m?js$/.test(program)) {
    channel.seal()
    if (!hasOption("--tap")) addArguments("--tap")
  } else if (/\/tap\/(?:bin|dist\/esm)\/run\.m?js$/.test(program) || process.env.MOCHA_WORKER_ID !== undefined) {
    channel.seal()
  } else {
    if (/\/(?:mocha\/(?:bin\/_?mocha|lib\/cli\/cli)(?:\.c?js)?|tape\/bin\/tape)$/.test(program)) watchLoading()
    else if (process.env.NODE_TEST_CONTEXT !== undefined) watchForExit()
    else if (process.argv[1] !== undefined && isTestFileRunAlone()) watchLoading(program)
    watchEmitters()
  }
}
