PREFIX    ?= /usr/local
DIST      ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: install dist

install: build ## Install dogged in PREFIX/bin (under DESTDIR, if set)
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/dogged '$(DESTDIR)$(PREFIX)/bin/dogged'

dist: ## Pack an archive for each of PLATFORMS, with checksums, in DIST
	mkdir -p '$(DIST)'
	set -e; archives=; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		name='dogged-$(VERSION)'-$$os-$$arch; \
		GOOS=$$os GOARCH=$$arch go build -ldflags '$(LDFLAGS)' -o '$(DIST)'/$$name/dogged .; \
		cp -R $(wildcard *.md LICENSE*) docs examples '$(DIST)'/$$name; \
		tar -C '$(DIST)' -czf '$(DIST)'/$$name.tar.gz $$name; \
		rm -r '$(DIST)'/$$name; \
		archives="$$archives $$name.tar.gz"; \
	done; \
	cd '$(DIST)'; $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $$archives >SHA256SUMS
