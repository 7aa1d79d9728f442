import { existsSync } from "node:fs"
import { join } from "node:path"
import type { Env } from "../../services/project.ts"
import type { VerifyPlan } from "../../services/toolchain.ts"
import type { Host } from "./host.ts"

const QUIET_TOOLS = {
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
  npm_config_fund: "false",
  YARN_NODE_LINKER: "node-modules",
  YARN_ENABLE_TELEMETRY: "0",
}

/** pnpm would otherwise fetch another version of itself, or install, before each script. npm warns of these names. */
const PNPM_AS_IT_IS = {
  npm_config_manage_package_manager_versions: "false",
  pnpm_config_verify_deps_before_run: "false",
}

/** What every command of a plan sees. */
export const planEnv = (plan: VerifyPlan, host: Host): Env => ({
  ...QUIET_TOOLS,
  ...([...plan.setup, ...plan.commands].some((line) => line.includes("pnpm")) ? PNPM_AS_IT_IS : {}),
  ...plan.shell?.env,
  PATH: host.path,
  ...plan.settings.env,
})

/** The node_modules folders that a plan names by absolute path. The sandbox would hide them, and the runner with them. */
export const namedPackages = ({ build, format, checks, commands, settings }: VerifyPlan): ReadonlyArray<string> =>
  [...build, ...format, ...checks, ...commands, ...Object.values(settings.env)].flatMap(
    (text) => text.match(/(?<=^|[\s"'=:])\/[^\s"'=:]*?\/node_modules(?=$|[\s"':/])/g) ?? [],
  )

/** Where setup has each tool keep its downloads. */
export const homesIn = (
  kept: string,
): Record<"CARGO_HOME" | "GOMODCACHE" | "COREPACK_HOME" | "VIRTUAL_ENV", string> => ({
  CARGO_HOME: join(kept, "cargo"),
  GOMODCACHE: join(kept, "go"),
  COREPACK_HOME: join(kept, "corepack"),
  VIRTUAL_ENV: join(kept, "venv"),
})

/** Points the tools at what a finished setup left there. */
export const usingKept = (env: Env, kept: string): Env => {
  const homes = Object.fromEntries(Object.entries(homesIn(kept)).filter(([, folder]) => existsSync(folder)))
  const venv = homes["VIRTUAL_ENV"]
  return {
    ...env,
    ...homes,
    ...("CARGO_HOME" in homes ? { CARGO_NET_OFFLINE: "true" } : {}),
    ...(venv === undefined ? {} : { PATH: `${venv}/bin:${env["PATH"]}` }),
  }
}
