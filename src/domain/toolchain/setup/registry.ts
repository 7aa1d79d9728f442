import { parse, stringify } from "smol-toml"
import { isNetworkVariable } from "../../network.ts"
import { parsedTable } from "../tree.ts"

type Variables = Readonly<Record<string, string | undefined>>

const ROUTE =
  /^(?:(?:npm_config|yarn|yarn_npm|corepack_npm)_(?:@\S+:)?(?:registry(?:_server)?|(?:https?_|no)?proxy|cafile|strict_ssl)|pip_(?:(?:extra_)?index_url|trusted_host|cert|no_index|find_links)|go(?:proxy|private|noproxy|nosumdb|sumdb|insecure)|cargo_(?:registries_\w+_index|http_\w+|net_git_fetch_with_cli))$/i
const CREDENTIAL =
  /^(?:npm_config_\S*(?:auth|token|password|username)\w*|yarn_npm_auth_\w+|cargo_registr\w+_token|corepack_npm_token)$/i
const ROUTE_SETTING =
  /^\s*(?:(?:@[\w.-]+:)?registry|(?:https?-|no)?proxy|cafile|strict-ssl|(?:extra-)?index-url|trusted-host|cert)\s*=|^\[\w+\]/

const isRoute = (name: string): boolean => isNetworkVariable(name) || ROUTE.test(name)

const withoutLogin = (text: string): string => text.replace(/(?<=:\/\/)[^\s/]*@/g, "")

const picked = (env: Variables, wanted: (name: string) => boolean): Array<[string, string]> =>
  Object.entries(env).flatMap(([name, value]) => (value !== undefined && wanted(name) ? [[name, value] as const] : []))

/** Where the registries are and how to reach them: mirrors, proxies and certificates, with no login. */
export const routeVariables = (env: Variables): Record<string, string> =>
  Object.fromEntries(picked(env, isRoute).map(([name, value]) => [name, withoutLogin(value)]))

/** The same with its logins, and the variables that these settings files refer to. */
export const fetchVariables = (env: Variables, settings: string): Record<string, string> => {
  const referred = new Set([...settings.matchAll(/\$\{(\w+)/g)].map(([, name]) => name))
  return Object.fromEntries(picked(env, (name) => isRoute(name) || CREDENTIAL.test(name) || referred.has(name)))
}

/** The lines of an .npmrc or a pip.conf that hold no login. */
export const routeSettings = (text: string): string =>
  withoutLogin(
    text
      .split("\n")
      .filter((line) => ROUTE_SETTING.test(line))
      .join("\n"),
  )

/** The mirrors, registries and proxy of a cargo config, without its logins. */
export const cargoRoutes = (text: string): string => {
  const tables = Object.entries(parsedTable(() => parse(text)))
  const routes = stringify(Object.fromEntries(tables.filter(([name]) => /^(?:source|registries|http|net)$/.test(name))))
  return withoutLogin(routes.replace(/^token = .*$/gm, ""))
}

const OUTAGE =
  /\b(?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|E(?:SOCKET)?TIMEDOUT|ENETUNREACH|EHOSTUNREACH|ERR_SOCKET_TIMEOUT|E(?:401|429|5\d\d)|ERR_PNPM_(?:META_FETCH_FAIL|FETCH_(?:401|429|5\d\d))|UNABLE_TO_\w+_(?:CERT\w*|SIGNATURE)|SELF_SIGNED_CERT\w*|NewConnectionError|ProxyError|ReadTimeoutError|CERTIFICATE_VERIFY_FAILED)\b|trouble with your network connection|spurious network error|Could(?: not|n't) resolve host|failed to (?:connect|resolve address)|dial tcp|TLS handshake timeout|\b(?:429 Too Many|50[234] (?:Bad Gateway|Service Unavailable|Gateway Time))/i

/** The line that shows that a setup failed for want of a registry, and not for what its manifests say. */
export const outageIn = (output: string): string | undefined => output.split("\n").find((line) => OUTAGE.test(line))
