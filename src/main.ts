#!/usr/bin/env node
import { runCli } from "./cli/program.ts"

// A reader that has seen enough, such as `head`, must not stop a cycle half way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})

void runCli(process.argv.slice(2))
