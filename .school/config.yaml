tracker: github
agents:
  - name: claude
verify:
  checks: [npm run typecheck, npm run lint]
  commands: [npm test]
  timeout: 20m
