version: "2"
run:
  timeout: 20m
  build-tags: [integration]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        policy-is-pure:
          list-mode: strict
          files: ["**/internal/policy/*.go", "!$test"]
          allow: [cmp, crypto/sha256, encoding/hex, errors, fmt, iter, maps, math, regexp, slices, strconv, strings, time, unicode]
        internal-knows-no-workflows:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/dashboard/**"
            - "!**/internal/mcp/**"
            - "!$test"
          deny:
            - {pkg: dogged/activities, desc: imports point one way}
            - {pkg: dogged/workflows, desc: imports point one way}
            - {pkg: dogged/worker, desc: imports point one way}
            - {pkg: dogged/starter, desc: imports point one way}
            - {pkg: dogged/internal/cli, desc: imports point one way}
            - {pkg: dogged/internal/dashboard, desc: imports point one way}
        workflows-and-activities-know-no-callers:
          files: ["**/workflows/**", "**/activities/**", "!$test"]
          deny:
            - {pkg: dogged/worker, desc: imports point one way}
            - {pkg: dogged/starter, desc: imports point one way}
            - {pkg: dogged/internal/cli, desc: imports point one way}
            - {pkg: dogged/internal/dashboard, desc: imports point one way}
        interfaces-go-through-starter:
          files: ["**/internal/cli/**", "**/internal/dashboard/**", "**/internal/mcp/**", "!$test"]
          deny:
            - {pkg: dogged/activities, desc: go through starter}
            - {pkg: dogged/workflows, desc: go through starter}
formatters:
  enable: [gofmt]
