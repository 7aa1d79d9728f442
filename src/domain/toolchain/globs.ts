import picomatch from "picomatch"

/** Whether a path matches one of these globs, and none of those that start with `!`. A leading `/` is the root. */
export const matcherOf = (globs: ReadonlyArray<string>): ((path: string) => boolean) => {
  const listed = (negated: boolean): Array<string> =>
    globs
      .filter((glob) => glob.startsWith("!") === negated)
      .map((glob) => glob.replace(/^!?(?:\.?\/)*/, ""))
      .filter((glob) => glob !== "")
  return listed(false).length === 0 ? () => false : picomatch(listed(false), { dot: true, ignore: listed(true) })
}
