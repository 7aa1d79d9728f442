import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import { makeWorld, testLayer } from "../../../src/layers/test/index.ts"
import { runCycle } from "../../../src/pipeline/cycle.ts"
import { Dispatchers } from "../../../src/services/dispatcher.ts"
import { Journal } from "../../../src/services/journal.ts"
import { Lease } from "../../../src/services/lease.ts"
import { Publisher } from "../../../src/services/publisher.ts"
import { Repository } from "../../../src/services/repository.ts"
import { diceOf } from "../dice.ts"
import { makeAudit } from "./audit.ts"
import { makeFaults } from "./faults.ts"
import { issuesFor, maintain, scriptFor } from "./issues.ts"
import { makeRemote } from "./remote.ts"
import { runInVirtualTime } from "./time.ts"

const STORMY_CYCLES = 4
const CALM_CYCLES = 12

/** Documents and branches are shared. The rest is each machine's own. */
const newMachine = (world) => ({
  state: { ...world.state, routes: new Map(), leases: new Map() },
  files: new Map(),
  deliveries: new Map(),
  commits: new Set(),
  vouched: new Set(),
})

/** One process. When it dies, its leases in its clone are free at once. */
const newRunner = (name, machine) => {
  const runner = { name, machine, dead: false, frozenUntil: 0, claims: [] }
  runner.die = () => {
    runner.dead = true
    const { leases } = machine.state
    for (const claim of runner.claims) if (leases.get(claim.issue)?.claim === claim) leases.delete(claim.issue)
  }
  return runner
}

/** The test layers, as one runner sees them: through its machine, the audit and the faults. */
const servicesFor = (runner, context, { remote, audit, faults }) => {
  const [journal, lease, repository, dispatchers] = [Journal, Lease, Repository, Dispatchers].map((tag) =>
    Context.get(context, tag),
  )
  const own = { claim: (issue) => Effect.tap(lease.claim(issue), (claim) => runner.claims.push(claim)) }
  const state = remote?.attach(runner, journal, own) ?? { journal, lease: own }
  const isHere = (ref) => !ref.startsWith("commit-") || runner.machine.commits.has(ref) || remote?.commits.has(ref)
  const exposed = (dispatcher) => faults.expose(runner, "Dispatcher", audit.dispatcher(runner, dispatcher))
  const { unsafeMap } = context.pipe(
    Context.add(Journal, audit.journal(runner, state.journal)),
    Context.add(Publisher, audit.publisher(runner, Context.get(context, Publisher))),
    Context.add(Lease, state.lease),
    Context.add(Repository, { ...repository, resolve: (ref) => Effect.sync(() => (isHere(ref) ? ref : null)) }),
    Context.add(Dispatchers, { ...dispatchers, get: (name) => Effect.map(dispatchers.get(name), exposed) }),
  )
  const ports = [...unsafeMap].filter(([key]) => key.startsWith("school-core/"))
  return Context.unsafeMake(
    new Map(ports.map(([key, service]) => [key, faults.expose(runner, key.split("/")[1], service)])),
  )
}

/**
 * Plays the schedule that a seed names: up to three runners, in one clone or on machines that share a remote, take up
 * to three issues through the real cycle. `coverage` gathers the faults that struck each point.
 */
export const playSchedule = (seed, { broken, coverage = new Map() } = {}) => {
  const dice = diceOf(seed)
  const world = makeWorld(issuesFor(dice))
  const violations = []
  const violate = (promise, detail) => violations.push({ promise, detail })
  const remote = dice.chance(0.6) || broken ? makeRemote(broken, violate) : null
  const audit = makeAudit(world, remote, violate)
  const faults = makeFaults(dice, remote, coverage)
  const crews = dice.chance(0.25)
  const options = {
    ...scriptFor(world, dice),
    dispatchers: crews ? ["firstmate", "local"] : ["local"],
    config: {
      concurrency: dice.between(1, 3),
      repairs: 1,
      tracker: dice.pick(["local", "github"]),
      crew: { enabled: crews },
      ...(remote && { remote: "origin" }),
    },
  }
  const first = newMachine(world)
  const machines = Array.from({ length: dice.between(1, 3) }, (_, at) => (at > 0 && remote ? newMachine(world) : first))
  const routes = remote?.routes ?? first.state.routes

  const worldFrom = ({ state, files, deliveries }) => Object.assign(Object.create(world), { state, files, deliveries })

  /** How many routes it moved; undefined if it was cut off. */
  const cycle = Effect.fnUntraced(function* (name, machine) {
    const runner = newRunner(name, machine)
    machine.layers ??= yield* Layer.build(testLayer(worldFrom(machine), options))
    const services = servicesFor(runner, machine.layers, { remote, audit, faults })
    runner.fiber = yield* Effect.fork(Effect.provide(Effect.delay(runCycle(), dice.between(1, 30_000)), services))
    const exit = yield* Fiber.await(runner.fiber)
    runner.die()
    if (Exit.isFailure(exit) && Cause.isDie(exit.cause)) violate("a cycle crashed", Cause.pretty(exit.cause))
    return Exit.isSuccess(exit) ? exit.value.routes.length : undefined
  })

  const storm = Effect.fnUntraced(function* (machine, at) {
    for (let count = 0; count < STORMY_CYCLES; count++) {
      yield* cycle(`runner ${at + 1}`, machine)
      if (dice.chance(0.5)) maintain(world, routes.values())
      yield* Effect.sleep(dice.between(0, 300_000))
    }
  })

  // Any machine may be the only one that is left.
  const calm = Effect.gen(function* () {
    faults.calm()
    const survivor = dice.pick(machines)
    for (let count = 0, moved; count < CALM_CYCLES && moved !== 0; count++) {
      maintain(world, routes.values())
      moved = yield* cycle("survivor", survivor)
    }
  })

  const exit = runInVirtualTime(
    Effect.andThen(Effect.forEach(machines, storm, { concurrency: "unbounded" }), calm).pipe(Effect.scoped),
    seed,
  )
  if (exit === null) violate("a cycle hung", "")
  else if (Exit.isFailure(exit)) throw new Error(Cause.pretty(exit.cause))
  audit.conclude(routes)
  return { violations, faults: faults.log, routes }
}
