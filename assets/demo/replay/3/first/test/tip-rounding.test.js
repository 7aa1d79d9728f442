import assert from "node:assert/strict"
import { test } from "node:test"
import { tip } from "../src/tip.js"

test("rounds to the nearest cent", () => assert.equal(tip(1999, 15), 300))
