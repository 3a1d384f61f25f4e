.PHONY: test-cluster bench-cluster

test-cluster: build tools ## Run Temporal on PostgreSQL with a home and workers, and check the Compose file
	$(TEST) -tags integration ./internal/e2e/cluster

bench-cluster: build tools ## Measure tasks per minute with one, two and four workers
	$(TEST) -tags integration -run '^$$' -bench . -benchtime 1x ./internal/e2e/cluster
