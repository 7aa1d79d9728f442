import { errorCode, readIfPresent } from "../files.ts"

const startOf = (pid: number): string =>
  readIfPresent(`/proc/${pid}/stat`)?.toString().split(") ").at(-1)?.split(" ")[19] ?? ""

export const selfTag = (): string => `${process.pid}.${startOf(process.pid)}`

export const isAlive = (tag: string): boolean => {
  const [pid, start] = tag.split(".")
  try {
    process.kill(Number(pid), 0)
    return startOf(Number(pid)) === start
  } catch (cause) {
    return errorCode(cause) === "EPERM"
  }
}
