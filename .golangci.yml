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
    - forbidigo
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
    rules:
      - {linters: [forbidigo], path: '_test\.go$|^internal/(app|store/diary)/'}
      - {linters: [forbidigo], path-except: ^internal/(cli|mcp|dashboard)/, text: a front end}
  settings:
    testifylint:
      disable: [require-error] # it asks for require in goroutines too, where that must not be used
    gocognit:
      min-complexity: 30
    # Imports point down this list, as ARCHITECTURE.md draws it. Tests may reach further, to set their scene.
    depguard:
      rules:
        front-ends:
          files: ["${base-path}/internal/mcp/**", "${base-path}/internal/dashboard/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/internal/cli, desc: only the command line starts another front end}
            - {pkg: github.com/git-diary/git-diary/internal/mcp, desc: only the command line starts another front end}
            - {pkg: github.com/git-diary/git-diary/internal/dashboard, desc: only the command line starts another front end}
        app:
          files: ["${base-path}/internal/app/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/internal/cli, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/mcp, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/dashboard, desc: imports point down}
        exchange:
          files: ["${base-path}/internal/exchange/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/internal/cli, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/mcp, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/dashboard, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/app, desc: imports point down}
        assist:
          files: ["${base-path}/internal/assist/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/internal/cli, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/mcp, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/dashboard, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/app, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/exchange, desc: imports point down}
        answer:
          files: ["${base-path}/internal/answer/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/internal/cli, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/mcp, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/dashboard, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/app, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/exchange, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/assist, desc: imports point down}
        capture:
          files: ["${base-path}/internal/capture/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/internal/cli, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/mcp, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/dashboard, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/app, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/exchange, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/assist, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/answer, desc: imports point down}
        store:
          files: ["${base-path}/internal/store/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/internal/cli, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/mcp, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/dashboard, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/app, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/exchange, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/assist, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/answer, desc: imports point down}
            - {pkg: github.com/git-diary/git-diary/internal/capture, desc: imports point down}
        code:
          files: ["${base-path}/internal/code/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/code
            - github.com/git-diary/git-diary/internal/agent
            - github.com/git-diary/git-diary/internal/config
            - github.com/git-diary/git-diary/internal/price
            - github.com/git-diary/git-diary/internal/llm
            - github.com/git-diary/git-diary/internal/redact
            - github.com/git-diary/git-diary/internal/text
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        agent:
          files: ["${base-path}/internal/agent/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/agent
            - github.com/git-diary/git-diary/internal/config
            - github.com/git-diary/git-diary/internal/price
            - github.com/git-diary/git-diary/internal/llm
            - github.com/git-diary/git-diary/internal/redact
            - github.com/git-diary/git-diary/internal/text
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        config:
          files: ["${base-path}/internal/config/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/config
            - github.com/git-diary/git-diary/internal/price
            - github.com/git-diary/git-diary/internal/llm
            - github.com/git-diary/git-diary/internal/redact
            - github.com/git-diary/git-diary/internal/text
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        price:
          files: ["${base-path}/internal/price/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/price
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        llm:
          files: ["${base-path}/internal/llm/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/llm
            - github.com/git-diary/git-diary/internal/redact
            - github.com/git-diary/git-diary/internal/text
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        redact:
          files: ["${base-path}/internal/redact/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/redact
            - github.com/git-diary/git-diary/internal/text
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        text:
          files: ["${base-path}/internal/text/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/text
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        system:
          files: ["${base-path}/internal/system/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary/internal, desc: imports point down}
        one-door:
          files: ["${base-path}/internal/**", "!${base-path}/internal/store/diary/**", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary/repo, desc: entries reach a repository through store/diary}
        entry-crypt:
          files: ["${base-path}/entry/*.go", "${base-path}/crypt/*.go", "!$test"]
          deny:
            - {pkg: github.com/git-diary/git-diary, desc: they import nothing of ours}
        repo:
          files: ["${base-path}/repo/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/crypt
            - github.com/git-diary/git-diary/internal/system/git
            - github.com/git-diary/git-diary/internal/system/safefile
          deny:
            - {pkg: github.com/git-diary/git-diary, desc: repo stores opaque blobs}
        team:
          files: ["${base-path}/team/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/crypt
            - github.com/git-diary/git-diary/repo
          deny:
            - {pkg: github.com/git-diary/git-diary, desc: imports point down}
        audit:
          files: ["${base-path}/audit/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/crypt
            - github.com/git-diary/git-diary/entry
            - github.com/git-diary/git-diary/repo
            - github.com/git-diary/git-diary/team
          deny:
            - {pkg: github.com/git-diary/git-diary, desc: imports point down}
        sync:
          files: ["${base-path}/sync/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/audit
            - github.com/git-diary/git-diary/crypt
            - github.com/git-diary/git-diary/entry
            - github.com/git-diary/git-diary/repo
            - github.com/git-diary/git-diary/team
            - github.com/git-diary/git-diary/internal/system/git
            - github.com/git-diary/git-diary/internal/system/safefile
          deny:
            - {pkg: github.com/git-diary/git-diary, desc: imports point down}
        memory:
          files: ["${base-path}/memory/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/git-diary/git-diary/memory
            - github.com/git-diary/git-diary/internal/llm
            - github.com/git-diary/git-diary/internal/redact
            - github.com/git-diary/git-diary/internal/text
            - github.com/git-diary/git-diary/internal/system
          deny:
            - {pkg: github.com/git-diary/git-diary, desc: memory knows no diary}
    # No front end or writer reaches past the app.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^diary\.(Open|NewRecorder)$
          msg: only the app opens a shelf and makes a recorder
        - pattern: ^(diary\.(Shelf|Diary)\.\w+|index\.(Open|Rebuild)|config\.(Load|Locate)|capture\.New)$
          msg: a front end asks the app

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
