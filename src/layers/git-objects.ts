import * as Effect from "effect/Effect"
import type { Unavailable } from "../services/errors.ts"
import type { Git, GitObject } from "../services/git.ts"
import type { Child } from "../services/process.ts"

interface Question {
  readonly count: number
  readonly found: Array<GitObject | null>
  readonly answer: (result: Effect.Effect<ReadonlyArray<GitObject | null>, Unavailable>) => void
}

/** A name with a line end in it would be two names. It is asked as one that no ref can have. */
const lineFor = (name: string): string => `${/[\n\r]/.test(name) ? ".." : name}\n`

/** Speaks `git cat-file --batch`, which answers in the order asked. */
export const objectReader = (child: Child, died: Unavailable): Git["Type"]["objects"] => {
  const waiting: Array<Question> = []
  let chunks: Array<Buffer> = []
  let size = 0
  let needed = 1
  let closed = false
  child.stderr.resume()
  child.stdout.on("data", (chunk: Buffer) => {
    chunks.push(chunk)
    if ((size += chunk.length) < needed) return
    let rest = Buffer.concat(chunks)
    const answered: Array<Question> = []
    for (let question = waiting[0]; question !== undefined; question = waiting[0]) {
      const header = rest.indexOf(10)
      const [, id, type, length] =
        /^([0-9a-f]+) (\w+) (\d+)$/.exec(rest.toString("latin1", 0, Math.max(header, 0))) ?? []
      needed = header < 0 ? rest.length + 1 : header + 1 + (length === undefined ? 0 : Number(length) + 1)
      if (rest.length < needed) break
      question.found.push(
        id === undefined || type === undefined ? null : { id, type, content: rest.subarray(header + 1, needed - 1) },
      )
      rest = rest.subarray(needed)
      needed = 1
      if (question.found.length === question.count) answered.push(...waiting.splice(0, 1))
    }
    chunks = [rest]
    size = rest.length
    for (const { answer, found } of answered) answer(Effect.succeed(found))
  })
  child.stdout.on("close", () => {
    closed = true
    for (const { answer } of waiting.splice(0)) answer(died)
  })
  return (names) =>
    Effect.async((answer) => {
      if (closed) return answer(died)
      waiting.push({ count: names.length, found: [], answer })
      child.stdin.write(names.map(lineFor).join(""))
    })
}
