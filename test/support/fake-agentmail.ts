import { serveJson } from "./http.ts"

export const MAIL = { inbox: "school@mail.example", to: ["Ada <ada@example.com>"] }

/** AgentMail's wire format for one inbox, two messages to a page. With `loseNextAnswer` a send works and reports failure. */
export const fakeAgentMail = async () => {
  const key = "opaque-mail-credential"
  const messages: any[] = []
  const add = (fields) => {
    const [id, timestamp] = [`<${messages.length}@mail.example>`, new Date().toISOString()]
    const times = { timestamp, created_at: timestamp, updated_at: timestamp }
    messages.unshift({ inbox_id: MAIL.inbox, thread_id: "t", message_id: id, to: [], size: 1, ...times, ...fields })
    return { message_id: id, thread_id: "t" }
  }
  const server = { loseNextAnswer: false, requests: 0 }
  const url = await serveJson(({ method, url, headers, body }) => {
    server.requests++
    if (headers.authorization !== `Bearer ${key}`)
      return { status: 401, body: { name: "Unauthorized", message: "Bad key" } }
    const [, , , inbox, , id] = url.pathname.split("/").map(decodeURIComponent)
    if (inbox !== MAIL.inbox) return { status: 404, body: { name: "NotFoundError", message: "No such inbox" } }
    if (method === "POST") {
      const sent = add({ ...body, from: MAIL.inbox, labels: ["sent", ...body.labels], key: headers["idempotency-key"] })
      const lost = server.loseNextAnswer
      server.loseNextAnswer = false
      return lost
        ? { status: 403, body: { name: "MessageRejectedError", message: "Lost" } }
        : { status: 200, body: sent }
    }
    if (id !== undefined) return { status: 200, body: messages.find(({ message_id }) => message_id === id) }
    const wanted = url.searchParams
      .getAll("labels")
      .flatMap((value) => (value.startsWith("[") ? JSON.parse(value) : value))
    const found = messages.filter(({ labels }) => wanted.every((label) => labels.includes(label)))
    const start = Number(url.searchParams.get("page_token") ?? 0)
    const page = found.slice(start, start + 2).map(({ text: _text, extracted_text: _new, ...item }) => item)
    const more = found.length > start + 2 ? { next_page_token: String(start + 2) } : {}
    return { status: 200, body: { count: page.length, messages: page, ...more } }
  })
  return Object.assign(server, {
    env: { AGENTMAIL_API_KEY: key, AGENTMAIL_BASE_URL: url },
    sent: () => messages.filter(({ labels }) => labels.includes("sent")).reverse(),
    reply: (to, text, fields = {}) =>
      add({
        from: "Ada L <ADA@example.com>",
        subject: `Re: ${to.subject}`,
        labels: ["received"],
        extracted_text: text,
        text: `${text}\n> ${to.text}`,
        ...fields,
      }),
  })
}
