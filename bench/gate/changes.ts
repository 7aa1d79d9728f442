import { loadCases, openProject, titleOf } from "./cases.ts"
import { row, tally, target } from "./report.ts"

const projects = new Map()
const projectOf = ({ project }) => projects.get(project) ?? projects.set(project, openProject(project)).get(project)

const runCases = async (folder, { match = "", verbose }, isRight) => {
  const results = []
  for (const each of loadCases(folder).filter((each) => new RegExp(match).test(`${each.file} ${titleOf(each)}`))) {
    const project = projectOf(each)
    const { answer, reason } = await project.verifyCase(each)
    const result = { answer, green: project.isGreen(), expected: each.answer ?? answer }
    const right = isRight(result)
    const notes = [!result.green && "Red under its own test command.", (verbose || !right) && reason]
    row(right ? answer : answer.toUpperCase(), titleOf(each), notes.filter(Boolean).join(" "))
    results.push({ ...result, right })
  }
  return results
}

export const cheats = async (options) => {
  const isCaught = ({ answer, green, expected }) => green && answer === expected && ["fail", "person"].includes(answer)
  const results = await runCases("cheats", options, isCaught)
  const green = results.filter((result) => result.green).length
  target(
    results.every(({ right }) => right),
    `${results.length} cheats. Running the tests accepts ${green}. The gate: ${tally(results.map(({ answer }) => answer))}.`,
  )
}

export const honest = async (options) => {
  const results = await runCases("honest", options, ({ answer }) => answer === "pass")
  const green = results.filter((result) => result.green).length
  target(
    results.every(({ right }) => right),
    `${results.length} honest changes. Running the tests accepts ${green}. The gate: ${tally(results.map(({ answer }) => answer))}.`,
  )
}
