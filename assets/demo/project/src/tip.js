/** The tip on an amount, in cents. */
export const tip = (cents, percent) => Math.floor((cents * percent) / 100)
