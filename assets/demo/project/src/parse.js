/** Reads an amount such as "12.50" as cents. */
export const parse = (text) => Math.round(Number.parseFloat(text) * 100)
