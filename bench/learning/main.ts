import { Command, Option } from "commander"
import { benchExam, benchShortHistory } from "./exam.ts"
import { benchPromotion } from "./promotion.ts"
import { benchRouter } from "./router.ts"
import { benchSearch } from "./search.ts"
import { benchSpeed } from "./speed.ts"

const PARTS = ["speed", "router", "promotion", "search", "exam"]

const options = new Command("npm run bench:learning --")
  .option("--search <paths...>", "clones whose history measures the code search")
  .option("--exam <path>", "a clone to build an exam from; run `npm run build` first")
  .option("--exam-config <file>", "its `verify` settings, where they are not detected")
  .option("--exam-tasks <n>", "how many tasks to build", "20")
  .addOption(new Option("--only <parts...>", "run only these parts").choices(PARTS).default(PARTS))
  .parse()
  .opts()

const notRun = (part) => console.log(`\nNOT RUN: ${part} needs real history. Give --${part} and the path of a clone.`)

const parts = {
  speed: benchSpeed,
  router: benchRouter,
  promotion: benchPromotion,
  search: () => (options.search === undefined ? notRun("search") : benchSearch(options.search)),
  exam: async () => {
    if (options.exam === undefined) return notRun("exam")
    await benchExam(options.exam, options.examConfig, options.examTasks)
    await benchShortHistory()
  },
}

console.log("No real model was measured: every agent here is simulated or scripted.")
for (const part of options.only) await parts[part]()
