/** A yes or a no as people type it; undefined if it is neither. */
export const switchOf = (text: string): boolean | undefined =>
  /^(?:1|true|yes|on)$/i.test(text) ? true : /^(?:0|false|no|off)$/i.test(text) ? false : undefined
