#!/bin/sh
# Creates Temporal's two databases, or brings their schemas up to date.
set -eu
SQL_PASSWORD=$(cat "$SECRETS/database/password")
export SQL_PASSWORD SQL_PLUGIN=postgres12 SQL_USER=temporal

# migrate DATABASE SCHEMA
migrate() {
	temporal-sql-tool --database "$1" create-database
	temporal-sql-tool --database "$1" setup-schema --version 0.0
	temporal-sql-tool --database "$1" update-schema --schema-name "postgresql/v12/$2"
}

migrate temporal temporal
migrate temporal_visibility visibility
