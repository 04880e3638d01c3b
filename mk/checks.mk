# Tests and lint.

TESTS = $(patsubst harness/tests/%.c,$(BUILD)/tests/%,$(wildcard harness/tests/test_*.c)) \
  $(BUILD)/tests/conformance
TEST_OBJECTS = $(call objects,harness/tests/support.c harness/tests/folders.c \
  harness/tests/repository.c) $(HARNESS_OBJECTS)
CONFORMANCE_SOURCES = $(filter-out %/faulty.c,$(wildcard impl/tests/*.c))
TEST_PYTHON ?= build/python/bin/python
TEST_LIBRARIES = $(HARNESS_LIBRARIES) $(call package_libraries,cmocka)

$(BUILD)/tests/test_%: $(BUILD)/obj/harness/tests/test_%.c.o $(TEST_OBJECTS)
	$(call link,$(TEST_LIBRARIES))
$(BUILD)/tests/test_library: TEST_LIBRARIES += $(BUILD)/$(SONAME) -Wl,-rpath,'$$ORIGIN/..'
$(BUILD)/tests/test_library: $(CUDA_BUILD)/$(SONAME) | library
$(BUILD)/tests/test_cpu_fast $(BUILD)/tests/test_cpu_searches: $(call objects_in,cpu_fast fast)
$(BUILD)/tests/test_cpu_amx: $(call objects_in,cpu_fast fast) $(call objects,harness/tests/plain_amx.c)
$(BUILD)/tests/test_conformance: | $(BUILD)/tests/conformance
$(BUILD)/tests/test_chunks: $(BUILD)/obj/impl/cuda_fast/chunks.c.o
$(BUILD)/tests/test_crew: $(BUILD)/obj/impl/cuda/crew.c.o
$(call objects,harness/tests/plain_amx.c): EXTRA = -Wno-psabi
$(call objects,$(CONFORMANCE_SOURCES)): EXTRA = $(HARNESS_INCLUDES)
$(BUILD)/tests/conformance: $(call objects,$(CONFORMANCE_SOURCES)) $(TEST_OBJECTS)
	$(call link,$(TEST_LIBRARIES))
$(BUILD)/tests/faulty/worker-cpu: $(call objects,impl/tests/faulty.c) $(call worker_objects,cpu)
	$(call link,$(call worker_libraries,cpu))

.PHONY: test test-programs test-plain test-python test-sanitized lint format
test-programs: all $(TESTS) $(BUILD)/tests/faulty/worker-cpu

test-plain: test-programs
	@failed=; for test in $(TESTS); do $$test || failed="$$failed $$test"; done; \
	  [ -z "$$failed" ] || { echo "failed:$$failed" >&2; exit 1; }

# Drivers and MPI leak on their own account, so the sanitized tree has the CPU worker alone.
test-sanitized:
	$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized WITHOUT='$(TOOLCHAINS)' test-plain

# The package and the library are built from a source package and installed, then that is removed.
test-python: $(BUILD)/sombench need-cpu
	@[ -x $(TEST_PYTHON) ] || { echo 'no $(TEST_PYTHON): run ci/setup test' >&2; exit 1; }
	SOMBENCH_WORKERS=$(abspath $(BUILD)) $(TEST_PYTHON) -m pytest -q -p no:cacheprovider python/tests

test: test-plain
	$(MAKE) --no-print-directory test-python
	$(MAKE) --no-print-directory test-sanitized

CODE = $(sort $(foreach type,c h cu cuh cpp cl,$(wildcard impl/*/*.$(type) harness/*/*.$(type) lib/*.$(type) peers/*.$(type))))
SCRIPTS = $(shell grep -rlE '^#!.*(ba)?sh$$' ci .ci)
PYTHON = $(shell find ci datasets experiments harness impl peers -name '*.py')
PACKAGE = $(wildcard python/*.py python/sombench/*.py)
# ci/setup puts the Python linters in build/linters where the machine has none.
linter = $(or $(wildcard build/linters/bin/$(1)),$(1))
LINT = $(BUILD)/lint

format:
	@clang-format -i $(CODE)
	@$(call linter,ruff) format --quiet --no-cache $(PYTHON) python

# One architecture is enough to find the warnings.
lint:
	@clang-format --dry-run --Werror $(CODE)
	shellcheck $(SCRIPTS)
	$(if $(shell command -v actionlint),actionlint -config-file ci/actionlint.yaml ci/workflow.yml \
	  $(EXAMPLE_WORKFLOW))
	$(call linter,ruff) check --no-cache --config peers/pyproject.toml $(PYTHON)
	$(call linter,ruff) check --no-cache python
	$(call linter,ruff) format --check --no-cache --config peers/pyproject.toml $(PYTHON)
	$(call linter,ruff) format --check --no-cache python
	$(call linter,mypy) --strict --config-file peers/pyproject.toml --cache-dir $(LINT)/mypy $(PYTHON)
	$(call linter,mypy) --strict --cache-dir $(LINT)/mypy-package $(PACKAGE)
	$(MAKE) --no-print-directory BUILD=$(LINT) WERROR=1 CUDA_ARCH=$(firstword $(NVCC_ARCHS)) tidy

# Whatever this machine can compile is tidied. A stamp depends on its object, and so on every
# header that the object does.
TIDIED = $(filter %.c.o %.cu.o %.cpp.o,$(HARNESS_OBJECTS) \
  $(foreach name,$(VARIANT_WORKER_NAMES),$(call worker_objects,$(name))) \
  $(if $(HAVE_cublas),$(call objects_in,ceilings)) \
  $(call objects,harness/cli/main.c impl/registry/registry.c peers/example.c \
  $(wildcard lib/*.c */tests/*.c)))
TIDY = clang-tidy --quiet $(lastword $(subst /obj/, ,$(<:.o=))) --
TIDY_INCLUDES = $(INCLUDES) $(LIBRARY_FLAGS) $(HARNESS_INCLUDES) $(CUDA_INCLUDES) $(MRMPI_INCLUDES)

.PHONY: tidy
tidy: test-programs $(sort $(TIDIED:%.o=%.tidy))
	@ci/rings $(sort $(TIDIED))

CPU_LIST = -DSOM_LINKED_LIST='"linked-cpu.h"'
$(call objects,impl/registry/registry.c): EXTRA = $(CPU_LIST)
$(call objects,impl/registry/registry.c): $(BUILD)/obj/linked-cpu.h
%.c.tidy: %.c.o .clang-tidy
	$(call say,tidy,$<)
	$(Q)$(TIDY) -std=c17 $(TIDY_INCLUDES) $(CPU_LIST) 2>/dev/null && touch $@

%.cpp.tidy: %.cpp.o .clang-tidy
	$(call say,tidy,$<)
	$(Q)$(TIDY) -std=c++17 $(TIDY_INCLUDES) 2>/dev/null && touch $@

# Clang 14 predates CUDA 13, and looks for a header that it no longer has.
%.cu.tidy: %.cu.o .clang-tidy
	$(call say,tidy,$<)
	$(Q)touch $(BUILD)/obj/texture_fetch_functions.h
	$(Q)$(TIDY) -std=c++17 $(INCLUDES) --cuda-path=$(CUDA_HOME) --cuda-host-only -nocudalib \
	  -Wno-unknown-cuda-version -D__CLANG_CUDA_TEXTURE_INTRINSICS_H__ \
	  -isystem $(CUDA_HOME)/include/cccl 2>/dev/null && touch $@
