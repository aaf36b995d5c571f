# A thin front for Meson. BUILD is a folder directly under this one.
BUILD ?= build
MESON_OPTIONS ?=
PREFIX ?= /usr/local

.PHONY: all packages demo test install clean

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

install: all
	meson configure $(BUILD) --prefix $(PREFIX)
	meson install -C $(BUILD)

clean:
	rm -rf $(BUILD)
