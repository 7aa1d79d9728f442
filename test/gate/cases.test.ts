import { testQuickCases } from "../support/gate.ts"

testQuickCases({ node: { sandbox: "off" }, "node-examples": { sandbox: "off" } })
