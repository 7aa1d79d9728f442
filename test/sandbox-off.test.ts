import { sandboxContract } from "./support/sandbox-contract.ts"

sandboxContract({ sandbox: "off" })
