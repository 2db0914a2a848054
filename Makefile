# The targets are described in man/mcvision-internals.7, and installing in man/mcvision.7.

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# So that CC alone chooses the compiler and the machine to build for.
ifeq ($(origin CXX),default)
CXX = $(CC) -x c++
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter clean uninstall,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

CLANG := $(findstring clang,$(shell $(CC) --version 2>/dev/null))
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers $(if $(CLANG),-Wno-pass-failed)
PREPROCESS := -Ilib -D_GNU_SOURCE -DMCV_VERSION='"$(VERSION)"'
COMPILE = $(CC) -std=c11 -fopenmp -fno-math-errno -ffunction-sections -fdata-sections -MMD -MP \
	$(WARNINGS) $(PREPROCESS) $(CPPFLAGS) $(CFLAGS)
# Each shared library costs start-up time: libstdc++ and libgcc give few routines, so they are static, and libtiff is
# loaded on first use. libgomp is static so that lib/base/cli.c can configure it before it starts.
LINK = $(CC) -fopenmp -static-libgcc $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections,--as-needed
IMAGE_LIBS := -lpng -ljpeg -lexif -lz -lisal
LIBS := $(IMAGE_LIBS) -l:libstdc++.a $(if $(CLANG),,-l:libgomp.a) -lm $(LDLIBS)
# Expanded late, since cairo may be missing until `deps` has run.
CAIRO_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags cairo fontconfig))
CAIRO_LIBS = $(shell $(PKG_CONFIG) --libs cairo fontconfig)

# A file named *_kernel.c is compiled once for each instruction set: see lib/base/isa.h.
# The compiler may be missing until `deps` has run.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
ISAS := baseline $(if $(filter x86_64%,$(MACHINE)),avx2 avx512)
ISA_FLAGS_avx2 := -mavx2 -mfma -mbmi2
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl
KERNEL_FLAGS ?= -O3 -ffp-contract=fast -fno-trapping-math

KERNELS := $(wildcard lib/*/*_kernel.c)
PLAIN := $(filter-out $(KERNELS),$(wildcard lib/*/*.c))
LIBRARY := $(BUILD)/libmcvision.a
LIBRARY_OBJECTS := $(PLAIN:%.c=$(BUILD)/%.o) $(BUILD)/lib/base/charconv.o \
	$(foreach isa,$(ISAS),$(KERNELS:%.c=$(BUILD)/%.$(isa).o))
TOOLS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
CLI_TESTS := $(filter-out $(SKIP:%=tests/cli/%_test.sh),$(wildcard tests/cli/*_test.sh))
INJECTOR := $(BUILD)/tests/faults/inject.so
TEST_LOGS := $(CLI_TESTS:%.sh=$(BUILD)/%.log) $(UNIT_TESTS:=.log)
WITH_TOOLS := PATH="$(abspath $(BUILD))/bin:$$PATH"
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
# These tests take long, and add no code to what the others run.
RUN_ONCE := tutorial install recipes threads interchange
FUZZ ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SECONDS ?= 600
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: all deps demo pictures check check-baseline check-sanitizers check-threads fuzz coverage bench lint format clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS)

deps:
	@.ci/deps

demo: all
	@$(WITH_TOOLS) man/examples/demo.sh $(BUILD)/demo

pictures: all
	@$(WITH_TOOLS) man/pictures/make.sh man/pictures

check: $(TEST_LOGS)
	@tests/report.sh $^

check-baseline:
	@MCVISION_ISA=baseline $(MAKE) check SKIP='$(RUN_ONCE) faults'

check-sanitizers:
	@FAULTS=$${FAULTS:-3} $(MAKE) check BUILD=$(BUILD)/sanitizers SKIP='$(RUN_ONCE)' KERNEL_FLAGS=-ffp-contract=fast \
		CFLAGS='-O1 -g1 $(SANITIZE)'

check-threads:
	@$(MAKE) $(BUILD)/threads/tests/cli/threads_test.log BUILD=$(BUILD)/threads CC=clang \
		KERNEL_FLAGS=-ffp-contract=fast CFLAGS='-O1 -g1 -fsanitize=thread'
	@tests/report.sh $(BUILD)/threads/tests/cli/threads_test.log

# `make fuzz FUZZ=NAME` runs tests/fuzz/NAME_fuzz.c alone.
fuzz:
	@$(MAKE) $(FUZZ:%=$(BUILD)/fuzz/tests/fuzz/%_fuzz) BUILD=$(BUILD)/fuzz CC=clang KERNEL_FLAGS=-ffp-contract=fast \
		CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link $(SANITIZE)'
	@tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

# Kernels are counted once, as built for the baseline set. The report is made even if tests fail.
coverage:
	@rm -f $(BUILD)/coverage/lib/*/*.gcda
	-@MCVISION_ISA=baseline CK_TIMEOUT_MULTIPLIER=10 $(MAKE) check BUILD=$(BUILD)/coverage SKIP='install recipes tutorial interchange' \
		KERNEL_FLAGS=-ffp-contract=fast CFLAGS='-O1 --coverage -fprofile-update=single' CPPFLAGS=-DNDEBUG
	@rm -f $(BUILD)/coverage/lib/*/*.avx*.gc??
	@gcovr --branches --sort-uncovered --filter lib/ --gcov-ignore-parse-errors --output $(BUILD)/coverage/branches.txt \
		--print-summary $(BUILD)/coverage/lib
	@echo "Branches by file are in $(BUILD)/coverage/branches.txt"

bench: all
	@$(WITH_TOOLS) tests/bench/run.sh $(BENCH)

clean:
	rm -rf $(BUILD)

include packaging/install.mk

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo CC $<
	@$(COMPILE) -c -o $@ $<

define KERNEL_RULE
$(BUILD)/%.$(1).o: %.c | $(AFTER_DEPS)
	@mkdir -p $$(@D)
	@echo CC $$< "($(1))"
	@$$(COMPILE) $$(KERNEL_FLAGS) $(ISA_FLAGS_$(1)) -DMCV_ISA=$(1) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

$(BUILD)/%.o: %.cpp | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo CXX $<
	@$(CXX) -std=c++17 -fno-exceptions -MMD -MP -Wall -Wextra $(PREPROCESS) $(CPPFLAGS) $(CXXFLAGS) -c -o $@ $<

$(patsubst %.c,$(BUILD)/%.o,$(wildcard lib/models/*.c)): $(wildcard lib/models/*.model)

$(BUILD)/lib/graph/%.o $(BUILD)/cmd/mcgraph.o $(BUILD)/tests/unit/graph%.o: PREPROCESS += $(CAIRO_CFLAGS)
$(BUILD)/lint/%.tidy: PREPROCESS += $(CAIRO_CFLAGS)
$(BUILD)/bin/mcgraph $(BUILD)/tests/unit/graph% $(BUILD)/tests/fuzz/graph_fuzz: private LIBS += $(CAIRO_LIBS)

$(LIBRARY): $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/cmd/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@echo LINK $@
	@$(LINK) -o $@ $^ $(LIBS)

# GSL is the tests' oracle. It is under the GPL, so no tool links it.
$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(UNIT_SUPPORT) $(LIBRARY)
	@$(LINK) -o $@ $^ $$($(PKG_CONFIG) --libs check gsl) -ltiff $(LIBS)

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

# Without CFLAGS: it runs before a sanitizer is ready.
$(INJECTOR): tests/faults/inject.c
	@mkdir -p $(@D)
	@$(CC) -std=c11 -O1 -shared -fPIC $(WARNINGS) $(PREPROCESS) $(CPPFLAGS) -o $@ $< -ldl

$(BUILD)/tests/cli/faults_test.log: $(INJECTOR)

# A log ends with the test program's exit status, so that one failure does not hide the others.
$(BUILD)/tests/unit/%.log: $(BUILD)/tests/unit/% FORCE
	@$< >$@ 2>&1; echo "status $$?" >>$@

$(BUILD)/tests/cli/%.log: tests/cli/%.sh $(TOOLS) FORCE
	@mkdir -p $(@D)
	@$(WITH_TOOLS) bash $< >$@ 2>&1; echo "status $$?" >>$@

SOURCES := $(wildcard cmd/*.c lib/*/*.c)
C_FILES := $(SOURCES) $(wildcard tests/*/*.c)
ALL_CODE := $(C_FILES) $(wildcard lib/*/*.h lib/*/*.cpp tests/*/*.h)
SCRIPTS := $(wildcard .ci/run .ci/deps tests/*.sh tests/*/*.sh man/*.sh man/*/*.sh packaging/*.sh)

lint: $(C_FILES:%=$(BUILD)/lint/%.tidy) $(BUILD)/lint/lib/base/charconv.cpp.tidy $(SOURCES:%=$(BUILD)/lint/%.cppcheck)
	@clang-format --dry-run --Werror $(ALL_CODE)
	@shellcheck --external-sources $(SCRIPTS)
	@mandoc -Tlint -Wwarning $(wildcard man/*.[1357])

format:
	@clang-format -i $(ALL_CODE)

# The analyser's budget of paths is cut from 225,000 so that the whole tree takes minutes.
$(BUILD)/lint/%.tidy: % .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(if $(filter %.cpp,$<),-std=c++17,-std=c11 -fopenmp) $(PREPROCESS) \
		-Xclang -analyzer-config -Xclang max-nodes=20000 >$@ 2>&1 || { cat $@; exit 1; }

# cppcheck knows a function by its line, so it confuses those that one macro of simd.h defines.
$(BUILD)/lint/%.cppcheck: %
	@mkdir -p $(@D)
	@cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability --inline-suppr --std=c11 \
		--suppress=ctunullpointer:lib/base/simd.h -D__GNUC__ $(PREPROCESS) $<
	@touch $@

-include $(wildcard $(BUILD)/cmd/*.d $(BUILD)/lib/*/*.d $(BUILD)/tests/*/*.d)
