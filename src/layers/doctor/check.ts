import * as Effect from "effect/Effect"

/** One line of `school doctor`. With `warn` a cycle runs, and misses something. */
export interface Check {
  readonly name: string
  readonly status: "ok" | "off" | "warn" | "fail"
  readonly detail: string
  readonly fix: string | null
}

export interface Trouble {
  readonly problem: string
  readonly fix: string
}

export const off = (name: string, detail: string): Effect.Effect<Check> =>
  Effect.succeed({ name, status: "off", detail, fix: null })

/** Passes with the probe's words. Trouble has the given status. */
export const check = <R>(
  name: string,
  status: "warn" | "fail",
  probe: Effect.Effect<string, Trouble, R>,
): Effect.Effect<Check, never, R> =>
  Effect.match(probe, {
    onSuccess: (detail) => ({ name, status: "ok" as const, detail, fix: null }),
    onFailure: ({ problem, fix }) => ({ name, status, detail: problem.replace(/(?<![.!?])$/, "."), fix }),
  })

export const trouble = (problem: string, fix: string): Effect.Effect<never, Trouble> => Effect.fail({ problem, fix })
