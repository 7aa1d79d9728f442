import { join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import * as Effect from "effect/Effect"
import { documentOf, packJournals } from "../../board/document.ts"
import { boardOf } from "../../board/read.ts"
import { newestFirst } from "../../domain/story/order.ts"
import { plural } from "../../domain/text.ts"
import { onDisk, writeWhole } from "../../layers/files.ts"
import { Journal } from "../../services/journal.ts"
import { LocalStore } from "../../services/local-store.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { executeReading } from "./reading.ts"

export interface BoardOptions extends OutputOptions {
  readonly out?: string
}

export const board = (options: BoardOptions): Promise<void> =>
  executeReading(
    options,
    Effect.gen(function* () {
      const journal = yield* Journal
      const index = newestFirst(yield* journal.index)
      const routes = yield* journal.read(index.map(({ bead }) => bead))
      // Started first, so that other threads compress while this one makes the cards.
      const packs = packJournals(routes)
      const page = documentOf(yield* boardOf(index, routes, false), yield* Effect.promise(() => packs))
      const file = join(resolve(options.out ?? (yield* LocalStore).path("board")), "index.html")
      yield* onDisk(() => writeWhole(file, page))
      printResult(
        options,
        { file, routes: routes.length },
        () => `The board has ${plural(routes.length, "route")}. Open it in a browser:\n${pathToFileURL(file).href}`,
      )
    }),
  )
