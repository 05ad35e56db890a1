# The black-box tests under Wine. RUN='go test -tags=wine -run=Leak ./tests/windows' runs a command of your own there.
WINE_RIG := build/wine
# Without its preloader Wine now and then fails to start, when Linux has put its heap at an address that it needs.
WINE_PACKAGES := gcc-mingw-w64-x86-64 g++-mingw-w64-x86-64 wine wine64 wine64-preloader opencl-headers
WINE_COMPILE = x86_64-w64-mingw32-gcc -O2 -g -Wall -Wextra -Werror
WINE_SUITES := ./tests/scripted ./tests/reclaiming ./tests/strict

.PHONY: test-windows wine-packages wine-rig in-wine lint-wine

# tests/windows runs alone, since it changes the registry that every program in the prefix reads.
test-windows: wine-packages
	@$(MAKE) windows wine-rig WERROR=-Werror
	tests/wine/with-wine sh -c '$(GO_TEST) -tags=wine $(WINE_SUITES); first=$$?; $(GO_TEST) -tags=wine ./tests/windows && exit $$first'

in-wine: wine-rig
	tests/wine/with-wine $(RUN)

wine-packages:
	@scripts/install-packages $(WINE_PACKAGES)

wine-rig: $(addprefix $(WINE_RIG)/,OpenCL.dll bcryptprimitives.dll libposix.a include/CL)

# The cross-compiler must see OpenCL's headers, and none of Linux's.
$(WINE_RIG)/include/CL:
	@mkdir -p $(@D)
	ln -sfn /usr/include/CL $@

$(WINE_RIG)/forwards.h: tests/wine/forwards/main.go $(wildcard icd/api/*)
	@mkdir -p $(@D)
	go run ./tests/wine/forwards $@

$(WINE_RIG)/OpenCL.dll: tests/wine/loader.c $(WINE_RIG)/forwards.h
	$(WINE_COMPILE) -shared -I$(@D) -Wl,--out-implib,$(@D)/libOpenCL.dll.a -o $@ $<

$(WINE_RIG)/bcryptprimitives.dll: tests/wine/bcryptprimitives.c
	@mkdir -p $(@D)
	$(WINE_COMPILE) -shared -o $@ $<

$(WINE_RIG)/libposix.a: tests/wine/posix.c $(wildcard tests/wine/include/*)
	@mkdir -p $(@D)
	$(WINE_COMPILE) -Itests/wine/include -c -o $(@D)/posix.o $<
	x86_64-w64-mingw32-ar rcs $@ $(@D)/posix.o

lint: lint-wine
lint-wine:
	go vet -tags=wine $(WINE_SUITES) ./tests/windows ./tests/internal/...
	go run $(LINTER) run --build-tags=wine $(WINE_SUITES) ./tests/windows ./tests/internal/...
