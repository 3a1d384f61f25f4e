# enable-template
# The Temporal server for Dogged: one process on PostgreSQL. A task is a shell command, so every
# port demands a client certificate, and the HTTP API is off.
{{- $secrets := env "SECRETS" }}
{{- $port := env "FRONTEND_PORT" | atoi }}

log: {stdout: true, level: warn}

persistence:
  # This number cannot be changed once the database has been used.
  numHistoryShards: 4
  defaultStore: temporal
  visibilityStore: temporal_visibility
  datastores:
    {{- range list "temporal" "temporal_visibility" }}
    {{ . }}:
      sql:
        pluginName: postgres12
        connectProtocol: tcp
        connectAddr: "{{ env "SQL_HOST" }}:{{ env "SQL_PORT" }}"
        databaseName: {{ . }}
        user: temporal
        passwordCommand: {command: cat, args: ["{{ $secrets }}/database/password"]}
        maxConns: 20
        maxIdleConns: 20
    {{- end }}

global:
  membership: {broadcastAddress: 127.0.0.1, maxJoinDuration: 30s}
  tls:
    # Dogged's certificate opens the frontend, and no other service.
    {{- range $group, $callers := dict "frontend" "clients.pem" "internode" "cert.pem" }}
    {{ $group }}:
      server:
        certFile: "{{ $secrets }}/server/cert.pem"
        keyFile: "{{ $secrets }}/server/key.pem"
        requireClientAuth: true
        clientCaFiles: ["{{ $secrets }}/server/{{ $callers }}"]
      client:
        serverName: temporal
        rootCaFiles: ["{{ $secrets }}/server/cert.pem"]
    {{- end }}

services:
  frontend:
    rpc: {bindOnIP: "{{ env "BIND_ON_IP" }}", grpcPort: {{ $port }}, membershipPort: {{ add $port 4 }}}
  history:
    rpc: {bindOnIP: 127.0.0.1, grpcPort: {{ add $port 1 }}, membershipPort: {{ add $port 5 }}}
  matching:
    rpc: {bindOnIP: 127.0.0.1, grpcPort: {{ add $port 2 }}, membershipPort: {{ add $port 6 }}}
  worker:
    rpc: {bindOnIP: 127.0.0.1, grpcPort: {{ add $port 3 }}, membershipPort: {{ add $port 7 }}}

clusterMetadata:
  failoverVersionIncrement: 10
  masterClusterName: active
  currentClusterName: active
  clusterInformation:
    active: {enabled: true, initialFailoverVersion: 1, rpcAddress: "127.0.0.1:{{ $port }}"}

dynamicConfigClient:
  filepath: "{{ env "DYNAMIC_CONFIG_FILE_PATH" }}"
  pollInterval: 60s
