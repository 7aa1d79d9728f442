import { execFileSync } from "node:child_process"
import { constants, mkdtempSync, openSync, rmSync } from "node:fs"
import { Socket } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"

/** Making them takes a subprocess. */
const MADE_AT_ONCE = 32

const spare: Array<readonly [reader: number, writer: number]> = []

const makeSpares = (): void => {
  const folder = mkdtempSync(join(tmpdir(), "school-pipes-"))
  try {
    const paths = Array.from({ length: MADE_AT_ONCE }, (_, number) => join(folder, String(number)))
    execFileSync("mkfifo", paths, { env: { PATH: `/usr/bin:/bin:${process.env["PATH"] ?? ""}` }, stdio: "ignore" })
    for (const path of paths)
      spare.push([openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), openSync(path, constants.O_WRONLY)])
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

export interface Pipe {
  readonly reader: Socket
  /** For the child. The reader sees no end until we have closed our copy. */
  readonly writer: number
}

/** What Node calls a pipe is a socket, which a program on Linux cannot open as `/dev/stdout` or `/dev/stderr`. */
export const truePipe = (): Pipe => {
  const ends = spare.pop()
  if (ends !== undefined)
    return { reader: new Socket({ fd: ends[0], readable: true, writable: false }), writer: ends[1] }
  makeSpares()
  return truePipe()
}
