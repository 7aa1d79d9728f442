import { bounded } from "./text.ts"

const MIB = 1 << 20

/** GitHub refuses a larger file. The others stop a build folder or a runaway copy from entering the repository. */
export const CAPTURE_LIMITS = { fileBytes: 100 * MIB, newBytes: 256 * MIB, newFiles: 10_000, pathBytes: 768 } as const

export interface SizedFile {
  readonly path: string
  /** The length of its path. */
  readonly pathBytes: number
  readonly bytes: number
}

const SHOWN_PATH = 80

const shown = ({ path }: SizedFile): string => JSON.stringify(bounded(path, SHOWN_PATH))

/** Says which limit the work is past, if any. `grown` are the tracked files that have passed the limit for one file. */
export const excessOf = (added: ReadonlyArray<SizedFile>, grown: ReadonlyArray<SizedFile>): string | null => {
  const { fileBytes, newBytes, newFiles, pathBytes } = CAPTURE_LIMITS
  const large = added.find(({ bytes }) => bytes > fileBytes) ?? grown[0]
  if (large !== undefined) return `${shown(large)} is over ${fileBytes / MIB} MiB`
  const deep = added.find((file) => file.pathBytes > pathBytes)
  if (deep !== undefined) return `the path ${shown(deep)} is over ${pathBytes} bytes long`
  const typical = added[added.length >> 1]
  if (typical === undefined) return null
  if (added.length > newFiles)
    return `it adds ${added.length} files, such as ${shown(typical)}, and the limit is ${newFiles}`
  const total = added.reduce((sum, { bytes }) => sum + bytes, 0)
  return total > newBytes ? `its new files, such as ${shown(typical)}, come to over ${newBytes / MIB} MiB` : null
}
