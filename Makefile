VERSION  ?= 0.1.0
PREFIX   ?= $(HOME)/.local
SEED     ?= 1
SEEDS    ?= 200
FUZZTIME ?= 30s

export CGO_ENABLED = 0

.PHONY: build install start test lint generate race property torture fuzz bench gitea pictures dist

build:
	go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)' -o git-diary ./cmd/git-diary

# The old file is unlinked first, so that a running hook is not disturbed.
install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 git-diary '$(DESTDIR)$(PREFIX)/bin/git-diary'
	scripts/share.sh ./git-diary '$(DESTDIR)$(PREFIX)/share'

start: install
	'$(PREFIX)/bin/git-diary' init
	@command -v git-diary >/dev/null || echo 'To type "git diary", add $(PREFIX)/bin to your PATH.'

test:
	go test -timeout 20m ./...

# The linter's cache holds paths, so one that checkouts share defeats the rules that go by folder.
lint:
	GOLANGCI_LINT_CACHE='$(CURDIR)/.cache/lint' golangci-lint run ./...
	go vet ./...

# The command reference, the plugins, and the list of all that a release promises to keep.
generate:
	go test ./internal/agent/install -run TestThePlugins -update
	go test ./cmd/git-diary -run 'TestTheReference|TestTheInterface' -update

race:
	CGO_ENABLED=1 go test -race ./memory/...

property:
	go test ./cmd/git-diary -run OrdersHold -timeout 2h -seeds $(SEEDS)
	scripts/unreconciled.sh

torture:
	go test ./cmd/git-diary -run Torture -v -timeout 2h -kills 1000 -seed $(SEED)

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

bench: build
	go run ./bench $(BENCH)

# Needs gitea and chromium on PATH.
gitea:
	go test -tags gitea ./cmd/git-diary -run Gitea -count 1

pictures:
	mkdir -p dist/pictures
	go test -tags gitea ./cmd/git-diary -run 'Gitea|EachView' -count 1 -pictures '$(CURDIR)/dist/pictures'

dist: build
	scripts/dist.sh $(VERSION) $(TARGETS)
