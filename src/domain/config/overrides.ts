import { switchOf } from "../switch.ts"
import type { Config } from "./schema.ts"

type Env = Readonly<Record<string, string | undefined>>

/** The variables that override the file. A value that makes no sense is never guessed at: it takes the safe side. */
export const applyOverrides = (
  config: Config,
  env: Env,
): { readonly config: Config; readonly warnings: ReadonlyArray<string> } => {
  const warnings: Array<string> = []
  const read = <A>(name: string, parse: (text: string) => A | undefined, safe: A, meaning: string): A | undefined => {
    const text = env[name]?.trim()
    if (text === undefined || text === "") return undefined
    const value = parse(text)
    if (value === undefined) warnings.push(`${name} has the invalid value "${text}", so ${meaning}.`)
    return value ?? safe
  }
  const count = (text: string): number | undefined => (/^\d+$/.test(text) ? Number(text) : undefined)
  const { crew, verify } = config
  return {
    config: {
      ...config,
      crew: {
        ...crew,
        enabled: read("CREW_ENABLED", switchOf, false, "crews are off") ?? crew.enabled,
        max_per_cycle:
          read("CREW_MAX_PER_CYCLE", count, crew.max_per_cycle, `it is ${crew.max_per_cycle}`) ?? crew.max_per_cycle,
      },
      verify: { ...verify, strict: read("VERIFY_GATE_STRICT", switchOf, true, "the gate is strict") ?? verify.strict },
    },
    warnings,
  }
}
