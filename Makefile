# The everyday commands, over CMake and Ninja. docs/building.md describes them.

JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
EXAMPLE ?= examples/mandelbrot.mlir
BASE ?= debian:12
FUZZ_SECONDS ?= 3600
FUZZERS ?= reader bytecode builder store saved
HOST := $(shell uname -m)
CROSS := aarch64 riscv64
LAUNCHER := $(if $(shell command -v ccache),-DCMAKE_C_COMPILER_LAUNCHER=ccache \
	-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING $(LAUNCHER) $(CMAKE_FLAGS)
NINJA := ninja -j$(JOBS)
FROM_HOST := -DTJIT_HOST_BUILD='$(CURDIR)/build'
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: all quick $(CROSS) debug run check test lint install package check-release clean
.PHONY: benchmark peer prepare-x86 $(CROSS:%=prepare-%) benchmark-x86 $(CROSS:%=benchmark-%) spec
.PHONY: benchmark-kernels benchmark-builder benchmark-spec viz container container-benchmark
.PHONY: benchmark-startup postgres postgres-install postgres-demo postgres-regress benchmark-db
.PHONY: lingodb benchmark-lingodb benchmark-models
.PHONY: dist check-dist wheel benchmark-python
.PHONY: fuzzers fuzz fuzz-programs
.NOTPARALLEL:

all: build/build.ninja
	@$(NINJA) -C build

# Only libtjit.a and mlir-tjit.
quick: build/build.ninja
	@$(NINJA) -C build quick

$(CROSS): %: quick build/%/build.ninja
	@$(NINJA) -C build/$@ quick

# build/debug/bin/mlir-tjit, with assertions and sanitizers.
debug: quick build/debug/build.ninja
	@$(NINJA) -C build/debug quick

# build/fuzz/bin/fuzz-NAME, the libFuzzer targets.
fuzzers: quick build/fuzz/build.ninja
	@$(NINJA) -C build/fuzz fuzzers

fuzz: fuzzers
	@for name in $(FUZZERS); do scripts/fuzz $$name -max_total_time=$(FUZZ_SECONDS) || exit; done

COMPARE := tests/fuzz/random/compare-with-llvm --corpus build/fuzz/corpus --jobs $(JOBS)

fuzz-programs: $(CROSS)
	@scripts/setup test
	@$(NINJA) -C build/riscv64 hwprobe
	$(COMPARE) programs --target x86_64 --count 100000
	$(COMPARE) focused --target x86_64 --count 10000
	$(COMPARE) csmith --target x86_64 --count 2000
	$(COMPARE) programs --target aarch64 --count 10000
	$(COMPARE) focused --target aarch64 --count 1000
	$(COMPARE) csmith --target aarch64 --count 200
	$(COMPARE) programs --target riscv64 --count 10000
	$(COMPARE) focused --target riscv64 --count 1000
	$(COMPARE) csmith --target riscv64 --count 200
	$(COMPARE) signatures --count 1000
	tests/fuzz/random/compare-vector-loops --command build/bin/mlir-tjit --count 50000
	tests/fuzz/random/compare-tensors --count 10000
	tests/fuzz/random/compare-networks --count 3000 --jobs $(JOBS)
	tests/fuzz/random/plant-faults

run: all
	build/bin/mlir-tjit $(EXAMPLE) --stats

# A guided build stays as it is: the check then has a folder of its own, and shares the templates.
STORED_GUIDED := $(shell sed -n 's/^TJIT_PROFILE_GUIDED:BOOL=//p' build/CMakeCache.txt 2>/dev/null)
CHECK_BUILD := $(if $(filter 0,$(or $(GUIDED),$(STORED_GUIDED))),build,build/check)

check: $(CHECK_BUILD)/build.ninja
	@scripts/setup check
	@TJIT_BUILD_CACHE='$(or $(TJIT_BUILD_CACHE),$(CURDIR)/build/templates/cache)' \
		$(NINJA) -C $(CHECK_BUILD) all unit-tests
	@scripts/run-tests --quick --build $(CHECK_BUILD) --jobs $(JOBS) $(SUITES)

test: all $(CROSS) peer postgres fuzzers wheel dist
	@scripts/setup test
	@$(NINJA) -C build unit-tests
	@for target in $(CROSS); do $(NINJA) -C build/$$target unit-tests || exit; done
	@scripts/run-tests --jobs $(JOBS) $(if $(PART),--part) $(SUITES)

lint: all postgres
	@scripts/setup lint python
	@$(NINJA) -C build fixed # for the headers that the example plug-in generates
	@JOBS=$(JOBS) scripts/lint

install: all
	@cmake --install build --prefix '$(PREFIX)'

# build/package/*.deb
package: all
	@scripts/setup package
	@cd build && cpack -B package

# build/dist/*.tar.gz
dist: build/build.ninja
	@scripts/setup dist
	@$(NINJA) -C build dist

check-dist: quick dist
	@scripts/setup debootstrap
	scripts/check-dist debian
	scripts/check-dist oldest

# build/wheel/*.whl
wheel: quick
	@scripts/setup python
	@rm -rf build/wheel
	@TJIT_BUILD=build /usr/bin/python3 -m pip wheel --quiet --no-build-isolation --no-deps --no-index \
		--wheel-dir build/wheel .

check-release: all
	@scripts/check-release

BENCH := /usr/bin/python3 -m bench
BENCH_FLAGS = $(if $(QUICK),--quick) $(SUITE:%=--suite=%) $(PROGRAMS:%=--programs=%) \
	$(if $(ONLY),--only='$(ONLY)') $(ROUNDS:%=--rounds=%) $(if $(LEVELS),--levels $(LEVELS))
SPEC_FLAGS = --spec='$(or $(SPEC_BENCHSPEC_FOLDER),$(error set SPEC_BENCHSPEC_FOLDER to its folder))'

benchmark: benchmark-$(or $(filter $(CROSS),$(HOST)),x86)

peer: quick
	@scripts/setup bench
	@$(NINJA) -C build mlir-peer

prepare-x86: peer
	@$(BENCH) prepare --target=x86_64 $(BENCH_FLAGS)

$(CROSS:%=prepare-%): prepare-%: peer %
	@$(BENCH) prepare --target=$* $(BENCH_FLAGS)

benchmark-x86: peer
	@$(BENCH) run --target=x86_64 $(BENCH_FLAGS)

$(CROSS:%=benchmark-%): benchmark-%: peer %
	@$(BENCH) run --target=$* $(BENCH_FLAGS)

benchmark-kernels: peer
	@$(BENCH) run --suite=kernels $(BENCH_FLAGS)

benchmark-startup: quick
	@$(BENCH) run --suite=startup $(BENCH_FLAGS)

benchmark-models: quick
	@scripts/setup bench
	@$(BENCH) run --suite=models --rounds=$(if $(QUICK),1,3) $(PEERS:%=--peers=%) $(BENCH_FLAGS)

benchmark-python: quick
	@scripts/setup python
	@$(BENCH) run --suite=python --rounds=$(if $(QUICK),1,3) $(PEERS:%=--peers=%) $(BENCH_FLAGS)

benchmark-builder: quick
	@$(NINJA) -C build builder-bench
	@build/bin/builder-bench $(ROUNDS)

spec: peer
	@$(BENCH) prepare $(SPEC_FLAGS) $(BENCH_FLAGS)

benchmark-spec: peer
	@$(BENCH) run $(SPEC_FLAGS) --rounds=1 $(BENCH_FLAGS)

POSTGRES := /usr/bin/python3 -m integrations.postgres.tools

DEBIAN_PG_CONFIG := /usr/lib/postgresql/15/bin/pg_config
PG_CONFIG ?= $(DEBIAN_PG_CONFIG)
FOUND_PG_CONFIG = $(if $(filter $(DEBIAN_PG_CONFIG),$(PG_CONFIG)),$(PG_CONFIG),$(abspath \
	$(or $(shell command -v '$(PG_CONFIG)'),$(error PG_CONFIG: there is no '$(PG_CONFIG)'))))

postgres: build/build.ninja
	@$(if $(filter $(DEBIAN_PG_CONFIG),$(PG_CONFIG)),scripts/setup postgres)
	@cmake build --log-level=WARNING -DTJIT_PG_CONFIG='$(FOUND_PG_CONFIG)' >/dev/null
	@$(NINJA) -C build tjit-postgres

postgres-install: postgres
	install -D -m 644 build/postgres/tjit.so "$(DESTDIR)$$('$(PG_CONFIG)' --pkglibdir)/tjit.so"

postgres-demo: postgres
	@$(POSTGRES) benchmark --scale=0.05 --rounds=2 --only='q0[1346]'

postgres-regress: postgres
	@$(POSTGRES) regress $(if $(SOURCE),--source='$(SOURCE)')

benchmark-db: postgres
	@$(POSTGRES) benchmark $(if $(QUICK),--scale=0.01 --rounds=1) $(SCALE:%=--scale=%) \
		$(ROUNDS:%=--rounds=%) $(MONEY:%=--money=%) $(WARM_UP:%=--warm-up=%) \
		$(if $(ONLY),--only='$(ONLY)') \
		--results=$(if $(QUICK)$(ONLY)$(MONEY)$(WARM_UP),build/bench/)results

lingodb: build/build.ninja
	@$(NINJA) -C build tjit-lingodb

benchmark-lingodb:
	@scripts/setup postgres
	@/usr/bin/python3 -m integrations.lingodb.tools \
		'$(or $(LINGODB_BUILD),$(error set LINGODB_BUILD to its build folder; see docs/lingodb.md))' \
		$(if $(QUICK),--scale=0.01 --rounds=1) $(if $(SCALE),--scale $(SCALE)) \
		$(ROUNDS:%=--rounds=%) $(THREADS:%=--threads=%) $(if $(ONLY),--only='$(ONLY)') \
		--results=$(if $(QUICK)$(ONLY),build/bench/)results

viz:
	@scripts/setup viz
	@$(BENCH) viz $(if $(QUICK),--quick)

container:
	podman build --build-arg BASE='$(BASE)' $(PODMAN_FLAGS) --tag mlir-tjit .

container-benchmark: container
	@mkdir -p results
	podman run --rm $(PODMAN_FLAGS) --volume '$(CURDIR)/results:/mlir-tjit/results:z' mlir-tjit \
		make benchmark viz QUICK=$(QUICK) SUITE='$(SUITE)'

clean:
	rm -rf build

# GUIDED=0 or GUIDED=1 configures again, and then holds until it is next given.
.PHONY: $(if $(GUIDED),build/build.ninja)
build/build.ninja:
	@scripts/setup build
	@$(CONFIGURE) -B build -DTJIT_PROFILE_GUIDED=$(or $(GUIDED),1)

build/check/build.ninja:
	@scripts/setup build
	@$(CONFIGURE) -B $(@D) -DTJIT_PROFILE_GUIDED=0

$(CROSS:%=build/%/build.ninja): build/%/build.ninja:
	@scripts/setup cross
	@$(CONFIGURE) -B $(@D) $(FROM_HOST) \
		$(if $(filter $*,$(HOST)),,--toolchain '$(CURDIR)/cmake/$*.cmake')

build/debug/build.ninja:
	@$(CONFIGURE) -B $(@D) $(FROM_HOST) -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS='$(SANITIZE)'

build/fuzz/build.ninja:
	@scripts/setup test
	@$(CONFIGURE) -B $(@D) $(FROM_HOST) -DTJIT_FUZZERS=ON -DCMAKE_C_COMPILER=clang-22 \
		-DCMAKE_BUILD_TYPE=Fuzz -DCMAKE_C_FLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link -gline-tables-only'
