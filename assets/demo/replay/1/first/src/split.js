/** Splits an amount in cents between people. The first of them pay the odd cents. */
export const split = (cents, people) =>
  Array.from({ length: people }, (_, index) => Math.floor(cents / people) + (index < cents % people ? 1 : 0))
