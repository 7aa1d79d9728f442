export const row = (answer, title, note = "") =>
  console.log(`  ${answer.padEnd(14)}${title}${note && `\n${" ".repeat(18)}${note}`}`)

/** Prints a target with what was measured. A miss makes the benchmark exit 1. */
export const target = (met, text) => {
  console.log(`${met ? "met   " : "MISSED"} ${text}`)
  if (!met) process.exitCode = 1
}

export const tally = (answers) =>
  ["pass", "person", "fail", "could not run", "error"]
    .map((answer) => [answers.filter((each) => each === answer).length, answer])
    .filter(([count, answer]) => count > 0 || answer === "pass")
    .map(([count, answer]) => `${count} ${answer}`)
    .join(", ")
