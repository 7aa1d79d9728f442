const INSTRUCTIONS =
  /(?:^|\/)(?:\.(?:claude|codex|pi|agents|hermes|cursor|gemini|entire)(?:\/|$)|(?:(?:AGENTS|CLAUDE|GEMINI|\.?HERMES)(?:\.\w+)?\.md|\.mcp\.json|\.cursorrules)$)/i

/** Whether an agent CLI would take this file as its settings or instructions. A judge never gets the change's. */
export const instructsAgents = (path: string): boolean => INSTRUCTIONS.test(path)
