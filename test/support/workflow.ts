import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { type WorkflowFacts, workflowText } from "../../src/domain/github/workflow.ts"

const PLAIN: WorkflowFacts = {
  config: DEFAULT_CONFIG,
  selfHosted: false,
  presets: ["claude"],
  files: [],
  hasVerifyShell: false,
  hasFirstMate: false,
  ciWorkflows: [],
  fromSource: false,
}

const config = {
  ...DEFAULT_CONFIG,
  github: { ...DEFAULT_CONFIG.github, label: "agent's turn", pages: true },
  mail: { inbox: "school@mail.example", to: ["ada@example.com"] },
}

/** Between them, every part that a workflow can have. */
export const WORKFLOWS = {
  plain: workflowText(PLAIN),
  nix: workflowText({ ...PLAIN, hasVerifyShell: true, fromSource: true }),
  selfHosted: workflowText({ ...PLAIN, selfHosted: true, hasFirstMate: true, hasVerifyShell: true }),
  everything: workflowText({
    ...PLAIN,
    config,
    presets: ["claude", "codex", "pi", "hermes"],
    files: [".nvmrc", "pnpm-lock.yaml", "pyproject.toml", ".python-version", "uv.lock", "poetry.lock", "go.mod"],
    ciWorkflows: ["CI", "C++ [linux]"],
  }),
}
