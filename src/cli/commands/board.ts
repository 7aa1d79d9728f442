import { join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import * as Effect from "effect/Effect"
import { documentOf } from "../../board/document.ts"
import { readBoard } from "../../board/read.ts"
import { plural } from "../../domain/text.ts"
import { onDisk, writeWhole } from "../../layers/files.ts"
import { LocalStore } from "../../services/local-store.ts"
import type { OutputOptions } from "../output.ts"
import { executeReading } from "./reading.ts"

export interface BoardOptions extends OutputOptions {
  readonly out?: string
}

export const buildBoard = (options: BoardOptions): Promise<void> =>
  executeReading(
    options,
    Effect.gen(function* () {
      const { board, packs } = yield* readBoard
      const routes = board.cards.length
      const file = join(resolve(options.out ?? (yield* LocalStore).path("board")), "index.html")
      yield* onDisk(() => writeWhole(file, documentOf(board, packs)))
      // Not redacted: a script must be able to open the path, which is usually in a home folder.
      const answer = options.json
        ? JSON.stringify({ file, routes }, null, 2)
        : `The board has ${plural(routes, "route")}. Open it in a browser:\n${pathToFileURL(file).href}`
      process.stdout.write(`${answer}\n`)
    }),
  )
