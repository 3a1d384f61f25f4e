BENCH ?= .

.PHONY: bench

bench: build ## Time the binary beside a bare shell loop; BENCH=regexp picks benchmarks
	$(TEST) -run '^$$' -bench '$(BENCH)' -benchtime 1x ./internal/e2e/bench
