import { NO_USAGE } from "../../src/domain/evidence.ts"
import { summariseTrial } from "../../src/domain/learning/trial.ts"
import { percent, randomFrom, target } from "./report.ts"

const TRIALS = 5000
const EFFECTS = [0, -0.01, -0.05, -0.2, 0.2]
const SIZES = [
  [10, 3],
  [30, 1],
  [30, 3],
  [30, 5],
  [100, 1],
]

/** Each task has its own chance of being solved, from 20% to 80%, and the change adds `effect` to it. */
const promotedShare = (taskCount, repeats, effect) => {
  const random = randomFrom(taskCount * 100 + repeats)
  const tasks = Array.from({ length: taskCount }, (_, task) => `${task}`)
  let promoted = 0
  for (let trial = 0; trial < TRIALS; trial++) {
    const chances = tasks.map(() => 0.2 + 0.6 * random())
    const marks = (added) =>
      tasks.flatMap((commit, task) =>
        Array.from({ length: repeats }, () => ({
          commit,
          passed: random() < chances[task] + added,
          reason: "",
          usage: NO_USAGE,
        })),
      )
    if (summariseTrial({ tasks, repeats, baseline: marks(0), candidate: marks(effect) }).result.significant) promoted++
  }
  return promoted / TRIALS
}

export const benchPromotion = () => {
  console.log(`\nPromotion: the share of ${TRIALS} simulated trials that pass, by the change's true effect in points`)
  console.log(`  tasks x runs${EFFECTS.map((effect) => `${100 * effect}`.padStart(8)).join("")}`)
  const rows = SIZES.map(([tasks, repeats]) => {
    const shares = EFFECTS.map((effect) => promotedShare(tasks, repeats, effect))
    console.log(
      `  ${`${tasks} x ${repeats}`.padEnd(12)}${shares.map((share) => percent(share, 1).padStart(8)).join("")}`,
    )
    return shares
  })
  const worst = (kind) => Math.max(...rows.flatMap((shares) => shares.filter((_, at) => kind(EFFECTS[at]))))
  const [idle, harmful] = [worst((effect) => effect === 0), worst((effect) => effect < 0)]
  target(idle <= 0.05, `a change with no effect passes at worst ${percent(idle, 1)} of trials (at most 5%)`)
  target(harmful <= 0.01, `a harmful change passes at worst ${percent(harmful, 1)} of trials (at most 1%)`)
}
