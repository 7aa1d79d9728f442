import { closeSync, constants, mkdirSync, openSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import type * as Option from "effect/Option"
import * as S from "effect/Schema"
import { type Order, Outcome, runFile } from "../../domain/dispatch.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { onDisk } from "../files.ts"

const ROOM = 8192

/** How the agent ended. It is stored before the capture, so that finished work is known as finished after a crash. */
const Ended = S.Struct({ ...Outcome.fields, reportRef: S.NullOr(S.String) })
export type Ended = typeof Ended.Type

const refOf = ({ dispatch }: Order): string => runFile(dispatch.id, "ended.json")

/** Null reserves the file before the run. It is then overwritten in place, which works on a disk that has filled up. */
export const storeEnded = (order: Order, ended: Ended | null): Effect.Effect<void, Unavailable, LocalStore> =>
  Effect.flatMap(LocalStore, (store) =>
    onDisk(() => {
      const path = store.path(refOf(order))
      mkdirSync(dirname(path), { recursive: true })
      const file = openSync(path, constants.O_WRONLY | constants.O_CREAT)
      try {
        const padded = Buffer.alloc(ROOM, " ")
        padded.write(JSON.stringify(ended))
        writeFileSync(file, padded)
      } finally {
        closeSync(file)
      }
    }),
  )

export const storedEnded = (order: Order): Effect.Effect<Option.Option<Ended>, Unavailable, LocalStore> =>
  Effect.flatMap(LocalStore, (store) => Effect.map(store.read(refOf(order)), S.decodeUnknownOption(S.parseJson(Ended))))
