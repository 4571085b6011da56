# Installing and packaging. The top Makefile includes this.

# dash, and zsh by default, leave the ~ of PREFIX=~/.local as it is.
expand_home = $(patsubst ~,$(HOME),$(patsubst ~/%,$(HOME)/%,$(1)))
prefix = $(call expand_home,$(PREFIX))
root = $(call expand_home,$(DESTDIR))$(prefix)

TEST_PACKAGES += man-db
MAN_PAGES := $(patsubst docs/%.scd,$(BUILD)/man/%,$(wildcard docs/*.scd))
PROFILE := share/box/apparmor/box
APPARMOR_ABI ?= $(if $(wildcard /etc/apparmor.d/abi/4.0),4.0,3.0)
profile_for_4.0 := -e 's|^abi <abi/3.0>|abi <abi/4.0>|' -e 's|^  . userns,|  userns,|'
ZSH_COMPLETIONS ?= share/zsh/site-functions
# The time that packages record, so that one commit always gives the same bytes.
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)

# What is installed, as MODE:SOURCE:DESTINATION below the prefix. `box` finds its helpers in ../libexec/box.
into = $(foreach file,$(2),$(1):$(file):$(3)/$(notdir $(file)))
INSTALLED = $(call into,755,$(HELPERS),libexec/box) \
	$(call into,755,$(BUILD)/bin/box,bin) \
	$(call into,644,$(filter %.1,$(MAN_PAGES)),share/man/man1) \
	$(call into,644,$(filter %.5,$(MAN_PAGES)),share/man/man5) \
	644:src/package/completion.bash:share/bash-completion/completions/box \
	644:src/package/completion.zsh:$(ZSH_COMPLETIONS)/_box \
	644:src/package/completion.fish:share/fish/vendor_completions.d/box.fish \
	644:src/package/apparmor.in:$(PROFILE) \
	$(call into,755,$(filter-out %.md,$(wildcard hooks/*)),share/box/hooks) \
	$(call into,644,$(wildcard hooks/*.md),share/box/hooks) \
	$(call into,644,README.md LICENSE,share/doc/box) \
	$(call into,644,$(wildcard docs/*.md docs/*.png),share/doc/box/docs)
# The page's files have names that change with their contents, so its directory is replaced whole.
PAGE_DIR := share/box/ui
OWN_DIRECTORIES := libexec/box share/box/hooks share/box/apparmor share/box share/doc/box/docs share/doc/box
each_installed = printf '%s\n' $(INSTALLED) | while IFS=: read -r mode source destination; do $(1) || exit; done

.PHONY: man install uninstall deb dist test-packages

$(BUILD)/libexec/box/box-complete: $(call objects,src/bin/box-complete.c src/cli/table.c) $(BUILD)/libbox.a
	$(call link,$(LIGHT_LIBS))

# Built with the rest where they can be, so that `sudo make install` leaves nothing of root's in the checkout.
all: $(if $(shell command -v scdoc),man)

man: $(MAN_PAGES) ## the man pages, in build/man

$(BUILD)/man/%: docs/%.scd
	@mkdir -p $(@D)
	@echo "  MAN $@"
	@scdoc <$< >$@

# AppArmor knows a program by its real path, so the profile gets the prefix with its links resolved.
install: all man ## install below PREFIX (/usr/local; ~/.local needs no root) and DESTDIR
	@$(call each_installed,install -D -m $$mode $$source "$(root)/$$destination")
	@real=$$(realpath -m "$(prefix)" | sed 's/[&|\\]/\\&/g') && \
		sed -i -e "s|@PREFIX@|$${real#/}|" $(profile_for_$(APPARMOR_ABI)) "$(root)/$(PROFILE)"
	@rm -rf "$(root)/$(PAGE_DIR)"
	@if [ -e $(BUILD)/$(PAGE_DIR)/index.html ]; then install -D -m 644 -t "$(root)/$(PAGE_DIR)" $(BUILD)/$(PAGE_DIR)/*; \
		else echo "The page of 'box ui' was not built, and so is left out." >&2; fi
	@echo "Installed $(root)/bin/box"

uninstall: ## remove what install put there; boxes and config stay
	@$(call each_installed,rm -f "$(root)/$$destination")
	@rm -rf "$(root)/$(PAGE_DIR)"
	@for dir in $(OWN_DIRECTORIES); do \
		[ ! -d "$(root)/$$dir" ] || rmdir --ignore-fail-on-non-empty "$(root)/$$dir"; done

deb: ## a Debian package, build/box_VERSION_ARCH.deb
	+@SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) src/package/debian/build $(VERSION) $(BUILD)

dist: ## the last commit's source, as build/box-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=box-$(VERSION)/ -o $(BUILD)/box-$(VERSION).tar.gz HEAD

test-packages: ## fresh Debians, a user's own prefix, other compilers and libgit2s, the oldest git (root)
	tests/packages/run
