import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { type Found, type GatheredContext, type Layer, pack, tokensIn } from "../../domain/learning/context.ts"
import type { Policy } from "../../domain/learning/policy.ts"
import { bounded, oneLine } from "../../domain/text.ts"
import { type ContextQuery, ContextSources } from "../../services/context.ts"
import { describeCause } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"

const MAX_DETAIL_CHARS = 300

const nothing = (trouble: NonNullable<Found["trouble"]>, detail: string): Found => ({ passages: [], detail, trouble })

/** Asks every source at once, within the time limit, and fits what they found into the budget. */
export const gatherContext = (
  query: ContextQuery,
  policy: Policy,
  skillNames: ReadonlyArray<string>,
): Effect.Effect<GatheredContext, never, ContextSources | Project> =>
  Effect.gen(function* () {
    const { config, redact } = yield* Project
    const { tokens, timeout } = config.context
    const sources = tokens === 0 ? [] : yield* ContextSources
    const answers = new Map<Layer, Found>()
    yield* Effect.forEach(
      sources,
      ({ layer, gather }) =>
        Effect.suspend(() => gather(query)).pipe(
          Effect.catchAllCause((cause) => Effect.succeed(nothing("failed", describeCause(Cause.squash(cause))))),
          Effect.map((found) => answers.set(layer, found)),
        ),
      { concurrency: "unbounded", discard: true },
    ).pipe(Effect.timeoutOption(timeout))
    const late = nothing("timeout", `no answer in ${timeout / 1000} s; context.timeout sets the limit`)
    const layers = sources.map(({ layer }) => {
      const found = answers.get(layer) ?? late
      return {
        ...found,
        layer,
        detail: bounded(oneLine(redact(found.detail)), MAX_DETAIL_CHARS),
        passages: found.passages.map(({ source, text }) => ({ source: redact(source), text: redact(text) })),
      }
    })
    for (const { layer, trouble, detail } of layers) {
      if (trouble === "failed" || trouble === "timeout")
        yield* Effect.logWarning(`Context ${layer} was left out: ${detail}`)
    }
    const { sections, notes } = pack(layers, tokens * policy.contextScale)
    const skills = [...policy.skills]
      .filter(([name]) => skillNames.includes(name))
      .map(([title, text]) => ({ layer: "skill", title, text }))
    return {
      sections: [...skills, ...sections],
      notes: [
        ...skills.map(({ layer, title, text }) => ({
          layer,
          status: "ok" as const,
          detail: `policy revision ${policy.revision}`,
          sources: [title],
          tokens: tokensIn(text),
        })),
        ...notes,
      ],
    }
  })
