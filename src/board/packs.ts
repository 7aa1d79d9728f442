import { promisify } from "node:util"
import { gzip } from "node:zlib"

/** Opening a route unpacks this much. */
const PACK_BYTES = 1 << 20

const LINE_END = Buffer.from("\n")

export interface Packer {
  /** Answers with the number of the pack that takes the journal. */
  readonly add: (journal: Uint8Array) => number
  /** Every pack, compressed and in base64. */
  readonly finish: () => Promise<ReadonlyArray<string>>
}

export const makePacker = (): Packer => {
  const packs: Array<Promise<string>> = []
  let open: Array<Uint8Array> = []
  let size = 0
  const close = (): void => {
    const packing = promisify(gzip)(Buffer.concat(open), { level: 1, chunkSize: 1 << 18 })
    packs.push(packing.then((bytes) => bytes.toString("base64")))
    open = []
    size = 0
  }
  return {
    add: (journal) => {
      if (size >= PACK_BYTES) close()
      open.push(journal, LINE_END)
      size += journal.length
      return packs.length
    },
    finish: () => {
      if (size > 0) close()
      return Promise.all(packs)
    },
  }
}
