import type { ContextSection } from "../dispatch.ts"
import type { ContextNote } from "../evidence.ts"
import { bounded } from "../text.ts"
import { sum } from "./statistics.ts"

const CHARS_PER_TOKEN = 4
const SEPARATOR = "\n\n"
// A shorter stump of a passage tells nothing.
const SHORTEST_CUT = 120

/** `share` is a layer's part of the budget when all want more than there is. */
const LAYERS = {
  guidance: { share: 25, title: "The repository's own guidance" },
  layout: { share: 7, title: "The repository's layout" },
  L0: { share: 33, title: "Code that may be relevant" },
  L1: { share: 10, title: "Symbols that the issue names" },
  L2: { share: 17, title: "Similar tasks, and how they went" },
  L3: { share: 8, title: "What recent cycles showed" },
} as const
export type Layer = keyof typeof LAYERS

export interface Passage {
  /** A path, a route or a cycle. */
  readonly source: string
  readonly text: string
}

/** What a layer has to say, the most useful first. */
export interface Found {
  readonly passages: ReadonlyArray<Passage>
  readonly detail: string
  /** Why it had nothing, if that was not for lack of a match. */
  readonly trouble?: "missing" | "failed" | "timeout"
}

export interface GatheredContext {
  readonly sections: ReadonlyArray<ContextSection>
  readonly notes: ReadonlyArray<ContextNote>
}

export const tokensIn = (text: string): number => Math.ceil(text.length / CHARS_PER_TOKEN)

const fit = (passages: ReadonlyArray<Passage>, chars: number): ReadonlyArray<Passage> => {
  let left = chars
  return passages.flatMap(({ source, text }) => {
    const room = left
    left -= text.length + SEPARATOR.length
    return room >= Math.min(text.length, SHORTEST_CUT) ? [{ source, text: bounded(text, room) }] : []
  })
}

/** Fits the layers into one budget. What a layer does not need of its share goes to the others. */
export const pack = (layers: ReadonlyArray<Found & { readonly layer: Layer }>, tokens: number): GatheredContext => {
  const wants = layers.map(({ layer, passages }) => ({
    layer,
    share: LAYERS[layer].share,
    tokens: sum(passages.map(({ text }) => tokensIn(text + SEPARATOR))),
  }))
  const granted = new Map<Layer, number>()
  let [tokensLeft, sharesLeft] = [tokens, sum(wants.map(({ share }) => share))]
  for (const want of wants.toSorted((a, b) => a.tokens / a.share - b.tokens / b.share)) {
    const grant = Math.min(want.tokens, Math.floor((tokensLeft * want.share) / sharesLeft))
    granted.set(want.layer, grant)
    tokensLeft -= grant
    sharesLeft -= want.share
  }
  const packed = layers.map(({ layer, passages, detail, trouble }) => {
    const kept = fit(passages, (granted.get(layer) ?? 0) * CHARS_PER_TOKEN)
    const text = kept.map((passage) => passage.text).join(SEPARATOR)
    const note: ContextNote = {
      layer,
      status: trouble ?? (kept.length === 0 ? "empty" : "ok"),
      detail: kept.length < passages.length ? `${detail}; ${kept.length} of ${passages.length} fit the budget` : detail,
      sources: [...new Set(kept.map(({ source }) => source))],
      tokens: tokensIn(text),
    }
    return { section: { layer, title: LAYERS[layer].title, text }, note }
  })
  return {
    sections: packed.flatMap(({ section }) => (section.text === "" ? [] : [section])),
    notes: packed.map(({ note }) => note),
  }
}
