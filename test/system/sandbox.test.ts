import { once } from "node:events"
import { existsSync, readdirSync, symlinkSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, onTestFinished, test } from "vitest"
import { withLayers } from "../support/checkouts.ts"
import { makeRepo, scratch, writeFiles } from "../support/repo.ts"
import { confined, sandboxContract } from "../support/sandbox-contract.ts"

const OFF = { sandbox: "off" }
const withPath = (repo, PATH) => ({ ...repo, env: { ...repo.env, PATH } })

sandboxContract({})

const listen = async (where) => {
  const server = createServer((socket) => socket.end())
  await once(server.listen(where), "listening")
  onTestFinished(() => void server.close())
  return server
}
const connect = (where) => ["node", "-e", `require("net").connect(${JSON.stringify(where)})`]

test("our loopback server is reached only with the network, and our socket never", async () => {
  const repo = makeRepo()
  const tcp = { host: "127.0.0.1", port: (await listen({ host: "127.0.0.1", port: 0 })).address().port }
  const unix = { path: join(scratch(), "socket") }
  await listen(unix)
  const reaches = async (where, config, network) =>
    (await confined(repo, config, connect(where), { confinement: { network } })).code === 0
  expect([await reaches(tcp, OFF, false), await reaches(tcp, {}, true), await reaches(tcp, {}, false)]).toEqual([
    true,
    true,
    false,
  ])
  expect([await reaches(unix, OFF, true), await reaches(unix, {}, true)]).toEqual([true, false])
})

test("a server started inside is reached inside, by name", async () => {
  const script = `require("http").createServer((_, out) => out.end("hi")).listen(8080, "localhost",
    async () => (console.log(await (await fetch("http://localhost:8080")).text()), process.exit()))`
  expect((await confined(makeRepo(), {}, ["node", "-e", script])).stdout).toBe("hi\n")
})

test("private files are hidden while toolchains beside them run", async () => {
  const repo = makeRepo({ ".env": "private\n", "bin/tool": "#!/bin/sh\n" })
  const [elsewhere, prefix] = [scratch(), scratch()]
  const reads = (path) => `#!/bin/sh\ncat ${path}\n`
  const secrets = [
    ...[
      ".ssh/id",
      ".cargo/credentials.toml",
      ".local/share/keyrings/login",
      ".local/share/uv/credentials/x",
      ".fly/config.yml",
    ].map((name) => join(repo.home, name)),
    ...[".env", ".git/secret", ".git/school/runs/log"].map((name) => join(repo.dir, name)),
    join(elsewhere, "file"),
  ]
  writeFiles("/", Object.fromEntries(secrets.map((path) => [path, "private\n"])))
  writeFiles(repo.home, {
    ".cargo/bin/t1": reads("~/.rustup/t"),
    ".rustup/t": "rust\n",
    ".pyenv/shims/t2": reads("~/.pyenv/versions/t"),
    ".pyenv/versions/t": "python\n",
    ".nvm/versions/node/v1/bin/t3": reads("~/.nvm/versions/node/v1/lib/t"),
    ".nvm/versions/node/v1/lib/t": "node\n",
    ".local/bin/other": "",
    ".fly/bin/other": "",
  })
  writeFiles(prefix, { "bin/t4": reads(join(prefix, "lib/t")), "lib/t": "linked\n" })
  symlinkSync(join(prefix, "bin/t4"), join(repo.home, ".local/bin/t4"))
  const folders = [".cargo/bin", ".pyenv/shims", ".nvm/versions/node/v1/bin", ".local/bin", ".fly/bin", "."].map(
    (name) => join(repo.home, name),
  )
  const user = withPath(repo, [...folders, repo.dir, join(repo.dir, "bin"), repo.env.PATH].join(":"))
  const readAll = `cat ${secrets.join(" ")}`
  expect((await confined(user, OFF, readAll)).stdout).toBe("private\n".repeat(secrets.length))
  const inside = await confined(user, {}, `${readAll}; t1; t2; t3; t4`, { confinement: { network: true } })
  expect(inside.stdout).toBe("rust\npython\nnode\nlinked\n")
})

test("only what is named can be written, with `sandbox_paths` added", async () => {
  const repo = makeRepo()
  const [cwd, readable, other] = [scratch(), scratch(), scratch()]
  writeFiles(repo.home, { "data/in": "configured\n", "out/.keep": "" })
  const targets = [cwd, join(repo.home, "out"), readable, other, repo.dir, repo.home, join(repo.home, "data")]
  const script = `cat ${repo.home}/data/in; touch ${targets.map((folder) => join(folder, "new")).join(" ")}`
  const written = () => targets.filter((folder) => existsSync(join(folder, "new")))
  const config = { sandbox_paths: { read: ["~/data", "/no/such"], write: ["~/out"] } }
  expect((await confined(repo, config, script, { cwd, confinement: { read: [readable] } })).stdout).toBe("configured\n")
  expect(written()).toEqual(targets.slice(0, 2))
  await confined(repo, OFF, script)
  expect(written()).toEqual(targets)
})

test("mounts nest, and none is made through a link in the checkout", async () => {
  const repo = makeRepo()
  const [cwd, cache, own] = [scratch(), scratch(), scratch()]
  writeFiles(cache, { dep: "dep\n", "tmp/.keep": "" })
  const mounts = [
    { from: cache, to: join(cwd, "deps"), writable: false },
    { from: own, to: join(cwd, "deps/tmp"), writable: true },
  ]
  const run = () => confined(repo, {}, "cat deps/dep; touch deps/bad deps/tmp/good", { cwd, confinement: { mounts } })
  expect((await run()).stdout).toBe("dep\n")
  expect([readdirSync(cache), readdirSync(own)]).toEqual([["dep", "tmp"], ["good"]])
  writeFiles(cwd, { deps: null })
  symlinkSync(scratch(), join(cwd, "deps"))
  expect((await run()).message).toMatch(/deps is a symbolic link/)
})

test("git works in a workspace, and cannot reach the user's config or write their objects", async () => {
  const repo = makeRepo()
  const script = `echo x > new; git add .; git commit -qm Fix; git log --format=%s
    cat ${repo.dir}/.git/config ../index; touch ${repo.dir}/.git/objects/new`
  await withLayers(repo, function* ({ workspaces, sandbox }) {
    const { path, readPaths } = yield* workspaces.acquire({ commit: "HEAD", purpose: "agent" })
    const confinement = { network: false, read: readPaths, write: [path] }
    const { stdout, stderr, code } = yield* sandbox.run({ argv: ["sh", "-c", script], cwd: path, env: {} }, confinement)
    expect([String(stdout), code], String(stderr)).toEqual(["Fix\nStart the project\n", 1])
  })
})

test("an unprivileged command is never root, and still writes its folder", async () => {
  const result = await confined(makeRepo(), {}, "touch new && id -u", { confinement: { unprivileged: true } })
  expect(Number(result.stdout)).toBeGreaterThan(0)
})

test("a sandbox that is missing or cannot start is unavailable, with the command that mends it", async () => {
  const repo = makeRepo()
  const check = (user) =>
    withLayers(user, function* ({ sandbox }) {
      return yield* Effect.merge(sandbox.check)
    })
  expect(await check(repo)).toBe("bubblewrap")
  const bin = scratch()
  symlinkSync(join(repo.git("--exec-path"), "git"), join(bin, "git"))
  expect((await check(withPath(repo, bin))).message).toMatch(/apt-get install bubblewrap/)
  writeFiles(bin, { bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" })
  expect((await check(withPath(repo, bin))).message).toMatch(/apparmor_restrict_unprivileged_userns=0/)
  const mounts = [{ from: join(bin, "none"), to: "/tmp/none", writable: false }]
  expect(await confined(repo, {}, "true", { confinement: { mounts } })).toMatchObject({
    _tag: "Unavailable",
    service: "sandbox",
  })
})
