export const ISSUE = { id: "7", title: "Sums are wrong", body: "1 + 1 gives 3.", labels: [], dependsOn: [] }

export const CAPABILITY = {
  version: "1",
  school_role: "student",
  task_role: "coder",
  profile: null,
  skills: [],
  allowed_tools: ["read", "search", "edit", "shell"],
  hermes_toolsets: ["file", "terminal"],
  gate_min: 0,
  gate_max: 24,
  escalation: [],
}

export const orderAt = (base, more = {}) => ({
  dispatch: {
    id: "d1",
    dispatcher: "local",
    agent: "mine",
    cycle: "c",
    crew_id: null,
    base_ref: "main",
    base,
    start: base,
    parents: [base],
  },
  issue: ISSUE,
  deliverable: "change",
  classification: {
    intent: "debug",
    domain: "code",
    difficulty: "easy",
    primary_workflow: "debug",
    overlays: [],
    route_reason: "",
  },
  capability: CAPABILITY,
  attempt: 1,
  feedback: [],
  earlierReport: null,
  context: [],
  commitMessage: "Mend sums",
  ...more,
})
