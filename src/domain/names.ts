const LONGEST_NAME = 34

/** FNV-1a. Stored names depend on it, so it must never change. */
const fingerprint = (text: string): string =>
  new TextEncoder()
    .encode(text)
    .reduce((hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n), 0xcbf29ce484222325n)
    .toString(36)
    .slice(-10)

const fitsInRef = (name: string): boolean => !/\.\.|\.$|\.lock$/.test(name)

/** An issue's id as a short ASCII name for files and refs. An id that is one already stays as it is. */
export const safeName = (id: string): string => {
  if (/^\w[\w.-]*$/.test(id) && id.length <= LONGEST_NAME && fitsInRef(id)) return id
  const words = id
    .replace(/\W+/g, "-")
    .slice(0, LONGEST_NAME - 11)
    .replace(/^-|-$/g, "")
  return words === "" ? fingerprint(id) : `${words}-${fingerprint(id)}`
}

/** `+` is in no safe name, so a later route never takes another issue's bead. */
export const beadOf = (id: string, generation: number): string =>
  safeName(id) + (generation > 1 ? `+${generation}` : "")

export const branchOf = (id: string, kind: "final" | "draft"): string => {
  const readable = /^[\p{L}\p{M}\p{N}._-]+$/u.test(id) && new TextEncoder().encode(id).length <= 200 && fitsInRef(id)
  return `school/${kind === "draft" ? "draft/" : ""}issue-${readable ? id : safeName(id)}`
}

/** `loop-YYYYMMDD-HHMMSS-<suffix>`. The suffix keeps apart runners that start in the same second. */
export const cycleIdOf = (isoTime: string, suffix: string): string =>
  `loop-${isoTime.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${suffix}`

/** At most 64 characters, as FirstMate demands. */
export const crewIdOf = (cycle: string, issue: string): string => `fm-${cycle}-${safeName(issue)}`
