import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { npmRegistry } from "./registry.ts"
import { writeFiles } from "./repo.ts"
import { manifest, outcomes, toolchainProject } from "./toolchain.ts"

export const TOKEN = "registry-login-for-tests"
const NOTE_SURROUNDINGS = `const fs = require("fs")
fs.writeFileSync("seen.txt", JSON.stringify(process.env) + fs.readFileSync(process.env.HOME + "/.npmrc"))`
const PACKAGES = {
  one: { "index.js": "module.exports = 1" },
  two: { "index.js": "module.exports = 2" },
  "find-cache-dir": { "index.js": "" },
  curious: { "index.js": "", "install.js": NOTE_SURROUNDINGS, scripts: { postinstall: "node install.js" } },
}

/** A project whose caller is logged in to a private registry. */
export const privateProject = async (files, options) => {
  const registry = await npmRegistry(PACKAGES, TOKEN)
  const project = toolchainProject(files, { ...options, env: { MY_LOGIN: TOKEN, npm_config_registry: registry.url } })
  const npmrc = `registry=${registry.url}\nalways-auth=true\n${registry.url.slice("http:".length)}:_authToken=\${MY_LOGIN}\n`
  writeFiles(project.repo.home, { ".npmrc": npmrc, ".yarnrc": `registry "${registry.url}"\n` })
  return { ...project, registry }
}

/** What holds for cached setup with any sandbox. */
export const setupContract = (sandbox, managers) => {
  const needing = (...names) => manifest({ dependencies: Object.fromEntries(names.map((name) => [name, "1.0.0"])) })

  it("installs once for the same inputs, and again for a change that adds a dependency", async () => {
    const { repo, shell, registry } = await privateProject({ "package.json": needing("one") }, { sandbox })
    const spoil =
      "echo 'module.exports = 9' > node_modules/one/index.js; mkdir -p node_modules/.cache/x && touch node_modules/.cache/x/y"
    expect((await shell(spoil)).code).toBe(0)
    const scripts = { postinstall: "echo 'module.exports = 9' > node_modules/one/index.js" }
    const sameInputs = repo.commit({ "package.json": manifest({ dependencies: { one: "1.0.0" }, scripts }) })
    expect((await shell(`node -p 'require("one")'; ls node_modules/.cache`, sameInputs)).output).toBe("1\n")
    expect(registry.downloads).toEqual(["one"])

    const added = repo.commit({ "package.json": needing("one", "two") })
    expect((await shell(`node -p 'require("two")'`, added)).output).toBe("2\n")
    expect((await shell("ls node_modules")).output).toBe("one\n")
  })

  it.each(managers)(
    "with %s, builds and links each checkout's own workspaces, and hides the login from scripts",
    async (manager) => {
      const lib = (value) => ({ "packages/lib/source.js": `module.exports = ${value}` })
      const { repo, test, shell } = await privateProject(
        {
          "package.json": manifest({
            private: true,
            workspaces: ["packages/*"],
            dependencies: { curious: "1.0.0" },
          }),
          ...(manager === "yarn" && { "yarn.lock": "" }),
          ...(manager === "pnpm" && {
            "pnpm-workspace.yaml": "packages: [packages/*]\nonlyBuiltDependencies: [curious]",
          }),
          "packages/lib/package.json": manifest({
            name: "lib",
            main: "built.js",
            scripts: { prepare: "cp source.js built.js" },
          }),
          ...lib(1),
          "packages/app/package.json": manifest({
            name: "app",
            dependencies: { lib: manager === "pnpm" ? "workspace:*" : "1.0.0", two: "1.0.0" },
            scripts: { test: "node --test" },
          }),
          "packages/app/a.test.js": `require("node:test")("lib is " + require("lib") + " of " + require("two"), () => {})`,
        },
        { sandbox, verify: { setup: [`${manager} install`] } },
      )
      expect(outcomes(await test())).toEqual(["pass lib is 1 of 2"])
      expect(outcomes(await test({ commit: repo.commit(lib(7)) }))).toEqual(["pass lib is 7 of 2"])
      const seen = (await shell("cat node_modules/curious/seen.txt")).output
      expect(seen).toContain("registry=http://127.0.0.1")
      expect(seen).not.toMatch(new RegExp(`${TOKEN}|_authToken`))
    },
  )

  it("caches a line of the user's own by the files that it names, and runs one that needs more in the checkout", async () => {
    const files = { "make.sh": "mkdir -p deps; echo $$-$(date +%s%N) > deps/id", "data.txt": "first" }
    const cached = toolchainProject(files, { sandbox, verify: { setup: ["sh make.sh"] } })
    const id = (await cached.shell("cat deps/id")).output
    expect((await cached.shell("cat deps/id", cached.repo.commit({ "data.txt": "second" }))).output).toBe(id)

    const needy = toolchainProject(
      { ...files, "make.sh": "cp data.txt copy.txt" },
      { sandbox, verify: { setup: ["sh make.sh"] } },
    )
    expect((await needy.shell("cat copy.txt")).output).toBe("first")
    expect((await needy.shell("cat copy.txt", needy.repo.commit({ "data.txt": "second" }))).output).toBe("second")
  })

  it("sets nothing up for a project with no dependencies", async () => {
    const { prepared } = toolchainProject({ "package.json": manifest({}) }, { sandbox })
    expect(await prepared((ready) => Effect.map(ready.shell("ls"), ({ output }) => output))).toBe("package.json\n")
  })
}
