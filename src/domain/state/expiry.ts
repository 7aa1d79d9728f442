/** Two clocks that are each an hour off, in opposite directions, with some to spare. */
const CLOCK_ERROR_MS = 130 * 60_000

/** A holder renews this many times in the span of its lease. */
export const RENEWALS = 5

export interface Silence {
  /** The span of the lease, as its holder set it. */
  readonly leaseMs: number
  /** Since the last renewal: our wall clock less the holder's. Either may be wrong. */
  readonly stampAgeMs: number
  /** How long we ourselves have seen it go unrenewed, on a clock that is never set. */
  readonly watchedMs: number
  /** We saw this holder renew while its stamp said that it had gone. */
  readonly misled: boolean
}

/**
 * Whether a lease whose holder we cannot see has run out. Two wall clocks settle it alone only beyond any error that
 * they could have. Short of that they can only say that the lease is worth watching, through two missed renewals.
 */
export const expiryOf = ({ leaseMs, stampAgeMs, watchedMs, misled }: Silence): "expired" | "doubtful" | "live" => {
  if (watchedMs >= leaseMs) return "expired"
  if (misled) return "live"
  if (stampAgeMs > leaseMs + CLOCK_ERROR_MS) return "expired"
  if (Math.abs(stampAgeMs) <= leaseMs) return "live"
  return watchedMs >= leaseMs / 2 ? "expired" : "doubtful"
}
