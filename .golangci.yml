version: "2"

run:
  build-tags: [conformance, install]

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        second-opinion:
          deny:
            - pkg: github.com/argoproj
              desc: a second opinion should not share the first one's bugs, and it needs replace lines
            - pkg: k8s.io/kubernetes
              desc: it needs replace lines, which break go install
        # Imports run one way: cmd, report, audit, gitsource.
        report:
          files: ["${config-path}/report/**", "${config-path}/templates/**"]
          deny:
            - {pkg: github.com/driftaudit/driftaudit/cmd, desc: cmd imports report}
        audit:
          files: ["${config-path}/audit/**"]
          deny:
            - {pkg: github.com/driftaudit/driftaudit/cmd, desc: cmd imports audit}
            - {pkg: github.com/driftaudit/driftaudit/report, desc: report imports audit}
        gitsource:
          files: ["${config-path}/gitsource/**"]
          deny:
            - {pkg: github.com/driftaudit/driftaudit/cmd, desc: cmd imports gitsource}
            - {pkg: github.com/driftaudit/driftaudit/report, desc: report is above gitsource}
            - {pkg: github.com/driftaudit/driftaudit/audit, desc: audit imports gitsource}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (io.ReadCloser).Close]
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: write to a given io.Writer or the log
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck's job
        # Reading the files, reaching the servers and starting the programs that the user names is what the tool is for.
        - G204
        - G304
        - G702
        - G703
        - G704
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Tests and their servers hold made-up credentials, seeded randomness and throwaway files.
      - path: (_test\.go$|^internal/(test[a-z0-9]+|fleet)/)
        linters: [gosec]
      - path: (_test\.go$|^internal/test[a-z0-9]+/)
        linters: [errcheck]
        text: \.Close` is not checked

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/driftaudit/driftaudit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
