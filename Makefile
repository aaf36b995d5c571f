# A thin front for Meson. BUILD is a folder directly under this one.
BUILD ?= build
MESON_OPTIONS ?=
PREFIX ?= /usr/local
DIST ?= dist
PYTHON ?= python3
INSTALLED ?= $(BUILD)/installed.txt
INSTALL_LOG = $(BUILD)/meson-logs/install-log.txt

.PHONY: all packages demo test races fuzz bench install uninstall deb wheel clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD)

$(BUILD)/build.ninja: | packages
	meson setup $(BUILD) $(MESON_OPTIONS)

packages:
	@scripts/install-packages scripts/packages.txt

demo: all
	$(BUILD)/lowtide analyze examples/conversation.txt --format table

# `make test ONLY=pattern` runs the tests whose names match.
test: all
	@scripts/install-packages tests/packages.txt
	@ninja -C $(BUILD) test-programs
	@tests/run $(BUILD) '$(ONLY)'

# The pool, the servers and the parallel jobs under ThreadSanitizer, which sees into the portable kernels alone.
races:
	@LOWTIDE_KERNELS=portable $(MAKE) --no-print-directory test BUILD=build-races \
		MESON_OPTIONS='-Db_sanitize=thread -Db_lundef=false -Doptimization=1 -Dc_args=-g1' \
		ONLY='$(or $(ONLY),^/races/|^/pool/runs|^/corpus/rows_keep_their_order)'

# `make fuzz ONLY=pattern SECONDS=60` runs the libFuzzer targets whose names match, each for that long.
SECONDS ?= 600
CCACHE = $(shell command -v ccache)
fuzz: build-fuzz/build.ninja
	@ninja -C build-fuzz tests/lowtide-fuzz
	@tests/fuzz/run build-fuzz $(SECONDS) '$(ONLY)'

build-fuzz/build.ninja: | packages
	@scripts/install-packages tests/fuzz/packages.txt
	CC="$(CCACHE) clang" CXX="$(CCACHE) clang++" meson setup build-fuzz --native-file tests/fuzz/clang.ini

# `make bench DATA=folder` rewrites the table of docs/benchmarks.md; ONLY=row,... rewrites just those rows.
bench: all
	LOWTIDE_BUILD=$(abspath $(BUILD)) $(PYTHON) bench/table.py '$(DATA)' --only='$(ONLY)'

install: all
	meson configure $(BUILD) --prefix $(PREFIX)
	meson install -C $(BUILD) --quiet
ifeq ($(DESTDIR),)
	@cp $(INSTALL_LOG) $(INSTALLED)
	@[ "$$(id -u)" != 0 ] || ldconfig
endif

# Tests and packages install into folders of their own, which overwrites Meson's log.
uninstall:
	@[ -f $(INSTALLED) ] || { echo "Nothing was installed from $(BUILD)." >&2; exit 1; }
	@cp $(INSTALLED) $(INSTALL_LOG)
	ninja -C $(BUILD) uninstall
	@rm $(INSTALLED)
	@[ "$$(id -u)" != 0 ] || ldconfig

deb:
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb
	mkdir -p $(DIST)
	packaging/make-deb $(BUILD)/deb $(DIST)

wheel:
	LOWTIDE_WHEEL_BUILD=$(BUILD) python3 -m pip wheel --no-deps --wheel-dir $(DIST) .

clean:
	rm -rf $(BUILD)
