import { choose } from "../../src/domain/learning/admission.ts"
import { FIRST_POLICY } from "../../src/domain/learning/policy.ts"
import { COST_WEIGHT, route } from "../../src/domain/learning/router.ts"
import { standingOf } from "../../src/domain/learning/scores.ts"
import { mean } from "../../src/domain/learning/statistics.ts"
import { randomFrom, target } from "./report.ts"

const ISSUES = 500
const WORLDS = 100
// The router was tuned on seeds 1 to 60.
const FIRST_SEED = 1000
const DOMAINS = ["code", "code", "backend", "frontend"]
const DIFFICULTIES = [...Array(10).fill("easy"), ...Array(6).fill("medium"), ...Array(3).fill("hard"), "diploma"]
const HANDICAP = { easy: 0, medium: 0.1, hard: 0.2, diploma: 0.3 }
const firstScores = new Map()

/** Four agents, each with a skill, a bent for each domain and a price; and the issues, with each one's luck. */
const worldOf = (seed) => {
  const random = randomFrom(seed)
  const pick = (items) => items[Math.floor(random() * items.length)]
  const agents = ["a", "b", "c", "d"].map((name) => ({
    name,
    skill: 0.35 + 0.55 * random(),
    bent: Object.fromEntries(DOMAINS.map((domain) => [domain, 0.3 * (random() - 0.5)])),
    usd: 0.2 + 1.8 * random(),
  }))
  const issues = Array.from({ length: ISSUES }, () => ({
    domain: pick(DOMAINS),
    difficulty: pick(DIFFICULTIES),
    luck: random(),
  }))
  return { agents, issues }
}

const chanceOf = (agent, { domain, difficulty }) =>
  Math.min(0.98, Math.max(0.02, agent.skill + agent.bent[domain] - HANDICAP[difficulty]))

const bestScore = (agents, { domain }, lessons) => {
  // Each agent gets one try in a domain first; otherwise the first to succeed would keep it for ever.
  const standings = agents
    .map(({ name }) => standingOf(lessons, name, domain))
    .map(({ score, lessons }) => (lessons === 0 ? 101 : score))
  return agents[standings.indexOf(Math.max(...standings))]
}

const STRATEGIES = {
  "the router": (agents, issue, lessons, seed) => route(agents, issue, { lessons, firstScores }, seed),
  "admission, then the router": (agents, issue, lessons, seed) =>
    choose(agents, { ...issue, seed, before: null }, { lessons, firstScores }, FIRST_POLICY).agent,
  "round robin": (agents, _, lessons) => agents[lessons.length % agents.length],
  "best score so far": bestScore,
}

/** What was lost against always choosing the best agent for each issue: with cost counted, and in solved issues alone. */
const regretOf = (strategy, seed) => {
  const { agents, issues } = worldOf(seed)
  const dearest = Math.max(...agents.map(({ usd }) => usd))
  const lessons = []
  const regret = { worth: 0, solved: 0 }
  for (const issue of issues) {
    const { domain, difficulty, luck } = issue
    const agent = strategy(agents, { domain, difficulty }, lessons, `${seed} ${lessons.length}`)
    const worth = (each) => chanceOf(each, issue) - (COST_WEIGHT * each.usd) / dearest
    regret.worth += Math.max(...agents.map(worth)) - worth(agent)
    regret.solved += Math.max(...agents.map((each) => chanceOf(each, issue))) - chanceOf(agent, issue)
    const score = luck < chanceOf(agent, issue) ? 100 : 0
    lessons.push({ attempt: 1, agent: agent.name, domain, difficulty, score, source: "school", ms: 0, usd: agent.usd })
  }
  return regret
}

export const benchRouter = () => {
  console.log(`\nRouter: mean regret over ${ISSUES} issues, in ${WORLDS} worlds of four simulated agents`)
  const regrets = {}
  for (const [name, strategy] of Object.entries(STRATEGIES)) {
    const runs = Array.from({ length: WORLDS }, (_, world) => regretOf(strategy, FIRST_SEED + world))
    const [worth, solved] = ["worth", "solved"].map((kind) => mean(runs.map((run) => run[kind])))
    regrets[name] = worth
    console.log(
      `  ${name.padEnd(28)}${worth.toFixed(1).padStart(6)} with cost, ${solved.toFixed(1).padStart(5)} in solved issues`,
    )
  }
  for (const name of ["the router", "admission, then the router"]) {
    const ratios = ["round robin", "best score so far"].map((rival) => regrets[name] / regrets[rival])
    target(
      Math.max(...ratios) <= 0.5,
      `${name}: ${ratios[0].toFixed(2)} of round robin's regret, ${ratios[1].toFixed(2)} of best score's (at most 0.5)`,
    )
  }
}
