import type { ChangedFile, TrackedFile } from "../../services/repository.ts"

const MOST_PER_FILE = 8 << 20
const MOST_IN_ALL = 32 << 20
const SAMPLE = 8000
const HEADER = Buffer.from("\ndiff --git ")

interface Patch {
  chunks: Array<Buffer>
  size: number
  /** Its first bytes, kept even where the rest is not. */
  sample: Buffer
  tooLarge: boolean
}

/** One NUL byte is enough for git, but it can sit in a comment of a program that still runs. */
const isBinary = (sample: Buffer): boolean => {
  if (!sample.includes(0)) return false
  const body = sample.subarray(sample.indexOf("\n@@")).toString()
  return body.replace(/[^\p{Cc}\ufffd]|\s/gu, "").length > body.length / 20
}

const side = (path: string, mode = "", blob = ""): TrackedFile | null =>
  /^0+$/.test(mode) ? null : { path, mode, blob }

const contentOf = (patches: ReadonlyArray<Patch>): Pick<ChangedFile, "patch" | "tooLarge"> => {
  const texts = patches.filter(({ sample }) => !isBinary(sample))
  return texts.some(({ tooLarge }) => tooLarge)
    ? { patch: "", tooLarge: true }
    : { patch: texts.map(({ chunks }) => Buffer.concat(chunks).toString()).join("") }
}

/** Reads `git diff-tree -z --raw --patch` as it arrives, in bounded memory. */
export const diffReader = (): { write: (chunk: Buffer) => void; end: () => ReadonlyArray<ChangedFile> } => {
  const listing: Array<Buffer> = []
  const patches: Array<Patch> = []
  let inListing = true
  let carried: Buffer = Buffer.alloc(0)
  let kept = 0

  const begin = (): void => void patches.push({ chunks: [], size: 0, sample: Buffer.alloc(0), tooLarge: false })
  const append = (bytes: Buffer): void => {
    const patch = patches.at(-1)
    if (patch === undefined || patch.tooLarge) return
    if (patch.sample.length < SAMPLE) patch.sample = Buffer.concat([patch.sample, bytes.subarray(0, SAMPLE)])
    else if (patch.chunks.length === 0) return
    patch.chunks.push(bytes)
    patch.size += bytes.length
    kept += bytes.length
    const binary = patch.sample.length >= SAMPLE && isBinary(patch.sample)
    patch.tooLarge = !binary && (patch.size > MOST_PER_FILE || kept > MOST_IN_ALL)
    if (binary || patch.tooLarge) {
      kept -= patch.size
      patch.chunks = []
    }
  }

  const write = (chunk: Buffer): void => {
    let rest = Buffer.concat([carried, chunk])
    if (inListing) {
      const end = rest.indexOf("\0\0")
      listing.push(rest.subarray(0, end < 0 ? -1 : end))
      carried = rest.subarray(-1)
      if (end < 0) return
      inListing = false
      rest = rest.subarray(end + 2)
      begin()
    }
    // Each line of a file's content has a mark in front, so none can look like a header.
    for (let at = rest.indexOf(HEADER); at >= 0; at = rest.indexOf(HEADER)) {
      append(rest.subarray(0, at + 1))
      begin()
      rest = rest.subarray(at + 1)
    }
    const safe = Math.max(0, rest.length - HEADER.length)
    append(rest.subarray(0, safe))
    carried = rest.subarray(safe)
  }

  const end = (): ReadonlyArray<ChangedFile> => {
    append(carried)
    let next = 0
    const rows = Buffer.concat(listing)
      .toString()
      .matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)/g)
    return [...rows].map(([, oldMode, newMode, oldBlob, newBlob, status, path = ""]) => ({
      path,
      before: side(path, oldMode, oldBlob),
      after: side(path, newMode, newBlob),
      // A file that became a link, or the reverse, is printed as a deletion and an addition.
      ...contentOf(patches.slice(next, (next += status === "T" ? 2 : 1))),
    }))
  }
  return { write, end }
}
