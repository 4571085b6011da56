# The page of `box ui`: building, checking and formatting it. The top Makefile includes this.

PAGE := src/ui/page
PAGE_OUT := $(BUILD)/share/box/ui
# Two sets of npm packages: the few that build the page, and all, for the linters and the tests.
PAGE_BUILDER ?= $(BUILD)/npm/builder
PAGE_TOOLS := $(BUILD)/npm/tools
PAGE_SOURCES := $(shell find $(PAGE))
PAGE_ENTRIES := main=$(PAGE)/main.tsx early=$(PAGE)/early.ts \
	$(addprefix syntax-worker=,$(wildcard $(PAGE)/review/syntax/worker.ts))
PAGE_CHECKED := $(PAGE) $(wildcard tests/ui src/agent/*.mjs)
NPM ?= npm
OLDEST_NODE := 18

BUILD_PACKAGES += $(if $(shell command -v $(NPM)),,npm)
# Ubuntu has Chromium only as a snap. There the tests use one that is on PATH, or say that they skip.
TEST_PACKAGES += $(if $(findstring ID=debian,$(file </etc/os-release)),chromium-headless-shell)

.PHONY: page page-tools lint-page format-page test-ui ui-picture

npm_install = mkdir -p $(@D) && rm -f $@ && cp $^ $(@D) && echo "  NPM $(@D)" && \
	(cd $(@D) && $(NPM) ci --ignore-scripts --prefer-offline --no-audit --no-fund --no-update-notifier \
		--fetch-retries=0 --loglevel=error $(1) >/dev/null) && touch $@
# Imports are looked for above the file that has them, so the tools work on a copy beside node_modules.
copy_beside = rm -rf $(1)/src $(1)/tests && cp -r --parents $(2) $(1)
page_missing = echo "The page of 'box ui' is not built: $(1). Every other command works. $(2), and run make again." >&2

all asan: $(PAGE_OUT)/index.html

$(PAGE_BUILDER)/installed: $(PAGE)/package.json $(PAGE)/package-lock.json
	@if ! command -v $(NPM) >/dev/null; then $(call page_missing,npm is missing,Install npm ('make deps' does)); \
	elif ! node -e 'process.exit(parseInt(process.versions.node) >= $(OLDEST_NODE) ? 0 : 1)'; then \
		$(call page_missing,it needs Node.js $(OLDEST_NODE) or later,Put one first on PATH (see docs/install.md)); \
	else $(call npm_install,--omit=dev) || $(call page_missing,npm could not fetch its packages,Check the network); fi

$(PAGE_TOOLS)/installed: $(PAGE)/package.json $(PAGE)/package-lock.json
	@$(call npm_install,--include=dev)

$(PAGE_OUT)/index.html: $(PAGE_BUILDER)/installed $(PAGE_SOURCES)
	@[ -e $< ] || exit 0; echo "  WEB $(@D)" && rm -rf $(@D) && $(call copy_beside,$(<D),$(PAGE)) && \
	(cd $(<D) && node_modules/.bin/esbuild $(PAGE_ENTRIES) --bundle --format=esm --minify \
		--external:./early.js --loader:.woff2=file --log-level=warning --outdir=$(abspath $(@D))) && \
	(cd $(<D)/node_modules && find * -maxdepth 2 -iname 'licen[cs]e*' ! -path '*esbuild*' | LC_ALL=C sort | \
		xargs tail -n +1) >$(@D)/licenses.txt && \
	cp $(PAGE)/*.svg $(PAGE)/index.html $(@D)

page: $(PAGE_OUT)/index.html ## the page of box ui alone; fails if it cannot be built
	@test -e $<

page-tools: $(PAGE_TOOLS)/installed

prettier = $(PAGE_TOOLS)/node_modules/.bin/prettier --log-level=warn --config $(PAGE)/prettier.config.mjs

lint-page: page-tools ## prettier and eslint on all TypeScript and JavaScript, and tsc on the page and the agents' plugins
	@$(call copy_beside,$(PAGE_TOOLS),$(PAGE_CHECKED))
	cd $(PAGE_TOOLS) && node_modules/.bin/tsc -p $(PAGE)
	cd $(PAGE_TOOLS) && node_modules/.bin/tsc --allowJs --checkJs --strict --noEmit --skipLibCheck --target es2023 \
		--module nodenext --types node src/agent/*.mjs
	cd $(PAGE_TOOLS) && node_modules/.bin/eslint --max-warnings 0 -c $(PAGE)/eslint.config.mjs $(PAGE_CHECKED)
	$(prettier) --check $(PAGE) $(wildcard tests/ui)

format-page: page-tools
	$(prettier) --write $(PAGE) $(wildcard tests/ui)

test-ui: test-programs page page-tools ## every test of the page, in Chromium
	BOX_TEST_ALL=1 tests/run ui

ui-picture: test-programs page page-tools ## take docs/ui.png again
	@dir=$$(mktemp -d) && trap 'rm -rf $$dir' EXIT && chmod a+wx $$dir && \
		BOX_TEST_PICTURES=$$dir tests/run ui picture.mjs && cp $$dir/ui.png docs/

lint: lint-page
format: format-page
