import assert from "node:assert/strict"
import { test } from "node:test"
import { parse } from "../src/parse.js"

test("reads dollars and cents", () => assert.equal(parse("12.50"), 1250))
test("reads a refund", () => assert.equal(parse("-3.20"), -320))
