// Package cluster tests the topology of docker-compose.yml without containers: PostgreSQL, the stock
// Temporal server with the scripts and config that Compose mounts, a home, and workers. The agents are
// scripted. Its tests have the build tag integration; `make test-cluster` runs them.
package cluster
