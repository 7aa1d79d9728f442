import type { VerifyConfig } from "../config/schema.ts"
import { failingFast, quoted } from "./shell.ts"

const READY_SECONDS = 120
const LOG_LINES = 40

/**
 * A script that starts each service, waits until it is ready, and then becomes the command. The sandbox ends the
 * services with it. What they print goes to files, so it is never taken for test results.
 */
export const withServices = (services: VerifyConfig["services"], line: string): string => {
  const startOne = ({ start, ready }: VerifyConfig["services"][number], at: number): string => {
    const log = `"$TMPDIR/service-${at}.log"`
    const giveUp = (why: string): string =>
      `{ tail -n ${LOG_LINES} ${log}; echo ${quoted(`The service \`${start}\` ${why}. Check verify.services.`)}; exit 1; }`
    const started = `(unset SCHOOL_RESULTS; exec sh -c ${quoted(failingFast(start))}) >>${log} 2>&1 </dev/null &`
    // A `start` that exits 0 has put its server in the background.
    const waited = `service=$! deadline=$(($(date +%s) + ${READY_SECONDS}))
until (unset SCHOOL_RESULTS; exec sh -c ${quoted(failingFast(ready ?? ""))}) >/dev/null 2>&1; do
  if [ -n "$service" ] && ! kill -0 "$service" 2>/dev/null; then
    wait "$service" || ${giveUp("failed to start")}
    service=
  fi
  [ "$(date +%s)" -lt "$deadline" ] || ${giveUp(`was not ready in ${READY_SECONDS} s`)}
  sleep 0.05
done`
    return ready === undefined ? started : `${started}\n${waited}`
  }
  return services.length === 0 ? line : [...services.map(startOne), `exec sh -c ${quoted(line)}`].join("\n")
}
