CFLAGS ?= -O2 -g
# Off for users, so that a newer compiler's warnings cannot break their build.
WERROR ?= $(if $(CI),-Werror)
COMPILE = $(CC) $(CFLAGS) -Wall -Wextra $(WERROR)

PREFIX ?= /usr/local
VERSION := $(shell scripts/version)

EDGE := build/lib/liboclproxy.so
CORE := build/lib/liboclproxy-core.so
EDGE_SOURCES := $(wildcard icd/edge/*.[ch])
COMMAND := build/bin/oclproxy
DEMOS := build/demo build/demo-exit build/demo-leak

COMPILER_PACKAGES := gcc libc6-dev
OPENCL_PACKAGES := $(COMPILER_PACKAGES) opencl-c-headers ocl-icd-opencl-dev
DEMO_PACKAGES := $(OPENCL_PACKAGES) pocl-opencl-icd
TEST_PACKAGES := $(DEMO_PACKAGES) g++ opencl-headers mesa-opencl-icd oclgrind clinfo clpeak piglit luajit python3-pyopencl \
	default-jdk-headless valgrind chromium git strace man-db gcc-mingw-w64-x86-64 zip

CONDA := $(abspath build/conda)
# Go's test cache cannot see the product that the black-box tests build and run.
GO_TEST = go test -count=1 $(TESTFLAGS)
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
BENCHSTAT := golang.org/x/perf/cmd/benchstat@v0.0.0-20260908200009-22c9c6c9d4da
NFPM := github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0

# The core and the command are here because Go knows best whether they are stale.
.PHONY: build install dist demo bench test test-conda soak test-packages lint clean $(CORE) $(COMMAND)

build: $(EDGE) $(CORE) $(COMMAND)

$(EDGE): $(EDGE_SOURCES) $(wildcard icd/edge/linux/*) Makefile
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -shared -fvisibility=hidden -Wl,-z,nodelete -Wl,-z,now -Wl,-Bsymbolic \
		-Iicd/edge/linux -o $@ $(filter %.c,$^) -ldl -lpthread

# The overlay replaces Go's poller and slows its monitor. It reaches GOROOT through a link, as Go refuses overlays in a downloaded toolchain.
# Valgrind cannot read the DWARF that Go writes.
$(CORE):
	@mkdir -p build && ln -sfn "$$(go env GOROOT)" build/_goroot
	@sed 's/^\t\tusleep(delay)$$/\t\tusleep(monitorPause(delay))/' build/_goroot/src/runtime/proc.go >build/_proc.go
	@grep -q monitorPause build/_proc.go || { echo 'this version of Go has changed its monitor thread' >&2; false; }
	GOROOT="$$PWD/build/_goroot" go build -trimpath -buildmode=c-shared -overlay=icd/tame/overlay.json \
		-ldflags='-w -extldflags=-Wl,-soname,$(@F)' -o $@ ./icd/core
	go run ./icd/tame $@
	go run ./icd/quickcheck $@
	@rm -f $(@:.so=.h)

$(COMMAND):
	go build -trimpath -ldflags=-X=main.release=$(VERSION) -o $@ ./cmd/oclproxy

MINGW := x86_64-w64-mingw32-gcc
WINDOWS_COMPILE = $(MINGW) $(CFLAGS) -Wall -Wextra $(WERROR) -Iicd/edge/windows
WINDOWS_FRONT := icd/edge/exports.c icd/edge/windows/front.c
WINDOWS_EDGE := $(filter-out $(WINDOWS_FRONT),$(wildcard icd/edge/*.c icd/edge/windows/*.c))
WINDOWS_HEADERS := $(wildcard icd/edge/*.h icd/edge/windows/*.h)
WINDOWS_GO := GOOS=windows GOARCH=amd64 go build -trimpath

.PHONY: windows build/windows/oclproxy-core.dll build/windows/oclproxy.exe
windows:
	@scripts/install-packages gcc-mingw-w64-x86-64
	@$(MAKE) --no-print-directory build/windows/oclproxy.dll build/windows/oclproxy-core.dll build/windows/oclproxy.exe

build/windows/oclproxy.dll: $(WINDOWS_FRONT) $(WINDOWS_HEADERS) Makefile
	@mkdir -p $(@D)
	$(WINDOWS_COMPILE) -shared -o $@ $(WINDOWS_FRONT) -lntdll -lshlwapi

# Go cannot see that an object has changed, so the core that was linked with the old one goes.
build/windows-edge/%.o: icd/edge/%.c $(WINDOWS_HEADERS) Makefile
	@mkdir -p $(@D) && rm -f build/windows/oclproxy-core.dll
	$(WINDOWS_COMPILE) -c -o $@ $<

build/windows/oclproxy-core.dll: $(WINDOWS_EDGE:icd/edge/%.c=build/windows-edge/%.o)
	CGO_ENABLED=1 CC=$(MINGW) $(WINDOWS_GO) -buildmode=c-shared \
		-ldflags='-w -extldflags "$(abspath $^) -lntdll -Wl,--wrap=GetEnvironmentStringsW,--wrap=FreeEnvironmentStringsW"' -o $@ ./icd/core
	go run ./icd/quickcheck $@
	@rm -f $(@:.dll=.h)

build/windows/oclproxy.exe:
	CGO_ENABLED=0 $(WINDOWS_GO) -ldflags=-X=main.release=$(VERSION) -o $@ ./cmd/oclproxy

# Under sudo there may be no go, and what was built before is installed.
install: TO = $(DESTDIR)$(PREFIX)
install: generate = $(COMMAND) $(1) | install -D -m 644 /dev/stdin "$(TO)/share/$(2)"
install: SHELL := bash
install: .SHELLFLAGS := -o pipefail -c
install: $(if $(shell command -v go),build)
	install -D -m 644 -t "$(TO)/lib" $(CORE) $(EDGE)
	install -D -m 755 -t "$(TO)/bin" $(COMMAND)
	install -D -m 644 -t "$(TO)/include" include/oclproxy.h
	install -D -m 644 -t "$(TO)/share/oclproxy" share/oclproxy/valgrind.supp
	install -D -m 644 -t "$(TO)/share/doc/oclproxy" LICENSE CHANGELOG.md
	$(call generate,manual,man/man1/oclproxy.1)
	$(call generate,completion bash,bash-completion/completions/oclproxy)
	$(call generate,completion zsh,zsh/site-functions/_oclproxy)
	$(call generate,completion fish,fish/vendor_completions.d/oclproxy.fish)

dist: export ARCH = $(shell go env GOARCH)
dist: NAME = oclproxy-$(VERSION)-linux-$(ARCH)
dist:
	rm -rf build/stage build/dist
	$(MAKE) install DESTDIR=build/stage PREFIX=/usr
	mkdir build/dist
	tar --create --gzip --file build/dist/$(NAME).tar.gz --sort=name --owner=0 --group=0 \
		--transform 's/^usr/$(NAME)/' --directory build/stage usr
	@# Debian has its own places for these two.
	cd build/stage/usr/share && mv zsh/site-functions zsh/vendor-completions && mv doc/oclproxy/LICENSE doc/oclproxy/copyright
	VERSION=$(VERSION) GLIBC=$(lastword $(shell getconf GNU_LIBC_VERSION)) \
		go run $(NFPM) package --config packaging/nfpm.yaml --packager deb --target build/dist
	$(MAKE) dist-windows

demo:
	@scripts/install-packages $(DEMO_PACKAGES)
	@$(MAKE) --silent build $(DEMOS)
	@examples/demo/show $(COMMAND) $(DEMOS)

$(DEMOS): build/%: examples/demo/%.c examples/demo/check.h include/oclproxy.h
	@mkdir -p $(@D)
	$(COMPILE) -Iinclude -o $@ $< -lOpenCL

# LAYER=/path/to/layer.so times an OpenCL layer too. BENCH=Calls chooses benchmarks, and COUNT is how many rounds.
bench: BENCH ?= .
bench: COUNT ?= 10
bench: test-packages
	@mkdir -p build
	go test -run='^$$' -bench='Proxy/$(BENCH)' -benchtime=1x -timeout=0 ./tests/bench -args -rounds=$(COUNT) -layer='$(abspath $(LAYER))' \
		>build/bench.txt || { cat build/bench.txt; false; }
	go run $(BENCHSTAT) -table=benchmark -col=/with -row=.name,/size build/bench.txt

test-packages:
	@scripts/install-packages $(TEST_PACKAGES)

test: test-packages
	@$(MAKE) build WERROR=-Werror
	$(GO_TEST) -race ./...

test-conda: test-packages $(CONDA)/pocl $(CONDA)/intel
	OCLPROXY_TEST_CONDA=$(CONDA) $(GO_TEST) -timeout=30m ./tests/...

$(CONDA)/pocl: PACKAGES := pocl-cpu ocl-icd
$(CONDA)/intel: PACKAGES := intel-opencl-rt
$(CONDA)/pocl $(CONDA)/intel:
	micromamba create --yes --prefix $@ --override-channels --channel conda-forge $(PACKAGES)

# Only -v prints the counts of racing exits. OCLPROXY_TEST_SOAK_RUNS=10 makes fewer than 300 of each.
soak: test-packages
	@scripts/install-packages clblast-tests hashcat
	$(GO_TEST) -v -tags=soak -timeout=0 ./...

lint: FOR_WINDOWS = env GOOS=windows CGO_ENABLED=1 CC=$(MINGW)
lint: PRODUCT = ./cl/... ./cmd/... ./doctor ./icd/core ./icd/linker ./install ./internal/... ./loader ./teardown
lint:
	@scripts/install-packages gcc-mingw-w64-x86-64
	go vet -tags=soak ./...
	go run $(LINTER) run
	$(FOR_WINDOWS) go vet $(PRODUCT)
	go run -exec '$(FOR_WINDOWS)' $(LINTER) run $(PRODUCT)

clean:
	rm -rf build

include packaging/windows.mk
include tests/windows.mk
