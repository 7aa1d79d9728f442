import { afterAll } from "vitest"
import { removeScratch } from "./repo.ts"

afterAll(removeScratch)
