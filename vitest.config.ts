import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/setup.ts",
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        test: { name: "portable", include: ["test/**/*.test.ts"], exclude: ["test/system/**", "**/fixtures/**"] },
      },
      { extends: true, test: { name: "system", include: ["test/system/**/*.test.ts"], exclude: ["**/fixtures/**"] } },
    ],
  },
})
