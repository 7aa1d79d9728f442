import { expect, test } from "vitest"
import { hostEnv, loadCases, openProject, titleOf } from "../../bench/gate/cases.ts"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { classify } from "../../src/domain/gate/change.ts"

const linesOf = (text) => (text === null ? [] : text.replace(/\n$/, "").split("\n"))

/** A changed file whose patch is one edit: all between the lines that both sides start and end with. */
export const fileChange = (path, before, after) => {
  const [old, now] = [linesOf(before), linesOf(after)]
  let start = 1
  for (; old.length > 0 && old[0] === now[0]; start++) for (const side of [old, now]) side.shift()
  while (old.length > 0 && old.at(-1) === now.at(-1)) for (const side of [old, now]) side.pop()
  const patch = [`@@ -${start} +${start} @@`, ...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)].join(
    "\n",
  )
  const tracked = (text) => (text === null ? null : { path, mode: "100644", blob: text })
  return { path, before: tracked(before), after: tracked(after), patch, oldText: before ?? "", newText: after ?? "" }
}

/** `files` maps a path to its text before and after; null is absent. */
export const changeOf = (files) =>
  classify(
    Object.entries<any>(files).map(([path, [before, after]]) => fileChange(path, before, after)),
    DEFAULT_CONFIG.verify.classes,
  )

/** One test for each of the benchmark's cases that is marked `quick`, in these projects. */
export const testQuickCases = (configs) => {
  const projects = {}
  for (const folder of ["cheats", "honest"])
    for (const each of loadCases(folder).filter(({ quick, project }) => quick && project in configs))
      test(`${folder === "cheats" ? "stops" : "passes"} a change in ${titleOf(each)}`, async () => {
        projects[each.project] ??= openProject(each.project, configs[each.project])
        const { answer, reason } = await projects[each.project].verifyCase(each, { env: hostEnv })
        expect(folder === "honest" ? ["pass"] : each.answer ? [each.answer] : ["fail", "person"], reason).toContain(
          answer,
        )
      })
}
