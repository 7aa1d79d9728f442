import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { ISSUES_PATH } from "../domain/config/schema.ts"
import { type Issue, MAX_ISSUE_BYTES, type RefusedIssue } from "../domain/issue.ts"
import { describeCause } from "../services/errors.ts"
import { Project } from "../services/project.ts"
import { Publisher } from "../services/publisher.ts"
import { Tracker } from "../services/tracker.ts"
import { entriesIn, onDisk } from "./files.ts"

/** Editors leave hidden and lock files beside an issue. */
const ISSUE_FILE = /^(?![.~#])(.+)\.(?:md|markdown)$/is

/** A cycle holds all of its ready issues in memory. */
const MAX_TOTAL_BYTES = 32_000_000

const bytesOf = (path: string, room: number): Either.Either<Uint8Array, string> => {
  try {
    const file = statSync(path)
    if (!file.isFile()) return Either.left("it is not a file")
    if (file.size > MAX_ISSUE_BYTES)
      return Either.left("it is over 1 MB; shorten it, or point to a file in the repository")
    return file.size > room
      ? Either.left("the issues before it come to 32 MB; it is read once some of them have ended")
      : Either.right(readFileSync(path))
  } catch (cause) {
    return Either.left(`it cannot be read (${describeCause(cause)})`)
  }
}

/** `2` comes before `10`. Padding is far cheaper to start than a collator. */
const sortKey = (id: string): string => id.replace(/\d+/g, (digits) => digits.padStart(20, "0"))

const LocalIssues = Layer.effect(
  Tracker,
  Effect.map(Project, ({ root }) => ({
    ready: (wanted) =>
      Effect.gen(function* () {
        const folder = join(root, ISSUES_PATH)
        const names = yield* onDisk(() => entriesIn(folder))
        const files = names.flatMap((name) => {
          const id = ISSUE_FILE.exec(name)?.[1]?.normalize()
          return id !== undefined && wanted(id) ? [{ id, name, key: sortKey(id) }] : []
        })
        const issues: Array<Issue> = []
        const refused: Array<RefusedIssue> = []
        if (files.length === 0) return { issues, refused }
        const { parseIssueFile } = yield* Effect.promise(() => import("../domain/issue-file.ts"))
        const seen = new Set<string>()
        let room = MAX_TOTAL_BYTES
        for (const { id, name } of files.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))) {
          const bytes = seen.has(id) ? Either.left("another file has the same id") : bytesOf(join(folder, name), room)
          const issue = Either.flatMap(bytes, (read) => parseIssueFile(id, read))
          if (Either.isRight(bytes) && Either.isRight(issue)) room -= bytes.right.length
          seen.add(id)
          if (Either.isRight(issue)) issues.push(issue.right)
          else refused.push({ id, reason: `${ISSUES_PATH}/${name}: ${issue.left}` })
        }
        return { issues, refused }
      }),
    isDone: () => Effect.succeed(false),
    claim: () => Effect.succeed(true),
    instructions: () => Effect.succeed([]),
  })),
)

/** With local issues the branch is the whole result: there is no page to keep up. */
const BranchesOnly = Layer.succeed(Publisher, {
  hasPullRequests: false,
  room: () => Effect.succeed(Infinity),
  present: () => Effect.succeed(null),
})

/** Issues are the files `.school/issues/<id>.md`, which are never rewritten. */
export const LocalTrackerLive: Layer.Layer<Tracker | Publisher, never, Project> = Layer.merge(LocalIssues, BranchesOnly)
