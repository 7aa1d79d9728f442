import assert from "node:assert/strict"
import { test } from "node:test"
import { split } from "../src/split.js"

test("the shares add up to the bill", () => assert.deepEqual(split(1000, 3), [334, 333, 333]))
