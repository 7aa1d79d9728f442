import * as Option from "effect/Option"

/** Undefined if the text is not JSON, as when a crash or a full disk cut it short. */
export const jsonIn = (text: string): unknown => {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export const parseJson = (text: string): Option.Option<unknown> =>
  Option.filter(Option.some(jsonIn(text)), (value) => value !== undefined)
