GO ?= go

# The binary is also the guest in every sandbox, so it must be static.
BUILD = CGO_ENABLED=0 $(GO) build -trimpath

.PHONY: build demo test lint cross bench deps clean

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
	golangci-lint run ./...
	$(GO) vet ./...

cross:
	GOOS=darwin GOARCH=arm64 $(BUILD) ./...
	GOOS=linux GOARCH=arm64 $(BUILD) ./...
	GOOS=windows GOARCH=amd64 $(BUILD) ./...

# One package at a time, so that no benchmark disturbs another.
bench:
	$(GO) test -p 1 -run '^$$' -bench . ./...

deps:
	scripts/deps.sh

clean:
	rm -rf bin
