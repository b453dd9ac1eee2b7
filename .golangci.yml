version: "2"

run:
  allow-parallel-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/git-diary/git-diary]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    testifylint:
      disable: [require-error] # it asks for require in goroutines too, where that must not be used
    gocognit:
      min-complexity: 30
    # Imports point one way. Tests may reach further, to set their scene.
    depguard:
      rules:
        leaves:
          files: ["${base-path}/entry/*.go", "${base-path}/crypt/*.go", "!$test"]
          deny:
            - pkg: github.com/git-diary/git-diary
              desc: entry and crypt import nothing of ours
        repo:
          files: ["${base-path}/repo/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/crypt
            - github.com/git-diary/git-diary/internal/system/git
            - github.com/git-diary/git-diary/internal/system/safefile
          deny:
            - pkg: github.com/git-diary/git-diary
              desc: repo stores opaque blobs
        team:
          files: ["${base-path}/team/*.go", "!$test"]
          deny:
            - pkg: github.com/git-diary/git-diary/audit
            - pkg: github.com/git-diary/git-diary/sync
        audit:
          files: ["${base-path}/audit/*.go", "!$test"]
          deny:
            - pkg: github.com/git-diary/git-diary/sync
        public:
          files: ["${base-path}/team/*.go", "${base-path}/audit/*.go", "${base-path}/sync/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/system/git
            - github.com/git-diary/git-diary/internal/system/safefile
          deny:
            - pkg: github.com/git-diary/git-diary/internal
              desc: the public packages stand below the application
        memory:
          files: ["${base-path}/memory/**", "!$test"]
          deny:
            - pkg: github.com/git-diary/git-diary/entry
            - pkg: github.com/git-diary/git-diary/crypt
            - pkg: github.com/git-diary/git-diary/repo
            - pkg: github.com/git-diary/git-diary/team
            - pkg: github.com/git-diary/git-diary/audit
            - pkg: github.com/git-diary/git-diary/sync
            - pkg: github.com/git-diary/git-diary/internal/store/diary
        one-door:
          files: ["${base-path}/internal/**", "!${base-path}/internal/store/diary/**", "!$test"]
          deny:
            - pkg: github.com/git-diary/git-diary/repo
              desc: entries reach a repository through internal/store/diary, so that no privacy rule is skipped

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
