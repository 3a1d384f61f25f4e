# Dogged, Temporal and its UI on PostgreSQL. docs/operations.md explains it.
#
#   DOGGED_REPOSITORY=~/project DOGGED_UID=$(id -u) docker compose up --detach --build
#
# The Temporal UI is the one that Dogged serves behind its login, on port 8233. The stock
# temporalio/ui image would lend its certificate to anyone who reached its port.
name: dogged

services:
  # Makes the database's password and the TLS keys on the first start.
  secrets:
    image: &postgres postgres:15.18-bookworm
    entrypoint: [sh, /secrets.sh]
    network_mode: none
    environment:
      SECRETS: /secrets
      SERVER_UID: "1000" # the user of Temporal's images
      CLIENT_UID: ${DOGGED_UID:-1000}
    volumes:
      - ./examples/compose/secrets.sh:/secrets.sh:ro
      - database-password:/secrets/database
      - server-key:/secrets/server
      - client-key:/secrets/client

  postgres:
    image: *postgres
    restart: unless-stopped
    depends_on:
      secrets: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    volumes:
      - postgres:/var/lib/postgresql/data
      - database-password:/secrets/database:ro
    networks: [database]
    healthcheck:
      # Over TCP: while it is being set up, PostgreSQL already answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 5s
      start_period: 1m

  temporal-schema:
    image: temporalio/admin-tools:1.32.1
    entrypoint: [sh, /schema.sh]
    depends_on:
      postgres: {condition: service_healthy}
    environment: &database
      SECRETS: /secrets
      SQL_HOST: postgres
      SQL_PORT: "5432"
    volumes:
      - ./examples/compose/schema.sh:/schema.sh:ro
      - database-password:/secrets/database:ro
    networks: [database]

  temporal:
    image: temporalio/server:1.32.1
    restart: unless-stopped
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    environment:
      <<: *database
      TEMPORAL_SERVER_CONFIG_FILE_PATH: /etc/temporal/temporal.yaml
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/tuning.yaml
      # The client certificate is the permission, so there is no authorizer.
      TEMPORAL_ALLOW_NO_AUTH: "true"
      BIND_ON_IP: 0.0.0.0
      FRONTEND_PORT: "7233"
    volumes:
      - ./examples/compose/temporal.yaml:/etc/temporal/temporal.yaml:ro
      - ./internal/server/tuning.yaml:/etc/temporal/tuning.yaml:ro
      - database-password:/secrets/database:ro
      - server-key:/secrets/server:ro
    networks: [database, frontend]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      start_period: 1m

  dogged:
    build:
      context: .
      args:
        DOGGED_UID: ${DOGGED_UID:-1000}
    restart: unless-stopped
    init: true
    stop_grace_period: 90s
    depends_on:
      temporal: {condition: service_healthy}
    environment:
      # The sandbox hides the key from agents and checks.
      TEMPORAL_TLS_CLIENT_CERT_PATH: /secrets/client/cert.pem
      TEMPORAL_TLS_CLIENT_KEY_PATH: /secrets/client/key.pem
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: /secrets/client/server.pem
      # Passed on if set.
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
    volumes:
      - type: bind
        source: ${DOGGED_REPOSITORY:?set it to the git repository in which Dogged is to work}
        target: /workspace
      - dogged-home:/home/dogged
      - client-key:/secrets/client:ro
    networks: [frontend]
    ports:
      - 127.0.0.1:8233:18233 # the Temporal UI
      - 127.0.0.1:8234:18234 # the dashboard
    # The sandbox needs a user namespace and a /proc of its own, which Docker's profiles forbid.
    # The user is not root, has no capabilities, and can gain none.
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    healthcheck:
      # Any answer will do: without a login it is 401.
      test: [CMD, curl, --silent, --output, /dev/null, "http://127.0.0.1:18233"]
      interval: 10s
      start_period: 1m

networks:
  database: {internal: true}
  frontend:

volumes:
  postgres:
  dogged-home:
  database-password:
  server-key:
  client-key:
