import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { createServer } from "node:http"
import { scratch, writeFiles } from "./repo.ts"

/** An npm registry on loopback. `packages` maps a name to its files; it serves only the bearer of `token`. */
export const npmRegistry = async (packages, token) => {
  const tarballs = new Map()
  for (const [name, { scripts, ...files }] of Object.entries<any>(packages)) {
    const folder = scratch()
    writeFiles(`${folder}/package`, { ...files, "package.json": JSON.stringify({ name, version: "1.0.0", scripts }) })
    tarballs.set(name, execFileSync("tar", ["czf", "-", "package"], { cwd: folder }))
  }
  const downloads: Array<string> = []
  const server = createServer((request, response) => {
    const [, name, file] = request.url.split("/")
    const tarball = tarballs.get(name)
    if (request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end("{}")
    if (tarball === undefined) return response.writeHead(404).end("{}")
    if (file !== undefined) return downloads.push(name) && response.end(tarball)
    const dist = {
      tarball: `${url}${name}/-/${name}-1.0.0.tgz`,
      shasum: createHash("sha1").update(tarball).digest("hex"),
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    }
    const version = { name, version: "1.0.0", dist, scripts: packages[name].scripts }
    response.setHeader("content-type", "application/json")
    return response.end(JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }))
  })
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}/`
  server.unref()
  return { url, downloads }
}
