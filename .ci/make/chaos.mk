KILLS    ?= 200
SEED     ?= 0
FUZZTIME ?= 10s

.PHONY: chaos fuzz fixtures

chaos: build ## Kill dogged KILLS times under a mixed load, and audit the result; SEED repeats a run's choices
	$(TEST) -v ./internal/e2e/chaos -kills $(KILLS) -seed $(SEED)

fuzz: ## Run every fuzz target for FUZZTIME
	@set -e; git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "./$$(dirname "$$file")"; \
	done

# The namespaces keep this machine's host and user names out of the recording.
fixtures: build ## Record a workspace and its histories as the fixture NAME, for later versions to open
	$(TEST) -tags record -exec 'bwrap --dev-bind / / --unshare-user --uid 54321 --unshare-uts --hostname recorder' \
		./internal/e2e/formats -run TestRecord -name '$(NAME)'
