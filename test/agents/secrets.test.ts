import { expect, it } from "vitest"
import { credentialsIn } from "../../src/domain/agents/login.ts"
import { addRemote, writeFiles } from "../support/repo.ts"
import { sampleProject, SOLVES } from "../support/sample.ts"

const TOKEN = "Zq81mLx0Vb72nRw4Tc9d"

it.each([
  [`{"tokens":{"access_token":"${TOKEN}","account_id":"${TOKEN}x"},"last_refresh":"2030-01-01T00:00:00Z"}`, [TOKEN]],
  [`experimental_bearer_token = "${TOKEN}"\nenv_key = "MY_PROVIDER2_API_KEY"`, [TOKEN]],
  [`MY_API_KEY=${TOKEN}\nMODEL=some-model-20300101`, [TOKEN]],
  ['{"apiKey":"no-key-is-needed-here","token":"https://example.test/v1/token"}', []],
])("finds the credentials in %j", (text, found) => expect(credentialsIn(text)).toEqual(found))

it.each([
  ["its CLI's login", { ".codex/auth.json": JSON.stringify({ tokens: { refresh_token: TOKEN } }) }, {}],
  ["a variable that it is given", {}, { MY_LOGIN: TOKEN }],
])("work that holds a value from %s is neither accepted nor pushed", async (_, home, env) => {
  const agent = { name: "mine", command: ["sh", "-c", `${SOLVES}; echo "// ${TOKEN}" >> src/f1.js`], env: ["MY_LOGIN"] }
  const project = sampleProject({ config: { agents: [agent], remote: "origin", repairs: 0 } })
  const remote = addRemote(project)
  writeFiles(project.home, home)
  const { stdout, json } = await project.school(["run", "--json"], env)
  expect(json().results).toMatchObject([
    { state: "retry", gate: { findings: [{ kind: "secret", file: "src/f1.js" }] } },
  ])
  expect(stdout + remote.git("log", "--all", "-p")).not.toContain(TOKEN)
})
