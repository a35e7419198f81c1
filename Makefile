# Go is all that build, demo, test and lint need. Tests of real servers use programs from KUBEBUILDER_ASSETS or PATH;
# where micromamba is installed, those that are missing are put in .tools.

GOLANGCI_LINT_VERSION := 2.12.2
VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
TRIMPATH  ?= -trimpath
DIST      ?= dist
ARCHITECTURES ?= amd64 arm64
PACKAGES  ?= ./...

export CGO_ENABLED := 0

# To compile sooner, leave out debug information, and do not inline in libraries that are never run or that only wait for
# a server. Every target gets the same flags, so they share one build cache. QUICK_FLAGS= builds as plain go does.
NOT_INLINED := k8s.io/api/ k8s.io/apiextensions-apiserver/ k8s.io/client-go/ github.com/Azure github.com/apache/ github.com/goccy/ \
	github.com/aws/ gocloud.dev cloud.google.com/ google.golang.org/api/ google.golang.org/grpc github.com/google/s2a-go \
	go.opentelemetry.io/ github.com/felixge/ github.com/prometheus/ github.com/spf13/ github.com/ProtonMail/ github.com/cloudflare/ github.com/wneessen/
QUICK_FLAGS ?= -gcflags=all=-dwarf=false $(foreach prefix,$(NOT_INLINED),'-gcflags=$(prefix)...=-dwarf=false -l')
export GOFLAGS := $(shell go env GOFLAGS) $(QUICK_FLAGS)

TEST_PROGRAMS := kube-apiserver argocd kubectl weed helm kustomize chromium git openssl
WITH_TEST_PROGRAMS = .ci/programs '$(TEST_PROGRAMS)'

.PHONY: build demo test conformance recordings race test-install lint lint-deep generate bench dist image clean help

build: ## Build bin/driftaudit
	go build -ldflags '$(if $(QUICK_FLAGS),-w )-X main.version=$(VERSION)' -o bin/driftaudit ./cmd/driftaudit

demo: build ## Audit an embedded recording, offline
	bin/driftaudit demo --out out/demo

test: ## Run the tests
	$(WITH_TEST_PROGRAMS) go test -count=1 $(ARGS) $(PACKAGES)

# Only the packages that have such tests, and one at a time: each starts control planes.
CONFORMANCE ?= $(shell git grep -lE '^//go:build .*conformance' -- '*_test.go' | sed 's|^|./|; s|/[^/]*$$||' | sort -u)
conformance: TEST_PROGRAMS += gitea
conformance: ## Run the long tests on a real Argo CD: conda-forge's ARGOCD_VERSION, or the one in ARGOCD_ASSETS
	CI=true $(WITH_TEST_PROGRAMS) go test -count=1 -p 1 -timeout 60m -tags conformance $(CONFORMANCE) $(ARGS)

recordings: ## Play the scenarios and one random seed on that Argo CD, and record them in audit/testdata/played
	CI=true SEEDS=$${SEEDS:-3} RECORD_IN=testdata/played $(WITH_TEST_PROGRAMS) go test -count=1 -timeout 60m -tags conformance -run '(Reports|Scenarios)OnARealArgoCD' ./audit

race: ## Run the tests under the race detector (needs a C compiler)
	CGO_ENABLED=1 $(WITH_TEST_PROGRAMS) go test -count=1 -race -timeout 30m $(ARGS) $(PACKAGES)

test-install: ## Install from an archive and by go install, outside the checkout, and run the demo
	go test -count=1 -tags install -run TestInstall ./deploy

# The linter's cache holds absolute paths. Results from another checkout would slip past the rules that go by path.
lint lint-deep: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
define golangci-lint
@.ci/programs golangci-lint=$(GOLANGCI_LINT_VERSION) true
@if [ -x .tools/bin/golangci-lint ]; then set -x; .tools/bin/golangci-lint run $(1); \
else set -x; go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION) run $(1); fi
endef

lint: ## Run go vet and golangci-lint
	go vet -tags conformance ./...
	$(call golangci-lint)

lint-deep: ## Run the five checks of staticcheck that analyse every dependency
	$(call golangci-lint,--config .golangci.deep.yml)

generate: ## Rewrite the generated docs, manifests and golden files
	$(WITH_TEST_PROGRAMS) go test -count=1 $$(git grep -l 'flag.Bool("update"' -- '*_test.go' | sed 's|^|./|; s|/[^/]*$$||' | sort -u) -update

bench: build ## Measure an audit beside helm, kustomize and kubectl; pass flags in ARGS
	.ci/programs 'kube-apiserver helm kustomize kubectl' go run ./internal/fleet/bench $(ARGS)

dist: ## Build an archive for each of PLATFORMS, with checksums
	TRIMPATH='$(TRIMPATH)' deploy/dist.sh '$(DIST)' '$(VERSION)' $(PLATFORMS)

image: ## Build the container image and its SBOM; with IMAGE=REGISTRY/REPOSITORY[:TAG], also push it
	go run ./deploy/image -version '$(VERSION)' -architectures '$(ARCHITECTURES)' -out '$(DIST)' -push '$(IMAGE)' \
		-epoch "$${SOURCE_DATE_EPOCH:-$$(git log -1 --format=%ct 2>/dev/null || echo 0)}"

clean: ## Remove what build, demo, dist and image made
	rm -rf bin dist out/demo

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14
