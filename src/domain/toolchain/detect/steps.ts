import { managerOf, membersOf, scriptOf } from "../node-package.ts"
import { bare, commandsOf, quoted, wordsOf } from "../shell.ts"
import { joinPath, type Tree } from "../tree.ts"
import { type Kind, kindOfCommand, kindOfName } from "./kinds.ts"

export interface Step {
  readonly kind: Kind
  readonly folder: string
  readonly command: string
  /** The commands that it comes down to, where it is a package script. */
  readonly parts?: ReadonlyArray<string>
}

/** What a step does, whatever script it is called through and whether or not it measures coverage. */
export const workOf = ({ folder, command, parts = [command] }: Step): ReadonlyArray<string> =>
  parts.map((part) => `${folder} ${part.replace(/^(?:c8|nyc)(?: -\S+)* | --coverage\S*|(?<=^vitest) run/g, "")}`)

const DEEPEST_SCRIPT = 5
const ACROSS_WORKSPACES = /\s(?:--workspaces?|-ws?|-r|--recursive|--filter|-F|workspaces)\b/

/** The package script that a command runs, and whether it passes anything on. */
const scriptCall = (command: string): { readonly name: string; readonly plain: boolean } | undefined => {
  const [manager = "", ...words] = wordsOf(bare(command))
  if (!/^(?:npm|pnpm|yarn|node)$/.test(manager) || (manager === "node" && words[0] !== "--run")) return undefined
  const [name, ...rest] = words.filter((word) => !/^(?:run|run-script|--run|-s|--silent|--if-present)$/.test(word))
  if (name === undefined) return undefined
  return { name: name === "t" ? "test" : name, plain: rest.length === 0 && bare(command) === command }
}

const recipeOf = (makefile: string, target: string): { needs: ReadonlyArray<string>; lines: string } | undefined => {
  const rule = makefile
    .replaceAll("\\\n", " ")
    .split(/\n(?=[^\t\n#])/)
    .find((text) => /^([^:=\n]*):(?!=)/.exec(text)?.[1]?.split(/\s+/).includes(target))
  if (rule === undefined) return undefined
  const [head = "", ...body] = rule.split("\n")
  return {
    needs: head.replace(/^[^:]*:|#.*/g, "").match(/\S+/g) ?? [],
    lines: body
      .map((line) =>
        line.replace(/^\s*[@+-]*/, "").replace(/\$[({](\w+)[)}]/g, (_, name: string) => name.toLowerCase()),
      )
      .join("\n"),
  }
}

export const hasTarget = (tree: Tree, folder: string, target: string): boolean =>
  recipeOf(tree.text(joinPath(folder, "Makefile")), target) !== undefined

const kindsOfTarget = (makefile: string, target: string, depth: number): ReadonlyArray<Kind> => {
  const recipe = depth > DEEPEST_SCRIPT ? undefined : recipeOf(makefile, target)
  return [
    ...(recipe?.needs ?? []).flatMap((need) => kindsOfTarget(makefile, need, depth + 1)),
    ...commandsOf(recipe?.lines ?? "").map(kindOfCommand),
  ]
}

/** make cannot run half a target, so one that fetches or deploys cannot run at all. */
const kindOfMake = (tree: Tree, folder: string, targets: ReadonlyArray<string>): Kind => {
  const makefile = tree.text(joinPath(folder, "Makefile"))
  const kinds = [...targets.flatMap((target) => kindsOfTarget(makefile, target, 0)), ...targets.map(kindOfName)]
  if (kinds.includes("elsewhere") || kinds.includes("setup")) return "elsewhere"
  if (targets.length === 0) return "build"
  return (["test", "format", "check", "build"] as const).find((kind) => kinds.includes(kind)) ?? "other"
}

/** A part of a script needs the programs of node_modules on its PATH, as the script had. */
const outsideScript = (step: Step): Step =>
  /^(?:npm|pnpm|yarn) /.test(step.command)
    ? step
    : { ...step, command: `npm exec -c ${quoted(step.command)}`, parts: [step.command] }

/** Steps that only prepare for a test or tidy up after it stay with the tests; without them, each suite stands alone. */
const regrouped = (parts: ReadonlyArray<Step>, folder: string): ReadonlyArray<Step> => {
  const tests = parts.filter(({ kind }) => kind === "test" || kind === "build" || kind === "other")
  const checks = parts.filter(({ kind }) => kind === "check").map(outsideScript)
  if (!tests.some(({ kind }) => kind === "test")) return checks
  if (tests.every(({ kind }) => kind === "test")) return [...checks, ...tests.map(outsideScript)]
  const command = tests.map((step) => step.command).join(" && ")
  const needsPath = tests.some((step) => outsideScript(step) !== step)
  return [...checks, { kind: "test", folder, command: needsPath ? `npm exec -c ${quoted(command)}` : command }]
}

const scriptSteps = (
  tree: Tree,
  whole: Omit<Step, "kind">,
  name: string,
  plain: boolean,
  depth: number,
): Array<Step> => {
  const { folder } = whole
  const named = kindOfName(name)
  if (named === "elsewhere") return [{ ...whole, kind: named }]
  const partsOf = (script: string): ReadonlyArray<Step> =>
    commandsOf(scriptOf(tree, folder, script) ?? "").flatMap((command) => stepsOf(tree, folder, command, depth + 1))
  const own = partsOf(name)
  // A runner that we do not know is still what a script called `test` is there to run.
  const unknownRunner = named === "test" && !own.some(({ kind }) => kind === "test")
  const runner = unknownRunner ? own.findLast(({ kind }) => kind === "other") : undefined
  const parts = [
    ...partsOf(`pre${name}`),
    ...own.map((step): Step => (step === runner ? { ...step, kind: "test" } : step)),
    ...partsOf(`post${name}`),
  ]
  const count = (...kinds: ReadonlyArray<Kind>): number => parts.filter(({ kind }) => kinds.includes(kind)).length
  const as = (kind: Kind): Array<Step> => [
    {
      ...whole,
      kind,
      parts: [...parts.flatMap((step) => step.parts ?? step.command), ...(plain ? [] : [whole.command])],
    },
  ]
  if (count("test") > 0) {
    const mixed = count("check", "format", "elsewhere", "setup") > 0
    const severalSuites = count("test") > 1 && count("test") === parts.length
    return plain && (mixed || severalSuites) ? [...regrouped(parts, folder)] : as("test")
  }
  if (count("elsewhere", "setup") > 0) return count("check") > 0 ? [...regrouped(parts, folder)] : as("elsewhere")
  if (named === "build") return as("build")
  if (count("format") > 0) return as("format")
  if (count("check") > 0 || named === "check") return as("check")
  return as(count("build") > 0 ? "build" : "other")
}

/** What a command is for. A package script that mixes linters and tests is taken apart, so neither hides the other. */
export const stepsOf = (tree: Tree, folder: string, command: string, depth = 0): ReadonlyArray<Step> => {
  const [program, ...words] = wordsOf(bare(command))
  const one = (kind: Kind): ReadonlyArray<Step> => [{ kind, folder, command }]
  const kind = kindOfCommand(command)
  if (kind !== "other" || depth > DEEPEST_SCRIPT) return one(kind)
  const operands = words.filter((word) => /^[\w:-]+$/.test(word) && !/^-|^\d+$/.test(word))
  if (program === "make") return one(kindOfMake(tree, folder, operands))
  if (/^(?:run-s|run-p|npm-run-all2?)$/.test(program ?? "") && words.every((word) => !word.includes("*")))
    return operands.flatMap((name) => stepsOf(tree, folder, `npm run ${name}`, depth + 1))
  const isManager = /^(?:npm|pnpm|yarn)$/.test(program ?? "")
  if ((isManager && ACROSS_WORKSPACES.test(command)) || /^(?:turbo|lerna|nx)$/.test(program ?? "")) {
    const named = operands.map(kindOfName).find((found) => found !== "other") ?? "other"
    const keepGoing = named === "test" && program === "pnpm" && !command.includes("--no-bail")
    return [{ kind: named, folder, command: keepGoing ? command.replace(/\bpnpm /, "pnpm --no-bail ") : command }]
  }
  const call = scriptCall(command)
  if (call === undefined) return one("other")
  if (scriptOf(tree, folder, call.name) !== undefined)
    return scriptSteps(tree, { folder, command }, call.name, call.plain, depth)
  // pnpm and yarn run a program of node_modules where there is no script of that name.
  return one(program === "npm" ? "other" : kindOfCommand(bare(command).replace(/^\w+ (?:run )?/, "")))
}

/** Runs a script of the package, or else of each of its workspace packages that has one. */
export const runScript = (tree: Tree, folder: string, name: string): string | undefined => {
  const manager = managerOf(tree, folder)
  const run = name === "test" ? "test" : `run ${name}`
  const isReal = (where: string): boolean =>
    !(scriptOf(tree, where, name) ?? "no test specified").includes("no test specified")
  if (isReal(folder)) return `${manager} ${run}`
  const members = membersOf(tree, folder)
  const having = members.filter(isReal)
  if (having.length === 0) return undefined
  if (manager === "pnpm") return `pnpm -r --if-present ${run}`
  const stubbed = members.some((member) => !isReal(member) && scriptOf(tree, member, name) !== undefined)
  const chosen = having.map((member) => `--workspace ${quoted(member.slice(folder === "" ? 0 : folder.length + 1))}`)
  return `npm ${run} ${stubbed ? chosen.join(" ") : "--workspaces --if-present"}`
}
