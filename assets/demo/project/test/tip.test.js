import assert from "node:assert/strict"
import { test } from "node:test"
import { tip } from "../src/tip.js"

test("takes a percentage", () => assert.equal(tip(2000, 15), 300))
