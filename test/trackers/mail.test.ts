import { expect, test } from "vitest"
import { AgentMailLive } from "../../src/layers/agentmail/index.ts"
import { Notifier } from "../../src/services/notifier.ts"
import { fakeAgentMail, MAIL } from "../support/fake-agentmail.ts"
import { after, blockedRoute, routeOf, runnerOf } from "../support/trackers.ts"

const open = async (env = {}, config: object = { mail: MAIL }) => {
  const mail = await fakeAgentMail()
  const runner = runnerOf(AgentMailLive, { env: { ...mail.env, ...env }, config })
  return {
    ...runner,
    mail,
    ask: (route) => runner.use(Notifier, (it) => it.ask(route)),
    digest: () => runner.use(Notifier, (it) => it.digest),
    replies: (...routes) => runner.use(Notifier, (it) => it.replies(routes)),
  }
}

test("a question is mailed once, even if the first answer was lost, and its token is stored nowhere", async () => {
  const { mail, ask, state } = await open()
  const route = blockedRoute("7", "see /home/ada/notes")
  mail.loseNextAnswer = true
  expect(await ask(route)).toMatchObject({ _tag: "Unavailable", service: "agentmail" })
  await ask(route)
  const before = mail.requests
  await ask(route)
  expect(mail.requests).toBe(before)
  expect(mail.sent()).toMatchObject([
    { to: MAIL.to, key: expect.any(String), text: expect.stringContaining("see ~/notes") },
  ])
  const [token] = /[0-9a-f]{24}/.exec(mail.sent()[0].subject)!
  expect(JSON.stringify([...state.documents])).not.toContain(token)
})

test("a reply counts only from an allowed sender, with that question's token, once", async () => {
  const { mail, ask, replies } = await open()
  const [seven, eight] = [blockedRoute("7"), blockedRoute("8")]
  for (const route of [seven, eight]) await ask(route)
  const [question] = mail.sent()
  mail.reply(question, "/approve", { from: '"<ada@example.com>" <eve@example.org>' })
  mail.reply(question, "/approve", { labels: ["received", "unauthenticated"] })
  mail.reply(question, "/approve", { subject: "Re: Issue 7" })
  mail.reply(question, "I am away until Monday.")
  expect(await replies(seven, eight)).toEqual([])
  mail.reply(question, "/approve\n\nSent from my phone")
  const heard = await replies(seven, eight)
  expect(heard).toMatchObject([
    { issue: "7", decision: { kind: "approve", by: "ada (mail)", commit: seven.published.commit } },
  ])
  expect(await replies(after(seven, { type: "Decided", decision: { ...heard[0].decision, commit: "other" } }))).toEqual(
    [],
  )
  const askedAgain = after(seven, { ...seven.hold, at: new Date().toISOString() })
  expect(await replies(askedAgain)).toEqual([])
  await ask(askedAgain)
  mail.reply(mail.sent()[2], "/fix use a map")
  expect(await replies(askedAgain)).toMatchObject([{ decision: { kind: "fix", text: "use a map" } }])
})

test("the digest goes out once a day, when there is something to tell", async () => {
  const { mail, digest, record, state } = await open()
  await digest()
  expect(mail.requests).toBe(0)
  for (const route of [routeOf("1"), blockedRoute("2"), routeOf("3", "failed")]) record(route)
  await digest()
  await digest()
  // A runner that died before it stored its mark.
  state.documents.clear()
  await digest()
  expect(mail.sent()).toMatchObject([
    { text: expect.stringMatching(/Needs your decision\n- 2 .*Accepted\n- 1 .*Failed\n- 3 /s) },
  ])
})

test("without `mail` nothing is sent, and without a key the key is named", async () => {
  const off = await open({}, {})
  await off.ask(blockedRoute("1"))
  expect(off.mail.requests).toBe(0)
  expect((await (await open({ AGENTMAIL_API_KEY: "" })).ask(blockedRoute("1"))).problem).toBe(
    "AGENTMAIL_API_KEY is not set.",
  )
})
