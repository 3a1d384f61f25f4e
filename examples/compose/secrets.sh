#!/bin/sh
# Makes whichever secrets are missing, in three folders of $SECRETS:
#
#   database/password            for PostgreSQL and Temporal
#   server/{key,cert}.pem        Temporal's identity; clients.pem is whom it lets in
#   client/{key,cert}.pem        Dogged's identity; server.pem is whom it trusts
#
# Each side trusts the other's own certificate, so there is no authority's key to guard.
set -eu
umask 077
cd "$SECRETS"
mkdir -p database server client

# identity FOLDER USAGES
identity() {
	[ -s "$1/cert.pem" ] && return
	openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$1/key.pem"
	openssl req -x509 -key "$1/key.pem" -out "$1/cert.pem" -days 3650 -subj "/CN=dogged-$1" \
		-addext "extendedKeyUsage=$2" -addext "subjectAltName=DNS:temporal,DNS:localhost,IP:127.0.0.1"
}

[ -s database/password ] || openssl rand -hex -out database/password 32
identity server serverAuth,clientAuth
identity client clientAuth
cat server/cert.pem client/cert.pem >server/clients.pem
cp server/cert.pem client/server.pem

chown -R "$SERVER_UID" database server
chown -R "$CLIENT_UID" client
