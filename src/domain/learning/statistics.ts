const Z_95 = 1.959964

export const sum = (values: ReadonlyArray<number>): number => values.reduce((total, value) => total + value, 0)

export const mean = (values: ReadonlyArray<number>): number => (values.length === 0 ? 0 : sum(values) / values.length)

/** Wilson's 95% interval for a pass rate, which stays honest at few tasks and at 0% or 100%. */
export const passInterval = (passed: number, total: number): readonly [low: number, high: number] => {
  if (total === 0) return [0, 1]
  const z2 = Z_95 ** 2
  const centre = (passed + z2 / 2) / (total + z2)
  const half = (Z_95 * Math.sqrt((passed * (total - passed)) / total + z2 / 4)) / (total + z2)
  return [passed === 0 ? 0 : centre - half, passed === total ? 1 : centre + half]
}

/**
 * The chance of a total gain this large if each task's whole-number gain were as likely to be a loss: the exact,
 * one-sided sign-flip test. With one run of each task it is McNemar's.
 */
export const chanceOfGain = (gains: ReadonlyArray<number>): number => {
  // `chances[k]` is the chance that the tasks which came out as gains add up to k.
  const chances = gains
    .map(Math.abs)
    .reduce<ReadonlyArray<number>>(
      (before, size) =>
        Array.from({ length: before.length + size }, (_, k) => ((before[k] ?? 0) + (before[k - size] ?? 0)) / 2),
      [1],
    )
  return Math.min(1, sum(chances.slice(sum(gains.filter((gain) => gain > 0)))))
}
