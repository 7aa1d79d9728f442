import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Nix, type NixShell, ShellUnavailable } from "../../services/nix.ts"

/** A Nix that evaluates nothing: `shellOf` gives the shell of a folder's flake, or null where it has none. */
export const scriptedNix = (shellOf: (folder: string) => NixShell | null): Layer.Layer<Nix> =>
  Layer.succeed(Nix, {
    verifyShell: (folder) =>
      Effect.suspend(() => {
        const shell = shellOf(folder)
        return shell === null
          ? new ShellUnavailable({ reason: "The verifyShell of flake.nix does not evaluate." })
          : Effect.succeed(shell)
      }),
  })
