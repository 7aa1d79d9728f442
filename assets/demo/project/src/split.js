/** Splits an amount in cents between people. */
export const split = (cents, people) => Array(people).fill(Math.floor(cents / people))
