#!/bin/sh
# Starts Dogged in its container.
set -eu

refuse() {
	echo "$1" >&2
	exit 2
}

grep -qsi '^temporal:' dogged.yaml ||
	refuse 'Add this line to dogged.yaml in the repository: temporal: {address: "127.0.0.1:7233", namespace: dogged}'

# Outside the sandbox an agent could read the client key, and approve its own requests.
bwrap --unshare-pid --dev-bind / / --proc /proc true ||
	refuse "bubblewrap does not work in this container: let the host's users make user namespaces (docs/operations.md)."

# forward PORT ADDRESS [OPTIONS]
forward() {
	socat "TCP-LISTEN:$1,fork,reuseaddr,nodelay${3:+,$3}" "TCP:$2,nodelay" &
}

# Temporal has the same address here as on the host, so that one dogged.yaml serves everywhere.
forward 7233 temporal:7233 bind=127.0.0.1
# Dogged's pages listen only on loopback, which a published port does not reach.
forward 18233 127.0.0.1:8233
forward 18234 127.0.0.1:8234

exec dogged "$@"
