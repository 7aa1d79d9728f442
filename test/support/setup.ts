import { afterAll } from "vitest"
import { removeScratch } from "./repo.ts"

// Tests that render in this process must not depend on who runs them.
for (const name of ["FORCE_COLOR", "NO_COLOR", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"]) delete process.env[name]

afterAll(removeScratch)
