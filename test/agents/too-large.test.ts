import { expect, it } from "vitest"
import { DUMPS_CORE } from "../support/agents.ts"
import { sampleProject, SOLVES } from "../support/sample.ts"

it("work that is too large to commit fails its attempt, and the next one is told why", async () => {
  const project = sampleProject({ agent: `${SOLVES}; grep -q 'too large to commit.*core' || ${DUMPS_CORE}` })
  const [first] = (await project.json("run")).results
  expect(first).toMatchObject({ state: "retry", attempt: 1 })
  expect(first.transitions.at(-1).reason).toMatch(/too large to commit.*core.*kept in ~\/.*too-large/)
  expect((await project.json("run")).results).toMatchObject([{ state: "accepted", attempt: 2 }])
})

it("a question still reaches a person when the work so far is too large", async () => {
  const project = sampleProject({ agent: `${DUMPS_CORE}; echo 'needs-decision: Which?' > "$SCHOOL_STATUS"` })
  const [route] = (await project.json("run")).results
  expect(route).toMatchObject({ state: "blocked", attempt: 0 })
  expect(route.transitions.at(-1).reason).toContain("Which? The work is too large")
})
