GO ?= go

# The binary is also the guest in every sandbox, so it must be static.
BUILD = CGO_ENABLED=0 $(GO) build

.PHONY: build demo test lint cross bench corpus deps clean

build:
	$(BUILD) -o bin/skilltest ./cmd/skilltest
ifneq ($(shell $(GO) env GOOS),linux)
	GOOS=linux $(BUILD) -o bin/skilltest-guest ./cmd/skilltest
endif

demo: build
	bin/skilltest run examples/word-count

test:
	GO=$(GO) scripts/test.sh

lint:
	CGO_ENABLED=0 golangci-lint run ./...
	CGO_ENABLED=0 $(GO) vet ./...

cross:
	GOOS=darwin GOARCH=arm64 $(BUILD) ./...
	GOOS=linux GOARCH=arm64 $(BUILD) ./...
	GOOS=windows GOARCH=amd64 $(BUILD) ./...

# One package at a time, so that no benchmark disturbs another.
bench:
	$(GO) test -p 1 -run '^$$' -bench . ./...

# The figures for a folder of real skills, and each skill that is not SAFE.
corpus: build
	@test -d "$(CORPUS)" || { echo "give a folder of skills: make corpus CORPUS=dir" >&2; exit 2; }
	@bin/skilltest scan "$(CORPUS)" --all | grep -v '^SAFE '

deps:
	scripts/deps.sh
	scripts/agents.sh

clean:
	rm -rf bin
