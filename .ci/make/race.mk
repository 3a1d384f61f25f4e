RACE := $(CURDIR)/bin/race

.PHONY: race

# The tests kill the binary and give it an environment of their own, so a wrapper has it log its races.
# The detector's own memory would fail the test of flat memory.
race: ## Run the tests, and the binary, under the race detector (needs a C compiler)
	rm -rf '$(RACE)' && mkdir -p '$(RACE)/reports'
	CGO_ENABLED=1 go build -race -o '$(RACE)/dogged' .
	printf '#!/bin/sh\nGORACE="log_path=%s/reports/race atexit_sleep_ms=0" exec "%s/dogged" "$$@"\n' '$(RACE)' '$(RACE)' >'$(RACE)/wrapper'
	chmod +x '$(RACE)/wrapper'
	CGO_ENABLED=1 DOGGED_TEST_BINARY='$(RACE)/wrapper' go test -race -count=1 -timeout 60m -skip MemoryFlat ./...
	! grep -r . '$(RACE)/reports'
