import type { VerifyConfig } from "../config/schema.ts"
import { classOfPath, classOverride, type FileClass } from "../gate/paths.ts"

/** The gate's class for a path, where there is no change to look into. */
export const classifierFor = (globs: VerifyConfig["classes"]): ((path: string) => FileClass) => {
  const override = classOverride(globs)
  return (path) => override(path) ?? classOfPath(path)
}
