# A cold build compiles the Temporal server, which takes minutes. Every target uses the same
# settings, so that they all share Go's build cache.
export CGO_ENABLED := 0

TOOLS   ?= $(CURDIR)/.tools
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LDFLAGS := -s -w -X dogged/internal/cli.release=$(VERSION)
TEST    := DOGGED_TEST_BINARY='$(CURDIR)/bin/dogged' DOGGED_TEST_TOOLS='$(TOOLS)' go test -count=1 -timeout 45m -ldflags='-s -w'

.PHONY: help build demo test test-all tools lint clean

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16

build: ## Build bin/dogged
	go build -ldflags '$(LDFLAGS)' -o bin/dogged .

demo: build ## Run tasks in a scratch repository, with scripted agents
	bin/dogged demo

test: build ## Run the tests that need only Go and git
	$(TEST) ./...

test-all: build tools ## Run every test: also those with Chromium, the agent CLIs, the temporal CLI and PostgreSQL
	$(TEST) -tags integration ./...

tools: ## Install what test-all needs (Debian or Ubuntu)
	sh .ci/install-tools '$(TOOLS)'

lint: $(TOOLS)/bin/golangci-lint $(TOOLS)/bin/workflowcheck ## Type-check and lint, and check that the workflows are deterministic
	go build ./...
	go vet -tags integration ./...
	'$(TOOLS)/bin/golangci-lint' run
	'$(TOOLS)/bin/workflowcheck' -test=false ./workflows

$(TOOLS)/bin/golangci-lint:
	GOBIN='$(TOOLS)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(TOOLS)/bin/workflowcheck:
	GOBIN='$(TOOLS)/bin' go install go.temporal.io/sdk/contrib/tools/workflowcheck@v0.6.0

clean: ## Remove what was built
	rm -rf bin dist

-include .ci/make/*.mk
