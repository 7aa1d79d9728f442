import type { Decision } from "../route/events.ts"
import type { Route } from "../route/route.ts"
import { commandIn, decisionIn, isNews, type Remark } from "../tracker/commands.ts"
import { isStatusComment } from "./pages.ts"
import type { Comment, PullReview } from "./resources.ts"
import { asShown } from "./strangers.ts"

/** The logins that have write access. */
export type Writers = ReadonlySet<string>

const remarkOf = ({ id, user, created_at, body, path }: Comment): Remark => ({
  id: `${path === "" ? "comment" : "line-comment"}:${id}`,
  by: user.login,
  at: created_at,
  text: body,
})

const placed = ({ path, line, original_line }: Comment, text: string): string =>
  path === "" ? text : `${path}${line || original_line ? `:${line || original_line}` : ""}: ${text}`

/** `/include` names a comment by its link or id. Alone, it means the comment just above it. */
const includedBy = (include: Comment, comments: ReadonlyArray<Comment>, writers: Writers): Comment | undefined => {
  const command = commandIn(include.body)
  if (command?.verb !== "include") return undefined
  const named = /^(?:\S*#(?:issuecomment-|discussion_r|r))?(\d+)(?:\s|$)/.exec(command.text)?.[1]
  const threadOf = (comment: Comment): number => (comment.path === "" ? 0 : comment.in_reply_to_id || comment.id)
  // It reaches no further up: a stranger could otherwise delete the comment that was meant, and bare an older one.
  const found = comments
    .slice(0, comments.indexOf(include))
    .filter((comment) => !isStatusComment(comment.body))
    .findLast((comment) =>
      named === undefined
        ? !command.text.startsWith("http") && threadOf(comment) === threadOf(include)
        : comment.id === Number(named),
    )
  if (found === undefined || writers.has(found.user.login)) return undefined
  // Once edited it is no longer what the maintainer read.
  const unchanged = found.updated_at === found.created_at || found.updated_at < include.created_at
  return unchanged ? found : undefined
}

/** A maintainer's comment as an agent may see it: their own words, or a stranger's that they included. */
const visibleText = (comment: Comment, comments: ReadonlyArray<Comment>, writers: Writers): string | null => {
  if (!writers.has(comment.user.login) || isStatusComment(comment.body)) return null
  const included = includedBy(comment, comments, writers)
  if (included !== undefined) return placed(included, `${included.user.login} wrote: ${asShown(included.body)}`)
  return commandIn(comment.body) === null ? placed(comment, comment.body) : null
}

/** The comments that belong in an agent's brief. */
export const discussionIn = (comments: ReadonlyArray<Comment>, writers: Writers): ReadonlyArray<Remark> =>
  comments.flatMap((comment) => {
    const text = visibleText(comment, comments, writers)
    return text === null ? [] : [{ ...remarkOf(comment), text }]
  })

export interface Conversation {
  readonly onIssue: ReadonlyArray<Comment>
  readonly onPull: ReadonlyArray<Comment>
  readonly onLines: ReadonlyArray<Comment>
  readonly reviews: ReadonlyArray<PullReview>
}

const asFix = (remark: Remark, text: string | null): ReadonlyArray<Remark> =>
  text === null || text.trim() === "" ? [] : [{ ...remark, text: `/fix ${text}` }]

/** A review and all of its line comments are one remark, so that they make one round. */
const reviewRemarks = ({ reviews, onLines }: Conversation, writers: Writers): ReadonlyArray<Remark> => {
  const submitted = reviews.flatMap(({ id, user, state, body, submitted_at }) => {
    if (!writers.has(user.login) || state === "PENDING" || state === "DISMISSED") return []
    const remark = { id: `review:${id}`, by: user.login, at: submitted_at, text: body }
    const opening = commandIn(body)
    // `/include` belongs under the comment that it passes on. Here it is only words, and the line comments still count.
    const command = opening?.verb === "include" ? null : opening
    if (command !== null && command.verb !== "fix") return [remark]
    if (state === "APPROVED" && command === null) return []
    const lines = onLines
      .filter((comment) => comment.pull_request_review_id === id)
      .map((comment) => lineText(comment, onLines, writers))
    return asFix(remark, [command?.text ?? body, ...lines].filter(Boolean).join("\n\n"))
  })
  const alone = onLines.filter((comment) => comment.pull_request_review_id === 0)
  return [...submitted, ...alone.flatMap((comment) => asFix(remarkOf(comment), lineText(comment, onLines, writers)))]
}

const lineText = (comment: Comment, onLines: ReadonlyArray<Comment>, writers: Writers): string | null => {
  const command = commandIn(comment.body)
  return visibleText(command?.verb === "fix" ? { ...comment, body: command.text } : comment, onLines, writers)
}

/** What maintainers have asked of a route and it has yet to hear, oldest first. */
export const decisionsIn = (route: Route, conversation: Conversation, writers: Writers): ReadonlyArray<Decision> => {
  const spoken = [conversation.onIssue, conversation.onPull].flatMap((comments) =>
    comments
      .filter((comment) => writers.has(comment.user.login))
      .flatMap((comment) =>
        commandIn(comment.body)?.verb === "include"
          ? asFix(remarkOf(comment), visibleText(comment, comments, writers))
          : [remarkOf(comment)],
      ),
  )
  return [...spoken, ...reviewRemarks(conversation, writers)]
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .flatMap((remark) => decisionIn(route, remark) ?? [])
}

/** A maintainer's last `/retry` of a failed route. */
export const retryIn = (
  route: Route,
  comments: ReadonlyArray<Comment>,
  writers: Writers,
  endedAt: string | undefined,
): ReadonlyArray<Decision> =>
  comments
    .filter(({ user }) => writers.has(user.login))
    .flatMap((comment) => decisionIn(route, remarkOf(comment), endedAt) ?? [])
    .slice(-1)

/** The comments whose authors' access matters to a route: asking about everyone who ever commented would be dear. */
export const mayInstruct = (route: Route, comment: Comment): boolean =>
  commandIn(comment.body) !== null && isNews(route, remarkOf(comment))
