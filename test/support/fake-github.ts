import { createHash } from "node:crypto"
import { serveJson } from "./http.ts"

/** It has no credential's shape, so only knowing its value can redact it. */
export const TOKEN = "opaque-tracker-credential"

const WRITERS = ["owner", "maintainer"]
const ok = (body, status = 200) => ({ status, body })
const refuse = (status, message) => ({ status, body: { message } })
const NOT_FOUND = refuse(404, "Not Found")
const account = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" })

/**
 * The repository `acme/app`, strict where GitHub is: ETags that hold for one token, pull requests among the issues,
 * cursors in their links, null bodies, whole seconds, and refusals of a bad token, a duplicate or headless pull request and a long body.
 * With a bare `remote`, a pull request's head is that branch's commit. With `etags: false` it sends none.
 */
export const fakeGitHub = async ({ remote = null as any, tokens = [TOKEN], etags = true } = {}) => {
  const [issues, comments, lineComments, reviews, requests, faults] = [[], [], [], [], [], []] as any[][]
  const [checks, statuses, logs] = [{}, {}, {}] as any[]
  let [serial, skewMs] = [1000, 0]
  const now = () => new Date(Date.now() + skewMs).toISOString().replace(/\.\d+/, "")
  const stamped = (by, fields) => ({ id: ++serial, user: account(by), created_at: now(), updated_at: now(), ...fields })
  const find = (number) => issues.find((issue) => issue.number === Number(number))
  const note = (issue, by, event, fields) => {
    issue.updated_at = now()
    issue.events.push({ id: ++serial, event, actor: account(by), created_at: now(), ...fields })
  }
  const label = (number, name, by = "maintainer") => {
    const issue = find(number)
    if (issue.labels.some((each) => each.name === name)) return
    issue.labels.push({ name })
    note(issue, by, "labeled", { label: { name } })
  }
  const unlabel = (number, name) => (find(number).labels = find(number).labels.filter((each) => each.name !== name))
  const file = (
    { title = "A title", body = null as any, by = "maintainer", labels = ["ready-for-agent"], ...rest } = {} as any,
  ) => {
    const number = issues.length + 1
    const html_url = `https://github.example/acme/app/issues/${number}`
    issues.push(
      stamped(by, { number, title, body, html_url, state: "open", labels: [], events: [], edits: [], ...rest }),
    )
    for (const name of labels) label(number, name, by)
    return String(number)
  }
  const say = (number, by, body) => {
    find(number).updated_at = now()
    comments.push(stamped(by, { on: Number(number), body }))
    return comments.at(-1)
  }
  const on = (list, number) => list.filter((each) => each.on === Number(number))
  const headOf = (branch) =>
    remote ? remote.git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`) : "head"
  const shown = ({ events: _events, edits: _edits, ...issue }) => ({
    ...issue,
    comments: on(comments, issue.number).length,
  })
  const shownPull = (pull) => ({
    ...shown(pull),
    head: { ref: pull.branch, sha: pull.sha ?? headOf(pull.branch), repo: { full_name: pull.fork ?? "acme/app" } },
    base: { repo: { full_name: "acme/app" } },
    merged_at: pull.pull_request.merged_at,
    review_comments: on(lineComments, pull.number).length,
  })
  const pulls = () => issues.filter((issue) => issue.pull_request)

  const openPull = ({ title, head, base, body, draft }) => {
    if (!title || title.length > 256 || !headOf(head) || !headOf(base)) return refuse(422, "Validation Failed")
    if (pulls().some((pull) => pull.branch === head && pull.state === "open"))
      return refuse(422, `A pull request already exists for acme:${head}.`)
    const fields = {
      title,
      body,
      draft,
      base,
      branch: head,
      node_id: `PR_${serial}`,
      pull_request: { merged_at: null },
    }
    return ok(shownPull(find(file({ ...fields, by: "school[bot]", labels: [] }))), 201)
  }
  const graphql = ({ query, variables }) => {
    if (query.startsWith("mutation")) {
      pulls().find((pull) => pull.node_id === variables.id).draft = query.includes("convertPullRequestToDraft")
      return ok({ data: {} })
    }
    const { body, edits } = find(variables.number)
    const issue = { body: body ?? "", lastEditedAt: edits[0]?.editedAt ?? null, userContentEdits: { nodes: edits } }
    return ok({ data: { repository: { issue } } })
  }
  const listIssues = (query) =>
    issues.filter(({ state, labels }) => state === "open" && labels.some(({ name }) => name === query.get("labels")))
  const endpoints: Record<string, (ids: string[], body: any, query: URLSearchParams) => any> = {
    "GET ": () => ok({ default_branch: "main", permissions: { push: true, pull: true } }),
    "GET /collaborators/:/permission": ([login]) => ok({ permission: WRITERS.includes(login!) ? "write" : "read" }),
    "GET /issues": (_, __, query) => ok(listIssues(query).map(shown)),
    "POST /issues": () => refuse(422, "Invalid request"),
    "POST /git/refs": () => refuse(422, "Invalid request"),
    "GET /issues/:": ([n]) => {
      if (find(n)?.state === "transferred")
        return { status: 301, body: {}, headers: { location: "/repositories/2/issues/57" } }
      return find(n) ? ok(shown(find(n))) : NOT_FOUND
    },
    "PATCH /issues/:": ([n], body) => ok(shown(Object.assign(find(n), body))),
    "GET /issues/:/events": ([n]) => ok(find(n).events),
    "GET /issues/:/comments": ([n]) => ok(on(comments, n)),
    "POST /issues/:/comments": ([n], { body }) => ok(say(n, "school[bot]", body), 201),
    "PATCH /issues/comments/:": ([id], body) =>
      ok(
        Object.assign(
          comments.find((each) => each.id === Number(id)),
          body,
        ),
      ),
    "POST /issues/:/labels": ([n], { labels }) => (
      labels.forEach((name) => label(n, name, "school[bot]")),
      ok(find(n).labels)
    ),
    "DELETE /issues/:/labels/:": ([n, name]) => ok(unlabel(n, name)),
    "GET /pulls": (_, __, query) =>
      ok(
        pulls()
          .filter(({ branch }) => `acme:${branch}` === query.get("head"))
          .map(shownPull),
      ),
    "POST /pulls": (_, body) => openPull(body),
    "GET /pulls/:": ([n]) => ok(shownPull(find(n))),
    "PATCH /pulls/:": ([n], body) => ok(shownPull(Object.assign(find(n), body))),
    "GET /pulls/:/reviews": ([n]) => ok(on(reviews, n)),
    "GET /pulls/:/comments": ([n]) => ok(on(lineComments, n)),
    "GET /commits/:/check-runs": ([sha]) =>
      ok({ total_count: checks[sha!]?.length ?? 0, check_runs: checks[sha!] ?? [] }),
    "GET /commits/:/status": ([sha]) => ok({ statuses: statuses[sha!] ?? [] }),
    "GET /actions/jobs/:/logs": ([id]) => (logs[id!] ? ok(logs[id!]) : NOT_FOUND),
  }
  const route = ({ method, url, body }) => {
    if (url.pathname === "/graphql") return graphql(body)
    if (url.pathname === "/repositories/2/issues/57")
      return ok({ ...shown(issues.find(({ state }) => state === "transferred")), number: 57, state: "open" })
    if (body.body?.length > 65_536) return refuse(422, "Body is too long (maximum is 65536 characters)")
    for (const [pattern, handle] of Object.entries(endpoints)) {
      const expected = pattern.replace(" ", " /repos/acme/app").replaceAll(":", "([^/]+)")
      const match = new RegExp(`^${expected}$`).exec(`${method} ${url.pathname}`)
      if (match) return handle(match.slice(1), body, url.searchParams)
    }
    return NOT_FOUND
  }
  const paged = (reply, url) => {
    if (!Array.isArray(reply.body)) return reply
    const query = url.searchParams
    const [page, size] = [Number(query.get("page") ?? 1), Math.min(100, query.get("per_page") ?? 30)]
    const byCursor = url.pathname.endsWith("/issues")
    if (byCursor && page > 10 && !query.has("after"))
      return refuse(422, "Pagination with the page parameter is not supported")
    const from = query.has("after") ? reply.body.findIndex(({ id }) => id > query.get("after")) : (page - 1) * size
    const body = reply.body.slice(from, from + size)
    const next = new URL(url)
    next.searchParams.set("page", String(page + 1))
    if (byCursor) next.searchParams.set("after", body.at(-1)?.id)
    return { ...reply, body, headers: reply.body.length > from + size ? { link: `<${next}>; rel="next"` } : {} }
  }
  const answer = (request, line) => {
    const { authorization = "", "if-none-match": known } = request.headers
    if (!tokens.includes(authorization.split(" ")[1])) return refuse(401, "Bad credentials")
    const fault = faults.find(({ pattern, times }) => times > 0 && pattern.test(line))
    if (fault) {
      fault.times--
      if (fault.tookEffect) route(request)
      fault.andThen?.()
      return { ...refuse(fault.status, fault.message ?? "Trouble"), headers: fault.headers }
    }
    const reply = route(request)
    if (request.method !== "GET" || reply.status !== 200) return reply
    const page = paged(reply, request.url)
    if (!etags || page.status !== 200) return page
    const etag = `W/"${createHash("sha256")
      .update(authorization + JSON.stringify(page.body))
      .digest("hex")}"`
    return etag === known
      ? { status: 304, body: "", headers: { etag } }
      : { ...page, headers: { ...page.headers, etag } }
  }
  const url = await serveJson((request) => {
    const line = `${request.method} ${request.url.pathname.replace("/repos/acme/app", "")}`
    const reply = answer(request, line)
    requests.push({ line, status: reply.status })
    return reply
  })

  return {
    env: { GITHUB_API_URL: url, GITHUB_REPOSITORY: "acme/app", GITHUB_TOKEN: tokens[0] },
    file,
    find,
    label,
    unlabel,
    say,
    pulls,
    checks,
    statuses,
    logs,
    commentsOn: (number) => on(comments, number),
    labelsOf: (number) => find(number).labels.map(({ name }) => name),
    /** Moves GitHub's clock. */
    wait: (seconds) => (skewMs += seconds * 1000),
    edit: (number, by, { title, body }) => {
      const issue = find(number)
      if (issue.edits.length === 0) issue.edits.push({ editedAt: issue.created_at, diff: issue.body })
      issue.edits.unshift({ editedAt: now(), diff: body })
      note(issue, by, "renamed", { rename: { from: issue.title, to: title } })
      Object.assign(issue, { title, body })
    },
    review: (number, by, state, body, lines = [] as object[]) => {
      const review = stamped(by, { on: Number(number), state, body, submitted_at: now() })
      reviews.push(review)
      for (const line of lines)
        lineComments.push(stamped(by, { on: Number(number), pull_request_review_id: review.id, ...line }))
      return lineComments.at(-1)
    },
    merge: (number) => {
      const pull = find(number)
      Object.assign(pull, { state: "closed", merged_by: account("maintainer"), pull_request: { merged_at: now() } })
      find(/^Closes #(\d+)$/m.exec(pull.body)![1]).state = "closed"
    },
    /** Answers matching requests, such as `POST /pulls`, with an error. */
    fail: (pattern, fault) => faults.push({ pattern, times: 1, ...fault }),
    /** The requests since it was last asked that count against the rate limit. */
    spent: () =>
      requests
        .splice(0)
        .filter(({ status }) => status !== 304)
        .map(({ line }) => line),
  }
}
