const fnv1a = (text: string): number => {
  let hash = 0x811c9dc5
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193)
  return hash >>> 0
}

/** Marks untrusted text as data, between tags whose name the text does not hold, so that it cannot close them. */
export const fenced = (label: string, text: string): string => {
  const taken = new Set(text.toLowerCase().match(/(?<=data-)[0-9a-f]{8}/g))
  const idOf = (hash: number): string => (hash >>> 0).toString(16).padStart(8, "0")
  let hash = fnv1a(text)
  while (taken.has(idOf(hash))) hash++
  const tag = `data-${idOf(hash)}`
  return `<${tag} is="${label}">\n${text}\n</${tag}>`
}

/** Joins the parts of a prompt that are present, with a blank line between them. */
export const paragraphs = (...parts: ReadonlyArray<string | false>): string => parts.filter(Boolean).join("\n\n")
