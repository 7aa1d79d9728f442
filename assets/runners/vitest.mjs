import { createRequire } from "node:module"

const channel = createRequire(import.meta.url)("./channel.cjs")

/** Reports a task and those within it. False if one of them never finished. */
const report = (task, path, file) => {
  const state = task.result?.state ?? task.mode
  const error = task.result?.errors?.[0]
  const line = task.location?.line
  if (task.tasks === undefined) {
    channel.test({ path, status: state === "pass" || state === "fail" ? state : "skip", file, line, error })
    return state !== "run" && state !== "queued"
  }
  if (error !== undefined && path.length === 0) channel.brokenFile(file, error)
  else if (error !== undefined) channel.test({ path, status: "fail", file, line, error })
  return task.tasks.map((child) => report(child, [...path, child.name], file)).every(Boolean)
}

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest
    channel.begin()
    if (!channel.narrowed) return
    const [owner, method] = vitest.specifications
      ? [vitest.specifications, "getRelevantTestSpecifications"]
      : [vitest, "filterTestsBySource"]
    const select = owner[method]?.bind(owner)
    vitest.config.passWithNoTests = true
    owner[method] = async (...given) => (await select(...given)).filter((one) => channel.wanted(one.moduleId ?? one[1]))
  }

  onTestRunEnd(_, errors, reason) {
    this.finish(errors, reason === "interrupted")
  }

  // Before vitest 3.
  onFinished(_, errors) {
    this.finish(errors ?? [], false)
  }

  finish(errors, interrupted) {
    if (this.finished) return
    this.finished = true
    const whole = this.vitest.state.getFiles().map((file) => report(file, [], file.filepath))
    for (const error of errors)
      channel.test({ path: ["(unhandled error)"], status: "fail", file: error.VITEST_TEST_PATH, error })
    if (whole.every(Boolean) && !interrupted) channel.end()
  }
}
