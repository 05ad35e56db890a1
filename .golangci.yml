version: "2"

run:
  build-tags: [soak]

linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert]
  settings:
    misspell:
      ignore-rules: [rela]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
