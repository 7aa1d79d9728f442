import { rmSync } from "node:fs"
import { uptime } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as S from "effect/Schema"
import { jsonIn } from "../../domain/json.ts"
import { safeName } from "../../domain/names.ts"
import { expiryOf } from "../../domain/state/expiry.ts"
import type { Unavailable } from "../../services/errors.ts"
import { onDisk, readIfPresent, writeWhole } from "../files.ts"
import type { CloneLease } from "./clone-lease.ts"
import { randomId } from "./holder.ts"
import type { Draft } from "./plumbing.ts"
import type { Store } from "./store.ts"

export const LEASES = "refs/school/leases/"
/** This clone's copies of them, as of its last fetch. */
export const SEEN_LEASES = "refs/school/remote/leases/"

export const leaseRef = (issue: string): string => LEASES + safeName(issue)

/** A lease on the remote is a commit with no files, and this as its message. */
const Terms = S.Struct({ issue: S.String, token: S.String, renewed_at: S.String, lease_ms: S.Number })

export interface SeenLease {
  readonly id: string
  /** Null if it cannot be read. Such a lease runs out as any silent one does. */
  readonly terms: typeof Terms.Type | null
}

/** When this machine first saw one renewal of a lease. */
interface Sighting {
  readonly machine: string
  readonly id: string
  readonly token: string | undefined
  readonly uptime: number
  readonly misled: boolean
}

/** Every one is a new commit, so the push that carries it is a compare-and-swap on the remote itself. */
export const leaseDraft = ({ project }: Store, { issue, token }: CloneLease): Draft => {
  const terms: typeof Terms.Type = {
    issue,
    token,
    renewed_at: new Date().toISOString(),
    lease_ms: project.config.lease,
  }
  return { parent: null, files: new Map(), message: `Lease ${randomId()} [skip ci]\n\n${JSON.stringify(terms)}\n` }
}

export const leaseAt = ({ git }: Store, name: string): Effect.Effect<SeenLease | null, Unavailable> =>
  Effect.map(git.object(name), (commit) => {
    const terms = jsonIn(commit?.content.toString().trimEnd().split("\n").at(-1) ?? "")
    return commit && { id: commit.id, terms: S.is(Terms)(terms) ? terms : null }
  })

export const seenLease = (store: Store, issue: string): Effect.Effect<SeenLease | null, Unavailable> =>
  leaseAt(store, SEEN_LEASES + safeName(issue))

const sightingsFolder = ({ project }: Store): string => join(project.storeDir, "sightings")

export const forgetSightings = (store: Store): Effect.Effect<void, Unavailable> =>
  onDisk(() => rmSync(sightingsFolder(store), { recursive: true, force: true }))

/** The sighting of this renewal: the one noted earlier, or else a new one, which is noted for later cycles. */
const sight = (
  store: Store,
  issue: string,
  { id, terms }: SeenLease,
  stampAgeMs: number,
  leaseMs: number,
): Sighting => {
  const { machine } = store.holders
  const path = join(sightingsFolder(store), safeName(issue))
  const noted = jsonIn(String(readIfPresent(path) ?? "")) as Sighting | undefined
  const earlier = noted?.machine === machine && noted.token === terms?.token ? noted : undefined
  if (earlier?.id === id) return earlier
  // It renewed after our last look, so its stamp cannot truly be older than that, or in the future.
  const misled = earlier !== undefined && Math.abs(stampAgeMs) > (uptime() - earlier.uptime) * 1000 + leaseMs / 2
  const sighting = { machine, id, token: terms?.token, uptime: uptime(), misled }
  writeWhole(path, JSON.stringify(sighting))
  return sighting
}

export interface Standing {
  readonly expiry: ReturnType<typeof expiryOf>
  readonly leaseMs: number
  /** How far its holder's clock is ahead of ours, if that is known to be more than a lease can bear. */
  readonly skewMs: number | null
}

/** Whether a lease that was fetched just now may be taken. */
export const standingOf = (store: Store, issue: string, seen: SeenLease): Effect.Effect<Standing, Unavailable> =>
  onDisk((): Standing => {
    const { terms } = seen
    const leaseMs = terms?.lease_ms ?? store.project.config.lease
    const fate = terms === null ? "unknown" : store.holders.fate(terms.token)
    if (fate === "dead") return { expiry: "expired", leaseMs, skewMs: null }
    const stampAgeMs = terms === null ? -Infinity : Date.now() - Date.parse(terms.renewed_at)
    const sighting = sight(store, issue, seen, stampAgeMs, leaseMs)
    const watchedMs = (uptime() - sighting.uptime) * 1000
    const isSkewed = terms !== null && (sighting.misled || stampAgeMs < -leaseMs)
    return {
      expiry: expiryOf({ leaseMs, stampAgeMs, watchedMs, misled: sighting.misled || fate === "alive" }),
      leaseMs,
      skewMs: isSkewed ? watchedMs - stampAgeMs : null,
    }
  })
