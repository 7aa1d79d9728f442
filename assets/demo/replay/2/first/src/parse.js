/** Reads an amount such as "1,234.50" as cents. */
export const parse = (text) => Math.round(Number.parseFloat(text.replace(/[^\d.]/g, "")) * 100)
