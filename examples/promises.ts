// Runs one cycle in the current repository, without Effect.
import { createSchool } from "school-core"

const school = createSchool()
try {
  const { results } = await school.run({ max: 5 })
  for (const { issue, state, envelope } of results) console.log(issue, state, envelope.artifact.branch)
} finally {
  await school.close()
}
