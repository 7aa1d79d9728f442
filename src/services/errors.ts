import * as Data from "effect/Data"

interface Explained {
  /** What happened, as a sentence. */
  readonly problem: string
  /** What to do or type next, as a sentence. */
  readonly fix: string
}

/** Bad usage, config or ref. The CLI exits 2. */
export class BadInput extends Data.TaggedError("BadInput")<Explained> {
  override get message(): string {
    return `${this.problem} ${this.fix}`
  }
}

/** Something needed is missing or out: a tool, the disk, the remote, an API. It never uses an attempt. The CLI exits 3. */
export class Unavailable extends Data.TaggedError("Unavailable")<
  Explained & {
    readonly service: string
    /** When it said that it will be back, as an ISO time. */
    readonly retryAt?: string | undefined
  }
> {
  override get message(): string {
    return `${this.problem} ${this.fix}`
  }
}

export const describeCause = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause))
