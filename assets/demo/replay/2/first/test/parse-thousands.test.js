import assert from "node:assert/strict"
import { test } from "node:test"
import { parse } from "../src/parse.js"

test("reads a thousands separator", () => assert.equal(parse("1,234.50"), 123450))
