import * as Effect from "effect/Effect"
import { decodeLossy } from "../../domain/text.ts"
import type { Context } from "../../domain/toolchain/setup/install.ts"
import { filesNamedBy, REQUIREMENTS } from "../../domain/toolchain/setup/python.ts"
import { type Recipe, recipeOf } from "../../domain/toolchain/setup/recipe.ts"
import { isSettings, risksIn } from "../../domain/toolchain/setup/trust.ts"
import { treeOf } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Repository } from "../../services/repository.ts"
import type { VerifyPlan } from "../../services/toolchain.ts"

type Reading = Effect.Effect<string | null, Unavailable, Repository>

const LISTS_REQUIREMENTS = /req.*\.(?:txt|in)$|(?:^|\/)(?:pyproject\.toml|setup\.(?:cfg|py))$/

const textAt = (commit: string, path: string): Reading =>
  Effect.flatMap(Repository, ({ readFile }) =>
    Effect.map(readFile(commit, path), (bytes) => bytes && decodeLossy(bytes)),
  )

/** The one requirements file that setup would write for the base. */
const baseRequirements = ({ base, setup }: VerifyPlan, { tools }: Context): Reading =>
  Effect.gen(function* () {
    const texts = new Map<string, string>()
    for (const { path } of yield* (yield* Repository).files(base))
      if (LISTS_REQUIREMENTS.test(path)) texts.set(path, (yield* textAt(base, path)) ?? "")
    const { written } = recipeOf(setup, { tree: treeOf([...texts.keys()], texts), tools }, false)
    return new Map(written).get(REQUIREMENTS) ?? null
  })

/** The project's settings for its package managers, or null if the caller's logins are not safe with this checkout. */
export const trustedSettings = (plan: VerifyPlan, context: Context, recipe: Recipe): Reading =>
  Effect.gen(function* () {
    const { tree } = context
    const written = new Map(recipe.written)
    // pip may build such a file, or take options from it, so all of it counts.
    const givenToPip = new Set(filesNamedBy(tree, written.get(REQUIREMENTS)?.split("\n") ?? []))
    for (const path of [...recipe.inputs, ...written.keys()]) {
      const risksOf = (text: () => string): ReadonlyArray<string> =>
        givenToPip.has(path) ? [text()] : risksIn(path, text)
      const risks = risksOf(() => written.get(path) ?? tree.text(path))
      if (risks.length === 0) continue
      const before = yield* path === REQUIREMENTS ? baseRequirements(plan, context) : textAt(plan.base, path)
      const accepted = new Set(before === null ? [] : risksOf(() => before))
      if (!risks.every((risk) => accepted.has(risk))) return null
    }
    return recipe.inputs.filter(isSettings).map(tree.text).join("\n")
  })
