import * as S from "effect/Schema"

// The parts of GitHub's answers that we read. Decoding drops the rest, which keeps the cache small.

const orElse = <A, I>(
  schema: S.Schema<A, I>,
  fallback: NoInfer<A>,
): S.optionalWith<S.Schema<A, I>, { nullable: true; default: () => A }> =>
  S.optionalWith(schema, { nullable: true, default: () => fallback })

const Text = orElse(S.String, "")
const Count = orElse(S.Number, 0)
const Flag = orElse(S.Boolean, false)

export const Account = S.Struct({ login: S.String, type: Text })
export type Account = typeof Account.Type

/** A deleted account is null, and has no name to ask about. */
const Someone = orElse(Account, { login: "", type: "" })

export const Label = S.Struct({ name: S.String })

/** In an issue, a label may also be given by its name alone. */
const NamedLabel = S.transform(S.String, Label, { decode: (name) => ({ name }), encode: ({ name }) => name })

export const GitHubIssue = S.Struct({
  number: S.Number,
  title: S.String,
  body: Text,
  state: S.String,
  state_reason: Text,
  user: Someone,
  closed_by: Someone,
  labels: S.Array(S.Union(Label, NamedLabel)),
  comments: S.optional(S.Number),
  html_url: Text,
  updated_at: Text,
  pull_request: S.optionalWith(S.Struct({ merged_at: Text }), { nullable: true }),
})
export type GitHubIssue = typeof GitHubIssue.Type

export const IssueEvent = S.Struct({
  id: S.Number,
  event: S.String,
  actor: Someone,
  created_at: S.String,
  label: orElse(Label, { name: "" }),
  rename: orElse(S.Struct({ from: S.String }), { from: "" }),
})
export type IssueEvent = typeof IssueEvent.Type

/** On an issue, on a pull request, or on a line of its diff. */
export const Comment = S.Struct({
  id: S.Number,
  body: Text,
  user: Someone,
  created_at: S.String,
  updated_at: S.String,
  path: Text,
  line: Count,
  original_line: Count,
  in_reply_to_id: Count,
  pull_request_review_id: Count,
})
export type Comment = typeof Comment.Type

export const PullReview = S.Struct({ id: S.Number, body: Text, user: Someone, state: S.String, submitted_at: Text })
export type PullReview = typeof PullReview.Type

/** Null once a fork is deleted. */
const Repository = S.optional(S.NullOr(S.Struct({ full_name: Text })))

export const Pull = S.Struct({
  number: S.Number,
  node_id: Text,
  html_url: S.String,
  state: S.String,
  draft: Flag,
  body: Text,
  user: Someone,
  head: S.Struct({ ref: S.String, sha: Text, repo: Repository }),
  base: S.optional(S.Struct({ repo: Repository })),
  closed_at: Text,
  merged_at: Text,
  merged_by: Someone,
  /** Absent from a listing. */
  review_comments: S.optional(S.Number),
})
export type Pull = typeof Pull.Type

export const CheckRun = S.Struct({
  id: S.Number,
  name: S.String,
  status: S.String,
  conclusion: Text,
  app: orElse(S.Struct({ slug: Text }), { slug: "" }),
  output: orElse(S.Struct({ title: Text, summary: Text, text: Text, annotations_count: Count }), {
    title: "",
    summary: "",
    text: "",
    annotations_count: 0,
  }),
})
export type CheckRun = typeof CheckRun.Type

export const CombinedStatus = S.Struct({
  statuses: S.Array(S.Struct({ context: S.String, state: S.String, description: Text })),
})

export const Annotation = S.Struct({ path: Text, start_line: Count, message: Text })

export const Permission = S.Struct({ permission: S.String })

/** From GraphQL. A revision's `diff` is the whole text as it then stood, or null once it is deleted. */
export const EditHistory = S.Struct({
  body: Text,
  lastEditedAt: Text,
  userContentEdits: S.Struct({ nodes: S.Array(S.Struct({ editedAt: S.String, diff: S.NullOr(S.String) })) }),
})
export type EditHistory = typeof EditHistory.Type
