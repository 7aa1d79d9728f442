import { existsSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"

const rows = readFileSync("campus.md", "utf8")
  .split("\n")
  .map((line) => line.split(" | ").map((cell) => cell.replace(/^\| | \|$/g, "")))
  .filter((cells) => cells.length === 4 && !/^(?:Part|---)$/.test(cells[0]))
  .map(([part, requirements, state, tests]) => ({
    part,
    requirements: requirements.split(", "),
    state,
    tests: tests.split(", "),
  }))

test("every row that claims to be wired names tests that exist", () => {
  const wired = rows.filter(({ state }) => state.startsWith("Wired"))
  expect(wired.length).toBeGreaterThan(0)
  expect(wired.flatMap(({ tests }) => tests.filter((path) => !existsSync(path)))).toEqual([])
})

test("every requirement has a row", () => {
  const numbered = (prefix, count) => Array.from({ length: count }, (_, index) => prefix + (index + 1))
  expect(rows.flatMap(({ requirements }) => requirements)).toEqual(
    expect.arrayContaining([...numbered("R", 13), ...numbered("KTD-", 8), ...numbered("U", 9)]),
  )
})

test("FirstMate is wired behind its flag, and says what it was tested against", () => {
  expect(rows.find(({ part }) => part.startsWith("FirstMate"))).toMatchObject({
    part: expect.stringContaining("CREW_ENABLED"),
    state: expect.stringMatching(/^Wired, tested against a stand-in/),
  })
})
