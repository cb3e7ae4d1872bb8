# The everyday commands, over CMake and Ninja. docs/building.md describes them.

JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
EXAMPLE ?= examples/mandelbrot.mlir
HOST := $(shell uname -m)
LAUNCHER := $(if $(shell command -v ccache),-DCMAKE_C_COMPILER_LAUNCHER=ccache \
	-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING $(LAUNCHER) $(CMAKE_FLAGS)
NINJA := ninja -j$(JOBS)
FROM_HOST := -DTJIT_HOST_BUILD='$(CURDIR)/build'
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: all quick aarch64 debug run test lint install clean
.NOTPARALLEL:

all: build/build.ninja
	@$(NINJA) -C build

# Only libtjit.a and mlir-tjit.
quick: build/build.ninja
	@$(NINJA) -C build quick

aarch64: quick build/aarch64/build.ninja
	@$(NINJA) -C build/aarch64 quick

# build/debug/bin/mlir-tjit, with assertions and sanitizers.
debug: quick build/debug/build.ninja
	@$(NINJA) -C build/debug quick

run: all
	build/bin/mlir-tjit $(EXAMPLE) --stats

test: all aarch64
	@scripts/setup test
	@$(NINJA) -C build unit-tests
	@$(NINJA) -C build/aarch64 unit-tests
	@scripts/run-tests --jobs $(JOBS) $(SUITES)

lint: all
	@scripts/setup lint
	@JOBS=$(JOBS) scripts/lint

install: all
	@cmake --install build --prefix '$(PREFIX)'

clean:
	rm -rf build

build/build.ninja:
	@scripts/setup build
	@$(CONFIGURE) -B build

build/aarch64/build.ninja:
	@scripts/setup cross
	@$(CONFIGURE) -B $(@D) $(FROM_HOST) \
		$(if $(filter aarch64,$(HOST)),,--toolchain '$(CURDIR)/cmake/aarch64.cmake')

build/debug/build.ninja:
	@$(CONFIGURE) -B $(@D) $(FROM_HOST) -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS='$(SANITIZE)'
