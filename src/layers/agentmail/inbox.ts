import { createHmac } from "node:crypto"
import type { AgentMail, AgentMailClient } from "agentmail"
import * as Effect from "effect/Effect"
import type { Config } from "../../domain/config/schema.ts"
import { bounded, oneLine } from "../../domain/text.ts"
import type { Letter } from "../../domain/tracker/mail.ts"
import { describeCause, Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"

export type MailConfig = NonNullable<Config["mail"]>

export interface Inbox {
  /** The same for the same words, and not to be guessed without the API key. So it need not be stored. */
  readonly sign: (...words: ReadonlyArray<string>) => string
  /** Sends nothing if a letter with this key has gone out before. */
  readonly sendOnce: (key: string, letter: Letter) => Effect.Effect<void, Unavailable>
  /** Oldest first, without their text. AgentMail leaves out spam and mail that fails authentication. */
  readonly since: (time: string) => Effect.Effect<ReadonlyArray<AgentMail.MessageItem>, Unavailable>
  /** What the sender wrote, without what they quoted. */
  readonly textOf: (messageId: string) => Effect.Effect<string, Unavailable>
}

const CONFLICT = 409

export const openInbox = ({ inbox, to }: MailConfig): Effect.Effect<Inbox, Unavailable, Project> =>
  Effect.gen(function* () {
    const { env, redact } = yield* Project
    const apiKey = env["AGENTMAIL_API_KEY"]?.trim()
    if (!apiKey) {
      const fix = "Set it, or remove `mail` from .school/config.yaml."
      return yield* new Unavailable({ service: "agentmail", problem: "AGENTMAIL_API_KEY is not set.", fix })
    }
    const baseUrl = env["AGENTMAIL_BASE_URL"]
    const call = <A>(
      use: (messages: AgentMailClient["inboxes"]["messages"]) => Promise<A>,
    ): Effect.Effect<A, Unavailable> =>
      Effect.tryPromise({
        try: async () => {
          const sdk = await import("agentmail")
          return use(
            new sdk.AgentMailClient({ apiKey, timeoutInSeconds: 30, ...(baseUrl ? { baseUrl } : {}) }).inboxes.messages,
          )
        },
        catch: (cause) =>
          new Unavailable({
            service: "agentmail",
            problem: `AgentMail failed: ${bounded(oneLine(redact(describeCause(cause))), 300)}.`,
            fix: "Check AGENTMAIL_API_KEY and `mail` in .school/config.yaml; the next cycle tries again.",
          }),
      })
    return {
      sign: (...words) => createHmac("sha256", apiKey).update(JSON.stringify(words)).digest("hex").slice(0, 24),
      sendOnce: (key, letter) =>
        call(async (messages) => {
          // The label finds a letter sent just before a crash, however long ago. The key settles a race.
          const label = `school-${key}`
          const earlier = await messages.list(inbox, { labels: [label] })
          if (earlier.messages.some(({ labels }) => labels.includes(label))) return
          await messages
            .send(inbox, { ...letter, to: [...to], labels: [label] }, { idempotencyKey: label })
            .catch((cause: unknown) => {
              if ((cause as { statusCode?: number }).statusCode !== CONFLICT) throw cause
            })
        }),
      since: (time) =>
        call(async (messages) => {
          const query = { after: new Date(time), limit: 100 }
          let page = await messages.list(inbox, query)
          const found = [...page.messages]
          while (page.nextPageToken) {
            page = await messages.list(inbox, { ...query, pageToken: page.nextPageToken })
            found.push(...page.messages)
          }
          return found.reverse()
        }),
      textOf: (messageId) =>
        call(async (messages) => {
          const { extractedText, text = "" } = await messages.get(inbox, messageId)
          return extractedText ?? text
        }),
    }
  })
