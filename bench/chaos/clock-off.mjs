// Preloaded into a runner, this sets its wall clock off by CLOCK_OFF_MS.
const offMs = Number(process.env.CLOCK_OFF_MS)
const RealDate = Date
globalThis.Date = class extends RealDate {
  constructor(...args) {
    super(...(args.length === 0 ? [RealDate.now() + offMs] : args))
  }
  static now = () => RealDate.now() + offMs
}
