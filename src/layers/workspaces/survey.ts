import { chmodSync, lstatSync, readdirSync, type Stats } from "node:fs"
import { removeTree } from "../remove-tree.ts"

/**
 * A path's bytes, one for each character, since a file's name need not be UTF-8. Paths inside a checkout are held
 * like this throughout, relative to its root.
 */
export type Raw = string

export const raw = (text: string): Raw => Buffer.from(text).toString("latin1")
export const bytesOf = (path: Raw): Buffer => Buffer.from(path, "latin1")
export const textOfPath = (path: Raw): string => bytesOf(path).toString()
export const under = (folder: Raw, name: Raw): Raw => (folder === "" ? name : `${folder}/${name}`)

/** Names a checkout's files to the file system. */
export type Locate = (path: Raw) => string | Buffer

export const locator = (root: string): Locate => {
  const prefix = raw(root)
  return (path) => {
    const whole = path === "" ? prefix : `${prefix}/${path}`
    return /[\x80-\xff]/.test(whole) ? bytesOf(whole) : whole
  }
}

/**
 * A checkout as git left it. Any write, rename or `chmod` moves a file's change time, which a program cannot set
 * back. git compares that time only in whole seconds, so it can miss a change to a file that it has just written.
 */
export interface Survey {
  readonly mark: Mark
  readonly mode: number
  /** Its files' names, parted by `/`. Thousands of small arrays would cost more to parse and collect than to check. */
  readonly files: Raw
  /** Their marks, as pairs of doubles in base64. */
  readonly marks: string
  /** The latest change time among them and the folder. */
  readonly latest: number
  readonly folders: ReadonlyArray<readonly [name: Raw, survey: Survey]>
}

type Mark = readonly [inode: number, changed: number]

const matches = (stats: Stats, inode: number | undefined, changed: number | undefined): boolean =>
  stats.ino === inode && stats.ctimeMs === changed

const namesOf = ({ files }: Survey): ReadonlyArray<Raw> => (files === "" ? [] : files.split("/"))

const marksOf = ({ marks }: Survey): Float64Array =>
  new Float64Array(new Uint8Array(Buffer.from(marks, "base64")).buffer)

/** The checkout's own `.git` is no part of it. */
export const namesIn = (at: Locate, folder: Raw): ReadonlyArray<Raw> =>
  readdirSync(at(folder), "latin1").filter((name) => folder !== "" || name !== ".git")

/** git replaces a file that it updates, so a folder that has not changed since `earlier` is not read again. */
export const survey = (at: Locate, earlier: Survey | undefined, path: Raw = ""): Survey => {
  const stats = lstatSync(at(path))
  if (earlier !== undefined && matches(stats, ...earlier.mark)) {
    return { ...earlier, folders: earlier.folders.map(([name, inner]) => [name, survey(at, inner, under(path, name))]) }
  }
  const known = new Map(earlier?.folders)
  const files: Array<Raw> = []
  const marks: Array<number> = []
  let latest = stats.ctimeMs
  const folders: Array<Survey["folders"][number]> = []
  for (const name of namesIn(at, path)) {
    const entry = lstatSync(at(under(path, name)))
    if (entry.isDirectory()) folders.push([name, survey(at, known.get(name), under(path, name))])
    else {
      files.push(name)
      marks.push(entry.ino, entry.ctimeMs)
      latest = Math.max(latest, entry.ctimeMs)
    }
  }
  return {
    mark: [stats.ino, stats.ctimeMs],
    mode: stats.mode,
    files: files.join("/"),
    marks: Buffer.from(Float64Array.from(marks).buffer).toString("base64"),
    latest,
    folders,
  }
}

const filesOf = (surveyed: Survey, path: Raw): ReadonlyArray<Raw> => [
  ...namesOf(surveyed).map((name) => under(path, name)),
  ...surveyed.folders.flatMap(([name, inner]) => filesOf(inner, under(path, name))),
]

export const lastChange = ({ latest, folders }: Survey): number =>
  folders.reduce((last, [, inner]) => Math.max(last, lastChange(inner)), latest)

export const fileCount = (surveyed: Survey): number =>
  surveyed.folders.reduce((sum, [, inner]) => sum + fileCount(inner), namesOf(surveyed).length)

export interface Drift {
  /** Surveyed files that are still files or links, and may differ. */
  readonly changed: Array<Raw>
  /** Surveyed files and folders that are missing, or are now of another kind. */
  readonly gone: Array<Raw>
  /** Whatever else is there. A new folder is listed without its content. */
  readonly added: Array<Raw>
}

const IF_PRESENT = { throwIfNoEntry: false } as const

/**
 * How the checkout differs from its survey. Folders get their modes back on the way, or we could not read them. With
 * `gitKnowsBefore`, the files of a folder that is all older than that, and still has the same names, are left to git.
 */
export const driftFrom = (at: Locate, surveyed: Survey, gitKnowsBefore: number | null = null): Drift => {
  const drift: Drift = { changed: [], gone: [], added: [] }
  const visit = (path: Raw, folder: Survey, stats: Stats): void => {
    if (stats.mode !== folder.mode) chmodSync(at(path), folder.mode)
    const sameNames = matches(stats, ...folder.mark)
    const others = new Set(sameNames ? [] : namesIn(at, path))
    // Where letter case is ignored, the old name of a renamed file still leads to it.
    const look = (name: Raw): Stats | undefined =>
      sameNames || others.has(name) ? lstatSync(at(under(path, name)), IF_PRESENT) : undefined
    const leftToGit = sameNames && gitKnowsBefore !== null && folder.latest < gitKnowsBefore
    const [names, marks] = leftToGit ? [[], []] : [namesOf(folder), marksOf(folder)]
    names.forEach((name, place) => {
      const now = look(name)
      if (now === undefined || !(now.isFile() || now.isSymbolicLink())) drift.gone.push(under(path, name))
      else {
        others.delete(name)
        if (!matches(now, marks[2 * place], marks[2 * place + 1])) drift.changed.push(under(path, name))
      }
    })
    for (const [name, inner] of folder.folders) {
      const now = look(name)
      if (now?.isDirectory() === true) {
        others.delete(name)
        visit(under(path, name), inner, now)
      } else for (const file of [...filesOf(inner, under(path, name)), under(path, name)]) drift.gone.push(file)
    }
    for (const name of others) drift.added.push(under(path, name))
  }
  const root = lstatSync(at(""))
  if (!root.isDirectory()) throw new Error("the workspace is no longer a folder")
  visit("", surveyed, root)
  return drift
}

/**
 * The paths that lead to a file that is not as surveyed. Where letter case is ignored, two of git's paths can share one
 * file, and git takes one of them for edited from the start.
 */
export const changedAmong = (at: Locate, surveyed: Survey, paths: ReadonlyArray<Raw>): ReadonlyArray<Raw> => {
  const now = paths.flatMap((path) => {
    const stats = lstatSync(at(path), IF_PRESENT)
    return stats === undefined ? [] : [{ path, stats }]
  })
  const then = new Map<number | undefined, number | undefined>(now.map(({ stats }) => [stats.ino, undefined]))
  const visit = (folder: Survey): void => {
    const marks = marksOf(folder)
    for (let place = 0; place < marks.length; place += 2)
      if (then.has(marks[place])) then.set(marks[place], marks[place + 1])
    for (const [, inner] of folder.folders) visit(inner)
  }
  if (paths.length > 0) visit(surveyed)
  return now.filter(({ stats }) => then.get(stats.ino) !== stats.ctimeMs).map(({ path }) => path)
}

/** Removes all that is not as surveyed. True if git has files to put back, or to check. */
export const scrub = (at: Locate, surveyed: Survey, gitKnowsBefore: number | null): boolean => {
  const { changed, gone, added } = driftFrom(at, surveyed, gitKnowsBefore)
  for (const path of [...changed, ...added]) removeTree(at(path))
  return gitKnowsBefore !== null || changed.length + gone.length > 0
}
