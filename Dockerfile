FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY . .
ARG VERSION=unknown
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    make build VERSION="$VERSION"

# The agent CLIs need Node.
FROM node:24.11.1-bookworm-slim

# Debian packages that the repository's checks need, and the agent CLIs from npm.
ARG PACKAGES=""
ARG AGENTS="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4"
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates chromium curl git openssh-client socat $PACKAGES \
    && rm -rf /var/lib/apt/lists/*
RUN npm install --global --no-audit --no-fund $AGENTS && npm cache clean --force

# The owner of the repository that is mounted at /workspace.
ARG DOGGED_UID=1000
RUN userdel --remove node && useradd --create-home --uid "$DOGGED_UID" dogged

COPY --from=build /src/bin/dogged /usr/local/bin/dogged
COPY --chmod=755 examples/compose/dogged.sh /usr/local/bin/start-dogged
USER dogged
WORKDIR /workspace
ENTRYPOINT ["start-dogged"]
CMD ["up"]
