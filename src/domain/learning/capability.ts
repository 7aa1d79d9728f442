import type { AgentConfig } from "../config/schema.ts"
import type { Capability, SchoolRole, TaskRole } from "../envelope.ts"
import type { Route } from "../route/route.ts"
import type { Policy } from "./policy.ts"
import { ROLE_FLOOR } from "./scores.ts"

/** Raise it whenever a table below changes. A bundle's version is this, then the policy's revision. */
const BUNDLES = 1

type Tool = "read" | "search" | "edit" | "shell" | "web"

const TASK_TOOLS: Record<TaskRole, ReadonlyArray<Tool>> = {
  coder: ["read", "search", "edit", "shell"],
  executor: ["read", "search", "edit", "shell"],
  searcher: ["read", "search", "shell"],
  browser: ["read", "search", "shell", "web"],
  reviewer: ["read", "search", "shell"],
}

/** The web is a way for text to get in and out, so an agent earns it. */
const ROLES: Record<SchoolRole, { readonly ceiling: number; readonly tools: ReadonlyArray<Tool> }> = {
  student: { ceiling: 24, tools: [] },
  "senior-student": { ceiling: 49, tools: [] },
  teacher: { ceiling: 74, tools: ["web"] },
  faculty: { ceiling: 100, tools: ["web"] },
}

const TOOLSETS: Record<Tool, string> = { read: "file", search: "file", edit: "file", shell: "terminal", web: "web" }

export const taskRoleOf = ({ classification, deliverable }: Route["classified"]): TaskRole => {
  if (deliverable === "change") return classification.intent === "optimize" ? "executor" : "coder"
  if (classification.intent === "review") return "reviewer"
  return classification.intent === "research" ? "browser" : "searcher"
}

export const capabilityOf = (
  agent: Pick<AgentConfig, "profile">,
  schoolRole: SchoolRole,
  taskRole: TaskRole,
  policy: Policy,
): Capability => {
  const tools = [...new Set([...TASK_TOOLS[taskRole], ...ROLES[schoolRole].tools])]
  return {
    version: `${BUNDLES}.${policy.revision}`,
    school_role: schoolRole,
    task_role: taskRole,
    profile: agent.profile ?? null,
    // A skill was tried on changes to code, and is shown only there.
    skills: tools.includes("edit") ? [...policy.skills.keys()] : [],
    allowed_tools: tools,
    hermes_toolsets: [...new Set(tools.map((tool) => TOOLSETS[tool]))],
    gate_min: ROLE_FLOOR[schoolRole],
    gate_max: ROLES[schoolRole].ceiling,
    escalation: ["retry_same", "change_capability", "human_decision"],
  }
}
