CFLAGS ?= -O2 -g
# Off for users, so that a newer compiler's warnings cannot break their build.
WERROR ?= $(if $(CI),-Werror)
COMPILE = $(CC) $(CFLAGS) -Wall -Wextra $(WERROR)

EDGE := build/lib/liboclproxy.so
CORE := build/lib/liboclproxy-core.so
COMMAND := build/bin/oclproxy

# Go knows best whether its outputs are stale.
.PHONY: build $(CORE) $(COMMAND)

build: $(EDGE) $(CORE) $(COMMAND)

$(EDGE): $(wildcard icd/edge/*.c icd/edge/*.h) Makefile
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -shared -fvisibility=hidden -Wl,-z,nodelete -Wl,-z,now -Wl,-Bsymbolic \
		-o $@ icd/edge/*.c -ldl -lpthread

$(CORE):
	go build -trimpath -buildmode=c-shared \
		-ldflags=-X=runtime.godebugDefault=asyncpreemptoff=1,gcshrinkstackoff=1 -o $@ ./icd/core
	@rm -f $(@:.so=.h)

$(COMMAND):
	go build -trimpath -o $@ ./cmd/oclproxy
