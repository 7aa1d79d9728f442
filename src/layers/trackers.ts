import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Documents, Journal } from "../services/journal.ts"
import type { Notifier } from "../services/notifier.ts"
import { Project } from "../services/project.ts"
import type { Publisher } from "../services/publisher.ts"
import type { Tracker } from "../services/tracker.ts"
import type { Base } from "./base.ts"
import { LocalTrackerLive } from "./local-tracker.ts"
import { NoNotifier } from "./quiet.ts"

type Adapter<Ports> = Layer.Layer<Ports, never, Base | Documents | Journal>

const chosenBy = <Ports>(choose: (config: Project["Type"]["config"]) => Promise<Adapter<Ports>>): Adapter<Ports> =>
  Layer.unwrapEffect(Effect.flatMap(Project, ({ config }) => Effect.promise(() => choose(config))))

/** The tracker that the config names. The others are never loaded. */
export const TrackerLive: Adapter<Tracker | Publisher> = chosenBy<Tracker | Publisher>(async ({ tracker }) => {
  if (tracker === "github") return (await import("./github/index.ts")).GitHubLive
  return tracker === "beads" ? (await import("./beads/index.ts")).BeadsLive : LocalTrackerLive
})

export const NotifierLive: Adapter<Notifier> = chosenBy<Notifier>(async ({ mail }) =>
  mail === undefined ? NoNotifier : (await import("./agentmail/index.ts")).AgentMailLive,
)
