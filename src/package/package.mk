# Installing and packaging. The top Makefile includes this.

# dash, and zsh by default, leave the ~ of PREFIX=~/.local as it is.
expand_home = $(patsubst ~,$(HOME),$(patsubst ~/%,$(HOME)/%,$(1)))
prefix = $(call expand_home,$(PREFIX))
root = $(call expand_home,$(DESTDIR))$(prefix)

MAN_PAGES := $(patsubst docs/%.scd,$(BUILD)/man/%,$(wildcard docs/*.scd))
SAMPLE_HOOKS := $(filter-out %.md,$(wildcard hooks/*))

# What is installed, as MODE:SOURCE:DESTINATION below the prefix. `box` finds its helpers in ../libexec/box.
into = $(foreach file,$(2),$(1):$(file):$(3)/$(notdir $(file)))
INSTALLED = $(call into,755,$(HELPERS),libexec/box) \
	$(call into,755,$(BUILD)/bin/box,bin) \
	$(call into,644,$(filter %.1,$(MAN_PAGES)),share/man/man1) \
	$(call into,644,$(filter %.5,$(MAN_PAGES)),share/man/man5) \
	$(call into,755,$(SAMPLE_HOOKS),share/box/hooks) \
	$(call into,644,README.md,share/doc/box) \
	$(call into,644,$(wildcard docs/*.md),share/doc/box/docs)
OWN_DIRECTORIES := libexec/box share/box/hooks share/box share/doc/box/docs share/doc/box
each_installed = printf '%s\n' $(INSTALLED) | while IFS=: read -r mode source destination; do $(1) || exit; done

.PHONY: man install uninstall

man: $(MAN_PAGES) ## the man pages, in build/man

$(BUILD)/man/%: docs/%.scd
	@mkdir -p $(@D)
	@echo "  MAN $@"
	@scdoc <$< >$@

install: all man ## install below PREFIX (/usr/local; ~/.local needs no root) and DESTDIR
	@$(call each_installed,install -D -m $$mode $$source "$(root)/$$destination")
	@echo "Installed $(root)/bin/box"

uninstall: ## remove what install put there; boxes and config stay
	@$(call each_installed,rm -f "$(root)/$$destination")
	@for dir in $(OWN_DIRECTORIES); do \
		[ ! -d "$(root)/$$dir" ] || rmdir --ignore-fail-on-non-empty "$(root)/$$dir"; done
