VERSION := $(shell sed -n 's/^.define BOX_VERSION "\(.*\)"/\1/p' include/box/release.h)
PREFIX ?= /usr/local
BUILD ?= build
PKG_CONFIG ?= pkg-config

BUILD_PACKAGES := build-essential pkg-config git scdoc libgit2-dev libsqlite3-dev uuid-dev \
	libarchive-dev libseccomp-dev libinih-dev libjansson-dev libevent-dev libcurl4-openssl-dev libtoml11-dev \
	nettle-dev zlib1g-dev libvterm-dev
TEST_PACKAGES := bats parallel libcmocka-dev clang clang-format clang-tidy libclang-rt-dev shellcheck flake8 \
	attr btrfs-progs bubblewrap cargo curl fish gdb git-lfs gnupg hyperfine inotify-tools iproute2 jq keyutils less \
	openssh-client openssl procps rsync python3 python3-venv socat sqlite3 strace time tmux uidmap zsh zstd

CONTAINER_PACKAGES := aardvark-dns busybox-static crun docker-compose iptables netavark podman runc slirp4netns uidmap
KERNEL_PACKAGES := btrfs-progs busybox-static cpio e2fsprogs fakeroot kmod mmdebstrap qemu-system-x86 xfsprogs xz-utils

LIGHT_LIBS := sqlite3 uuid libseccomp inih jansson
HEAVY_LIBS := $(LIGHT_LIBS) libgit2 libarchive nettle zlib
GATEWAY_LIBS := libevent libcurl jansson nettle

DEBUG_INFO ?= -g
CFLAGS ?= -O2 $(DEBUG_INFO) -D_FORTIFY_SOURCE=2
WERROR ?=
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wformat=2 \
	-Wno-format-nonliteral -Wundef -Wvla -Wwrite-strings -Wpointer-arith -Wimplicit-fallthrough $(WERROR)
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(HEAVY_LIBS) $(GATEWAY_LIBS) vterm 2>/dev/null))
COMPILE := $(LANGUAGE) $(WARNINGS) -pthread -fPIE -fstack-protector-strong -fstack-clash-protection \
	-ffunction-sections -fdata-sections $(CPPFLAGS) $(CFLAGS)
LINK := -pthread -pie -Wl,-z,relro,-z,now,--as-needed,--gc-sections $(CFLAGS) $(LDFLAGS)
libs = $(shell $(PKG_CONFIG) --libs $(1))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# Each program is its main and its commands; from the archive, the linker takes only what those call.
HEAVY_COMMANDS := $(wildcard $(patsubst %,src/cli/commands/%.c,apply choose* describe destroy diff* ls mcp pager \
	reset revert selection status* sync))
COMMANDS := $(wildcard src/cli/*.c src/cli/commands/*.c)
UI_COMMAND := src/cli/commands/ui.c
ARCHIVE_COMMANDS := src/cli/commands/export.c src/cli/commands/import.c
GIT_COMMANDS := $(filter-out $(UI_COMMAND) $(ARCHIVE_COMMANDS),$(COMMANDS))
LIBRARY := $(filter-out src/bin/% $(COMMANDS),$(wildcard src/*/*.c src/*/*/*.c))
MAINS := $(wildcard src/bin/*.c)
HELPERS := $(patsubst src/bin/%.c,$(BUILD)/libexec/box/%,$(filter-out src/bin/box.c,$(MAINS))) $(BUILD)/libexec/box/box-toml \
	$(BUILD)/libexec/box/box-sshd.so
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))
TEST_TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tools/%,$(wildcard tests/tools/*.c))
C_FILES = $(shell find src include tests -name '*.[ch]')
SCRIPTS = $(shell grep -rlE '^.!(/usr)?/bin/(env )?(ba)?(sh|ts)$$|^. shellcheck shell=' .ci hooks src tests)
PYTHON_FILES = $(sort $(shell find tests -name '*.py'; grep -rlE '^.!/usr/bin/(env )?python3' tests))
# The analyzer's budget for each function. Its usual one, 225000, takes many minutes.
ANALYZER := -Xclang -analyzer-config -Xclang max-nodes=$(if $(BOX_TEST_ALL),22500,5000)
# Linked in, as clang does by itself, the sanitizers start in two thirds of the time.
STATIC_SANITIZERS = $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan -static-libubsan)
JOBS = -j$(shell nproc)

.PHONY: all help deps test-deps test test-all test-programs asan lint format test-compat test-agents test-editors test-containers test-kernels test-root test-linux test-history fuzz bench clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/box $(HELPERS) ## build build/box, which runs from there

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 14

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/libbox.a: $(call objects,$(LIBRARY))
	@rm -f $@
	@$(AR) qcs $@ $^

define link
@mkdir -p $(@D)
@echo "  LD  $@"
@$(CC) $(LINK) $(filter %.o,$^) $(filter %.a,$^) $(if $(1),$(call libs,$(1))) -o $@
endef

$(BUILD)/bin/box: $(call objects,src/bin/box.c $(filter-out $(HEAVY_COMMANDS),$(GIT_COMMANDS))) $(BUILD)/libbox.a
	$(call link,$(LIGHT_LIBS))

$(BUILD)/libexec/box/box-git: $(call objects,src/bin/box-git.c $(GIT_COMMANDS)) $(BUILD)/libbox.a
	$(call link,$(HEAVY_LIBS))

$(BUILD)/libexec/box/box-archive: $(call objects,src/bin/box-archive.c $(ARCHIVE_COMMANDS) $(wildcard src/cli/*.c)) $(BUILD)/libbox.a
	$(call link,$(HEAVY_LIBS))

$(BUILD)/libexec/box/box-ui: $(call objects,src/bin/box-ui.c $(UI_COMMAND) $(wildcard src/cli/*.c)) $(BUILD)/libbox.a
	$(call link,$(HEAVY_LIBS) libevent)

$(BUILD)/libexec/box/box-gateway: $(call objects,src/bin/box-gateway.c) $(BUILD)/libbox.a
	$(call link,$(GATEWAY_LIBS))

# Every start of a sandbox pays for each library here.
$(BUILD)/libexec/box/box-init: $(call objects,src/bin/box-init.c) $(BUILD)/libbox.a
	$(call link,libseccomp jansson)

$(BUILD)/libexec/box/box-report: $(call objects,src/bin/box-report.c) $(BUILD)/libbox.a
	$(call link,jansson)

$(BUILD)/libexec/box/box-containers: $(call objects,src/bin/box-containers.c) $(BUILD)/libbox.a
	$(call link,jansson)

$(BUILD)/libexec/box/box-screen: $(call objects,src/bin/box-screen.c) $(BUILD)/libbox.a
	$(call link,libseccomp vterm)

$(BUILD)/libexec/box/box-watch: $(call objects,src/bin/box-watch.c) $(BUILD)/libbox.a
	$(call link,$(LIGHT_LIBS))

$(BUILD)/libexec/box/box-sudo: $(call objects,src/bin/box-sudo.c) $(BUILD)/libbox.a
	$(call link,)

# Git runs it for nearly every command.
$(BUILD)/libexec/box/box-fsmonitor: $(call objects,src/bin/box-fsmonitor.c) $(BUILD)/libbox.a
	$(call link,)

$(BUILD)/libexec/box/box-index: $(call objects,src/bin/box-index.c) $(BUILD)/libbox.a
	$(call link,$(LIGHT_LIBS) nettle)

$(BUILD)/libexec/box/box-probe: $(call objects,src/bin/box-probe.c) $(BUILD)/libbox.a
	$(call link,)

# Never sanitized, and without debugging data: nearly all of it is the library's templates, which are slow to build.
$(BUILD)/libexec/box/box-toml: src/bin/box-toml.cc
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(CXX) -std=c++17 -Wall -Wextra $(WERROR) -fPIE $(CPPFLAGS) $(filter-out -g -fsanitize=%,$(LINK)) $< \
		$(call libs,jansson) -o $@

# Never sanitized: it is loaded into sshd.
$(BUILD)/libexec/box/box-sshd.so: src/bin/preload/box-sshd.c include/box/remote_names.h
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(filter-out -fPIE -fsanitize=%,$(COMPILE)) -shared -fPIC -Wl,-z,relro,-z,now $< -ldl -o $@

$(BUILD)/box: $(BUILD)/bin/box
	@ln -sf bin/box $@

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libbox.a
	$(call link,$(HEAVY_LIBS) $(GATEWAY_LIBS) cmocka)

# Never sanitized: these run inside boxes, and under strace.
$(BUILD)/tools/%: tests/tools/%.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) -std=gnu11 -D_GNU_SOURCE -O1 -Wall $(WERROR) -pthread $< -o $@

# These are included with the assembler, which the dependency files do not see.
$(BUILD)/obj/src/land/revert/history.o: src/land/revert/rewrite.sh
$(BUILD)/obj/src/land/sync/git.o: $(wildcard src/land/sync/*.sh)
$(BUILD)/obj/src/mcp/tools.o: src/mcp/tools.json
$(BUILD)/obj/src/agent/preset.o: $(wildcard src/agent/*.ini)
$(BUILD)/obj/src/agent/hooks.o: $(wildcard src/agent/*.mjs)

apt_install = missing=$$(for p in $(1); do dpkg-query -Wf '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || \
	echo $$p; done); [ -z "$$missing" ] || { sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); $$sudo apt-get update -qq && \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; }

deps: ## install the build's packages (Debian, Ubuntu)
	@$(call apt_install,$(BUILD_PACKAGES))

test-deps: ## install those of the tests and linters too, and MORE_PACKAGES
	@$(call apt_install,$(BUILD_PACKAGES) $(TEST_PACKAGES) $(MORE_PACKAGES))

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

asan: $(BUILD)/libexec/box/box-toml
	@install -Dp $< $(BUILD)/asan/libexec/box/box-toml
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/asan PAGE_BUILDER=$(PAGE_BUILDER) test-programs \
		LDFLAGS='$(LDFLAGS) $(STATIC_SANITIZERS)' \
		CFLAGS='-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

test: ## unit and command-line tests: as a user, as root, and under the sanitizers; the main browser tests
	@$(MAKE) --no-print-directory $(JOBS) test-programs asan page page-tools
	@tests/run

test-all: ## the same with every test in every pass and a crash at every write, after a deeper lint
	@BOX_TEST_ALL=1 $(MAKE) --no-print-directory lint test

lint: $(call objects,$(LIBRARY) $(COMMANDS) $(MAINS)) ## clang-format, clang-tidy, shellcheck, flake8, warnings as errors, the design's rules
	@tests/module-order $(filter %.o,$^)
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)
	flake8 --extend-ignore=E203,E501 $(PYTHON_FILES)
	@echo $(filter %.c,$(C_FILES)) | xargs -P$(shell nproc) -n8 sh -c \
		'out=$$(clang-tidy --quiet "$$@" -- $(ANALYZER) $(WARNINGS) $(LANGUAGE) 2>&1) || { echo "$$out" | grep -A2 error:; exit 1; }' -

format: ## rewrite the C files and the page in the project's format
	clang-format -i $(C_FILES)

test-compat: test-programs ## what the release stored, and its own tests, against this build
	tests/compat/run

test-agents: test-programs ## the real agents, from npm, against a stand-in API
	tests/agents/run

test-editors: test-programs ## code-server, from conda-forge, over box ssh
	tests/editors/run

test-containers: test-programs ## podman, docker and compose files in a --root box (root)
	@$(call apt_install,$(CONTAINER_PACKAGES))
	tests/containers/run

test-kernels: all $(TEST_TOOLS) ## power cuts and limits on Debian's kernels, in QEMU (KERNELS, FILE_SYSTEMS, CASES)
	@$(call apt_install,$(KERNEL_PACKAGES))
	BUILD=$(BUILD) tests/kernels/run
	$(if $(CASES),,BUILD=$(BUILD) tests/kernels/session)

test-root: test-programs ## PostgreSQL in a --root box on a fresh Debian, and all containment tests as a box's root (root)
	@$(call apt_install,mmdebstrap)
	tests/root/run
	BOX_TEST_ALL=1 tests/run sudo
	BOX_TEST_ALL=1 tests/run user root root-files root-losing root-ui
	BOX_TEST_ALL=1 tests/run root root root-files

test-linux: all ## the whole cycle, and ten forks, on the Linux source
	tests/linux/run

test-history: all ## 500 seeds of landing and syncing history, against git
	cd $(BUILD) && PATH=$$PWD/bin:$$PATH python3 -B $(CURDIR)/tests/models/history.py 1 500

fuzz: ## libFuzzer on the parsers (FUZZ_SECONDS each)
	tests/fuzz/run

bench: test-programs page-tools ## speed and memory, as ratios to peers in the same run
	tests/with-subids tests/bench/run; missed=$$?; tests/run ui bench.mjs && exit $$missed

clean: ## remove what was built
	rm -rf $(BUILD)

include src/ui/page/page.mk
-include src/package/package.mk
-include $(patsubst %.o,%.d,$(call objects,$(LIBRARY) $(COMMANDS) $(MAINS) $(wildcard tests/unit/*.c)))
