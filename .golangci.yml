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
        # Judging must give the same result when an archived run is replayed.
        judge:
          files:
            - "${config-path}/audit/internal/{argocd,check,diff,facts,fix,glob,offer,triage,yamledit}/*.go"
            - "${config-path}/audit/{judge,conclude,verdict}*.go"
            - "!$test"
          deny:
            - {pkg: os, desc: the judge does no I/O}
            - {pkg: io/fs, desc: the judge does no I/O}
            - {pkg: io/ioutil, desc: the judge does no I/O}
            - {pkg: log, desc: the judge does no I/O}
            - {pkg: net$, desc: the judge does no I/O}
            - {pkg: net/http, desc: the judge does no I/O}
            - {pkg: syscall, desc: the judge does no I/O}
            - {pkg: k8s.io/client-go/rest, desc: the judge does no I/O}
            - {pkg: k8s.io/client-go/dynamic, desc: the judge does no I/O}
            - {pkg: github.com/driftaudit/driftaudit/gitsource$, desc: what the judge needs from Git is gathered first}
            - {pkg: github.com/driftaudit/driftaudit/audit/internal/argoapi, desc: what the judge needs from Argo CD is gathered first}
            - {pkg: math/rand, desc: the judge draws no lots}
            - {pkg: crypto/rand, desc: the judge draws no lots}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (io.ReadCloser).Close]
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: write to a given io.Writer or the log
        - pattern: ^time\.(Now|Since|Until)$
          msg: the judge's clock is the snapshot's time
        - pattern: ^klog\.(Set|Clear|Init)
          msg: klog belongs to the whole process, so only the command sets it up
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
    staticcheck:
      checks:
        - all
        # These are off by default too.
        - -ST1000
        - -ST1003
        - -ST1016
        - -ST1020
        - -ST1021
        - -ST1022
        # make lint-deep runs these.
        - -SA4017
        - -SA4018
        - -SA4023
        - -SA5012
        - -S1011
  exclusions:
    rules:
      - path-except: ^audit/(internal/(argocd|check|diff|facts|fix|glob|offer|triage|yamledit)/|judge|conclude|verdict)
        text: the judge's clock
      - path: _test\.go$
        text: the judge's clock
      - path: (^cmd/|_test\.go$)
        text: only the command sets it up
      - path: example_test\.go$
        linters: [forbidigo]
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
