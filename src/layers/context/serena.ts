import type { Readable, Writable } from "node:stream"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import type * as Scope from "effect/Scope"
import manifest from "school-core/package.json" with { type: "json" }
import { describeCause, Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { Workspaces } from "../../services/workspaces.ts"
import { toolEnv } from "./tools.ts"

const MAX_MATCHES = 4
const START_LIMIT_MS = 300_000

const Definition = S.Struct({
  name_path: S.String,
  kind: S.String,
  relative_path: S.String,
  /** Lines count from 0. */
  body_location: S.Struct({ start_line: S.NonNegativeInt, end_line: S.NonNegativeInt }),
})
export type Definition = typeof Definition.Type

const ToolResult = S.Struct({ content: S.NonEmptyArray(S.Struct({ text: S.String })), isError: S.optional(S.Boolean) })

export type FindSymbol = (name: string) => Effect.Effect<ReadonlyArray<Definition>, Unavailable>

const failure = (cause: unknown): Unavailable =>
  new Unavailable({
    service: "serena",
    problem: `Serena failed: ${describeCause(cause)}.`,
    fix: "Its log is under ~/.serena/logs.",
  })

/** Serena's MCP server, on a checkout of our own: it writes a `.serena` folder into its project. */
export const openSerena = (
  program: string,
  commit: string,
): Effect.Effect<FindSymbol, Unavailable, Process | Project | Workspaces | Scope.Scope> =>
  Effect.gen(function* () {
    const { path } = yield* (yield* Workspaces).acquire({ commit, purpose: "clean" })
    const child = yield* (yield* Process).open({
      argv: [program, "start-mcp-server", "--project", path, "--context", "agent", "--enable-web-dashboard", "false"],
      cwd: path,
      env: toolEnv((yield* Project).env),
    })
    child.stderr.resume()
    const ended = new Promise((resolve) => child.stdout.once("close", resolve))
    const client = yield* Effect.tryPromise({
      catch: failure,
      try: async (signal) => {
        const [{ Client }, { StdioServerTransport }] = await Promise.all([
          import("@modelcontextprotocol/sdk/client/index.js"),
          import("@modelcontextprotocol/sdk/server/stdio.js"),
        ])
        // The SDK's client transport would start the process itself. This one speaks over any two streams.
        const transport = new StdioServerTransport(child.stdout as Readable, child.stdin as Writable)
        const connecting = new Client({ name: manifest.name, version: manifest.version })
        const connected = connecting.connect(transport, { signal, timeout: START_LIMIT_MS })
        void ended.then(() => transport.close())
        await connected
        return connecting
      },
    })
    return (name) =>
      Effect.tryPromise({
        catch: failure,
        try: async (signal) => {
          const call = { name: "find_symbol", arguments: { name_path_pattern: name, max_matches: MAX_MATCHES } }
          const { content, isError } = S.decodeUnknownSync(ToolResult)(
            await client.callTool(call, undefined, { signal }),
          )
          const [{ text }] = content
          if (isError === true || text.startsWith("Error")) throw new Error(text)
          // A name with too many matches is answered in prose, and would not have helped.
          return Option.getOrElse(S.decodeOption(S.parseJson(S.Array(Definition)))(text), () => [])
        },
      })
  })
