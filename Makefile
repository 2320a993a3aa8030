# make                  builds the commands and libcmf into target/release
# sudo make install     installs them under PREFIX, within DESTDIR if that is set
# sudo make uninstall   removes them
# make test, make test-platforms, make bench, make blender, make test-blender, make clean

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
LIBDIR ?= $(PREFIX)/lib
DATADIR ?= $(PREFIX)/share
# The importers that libcmf gets, out of obj, fbx, gltf, ply and stl. With images, it can decode those,
# and with gpu-images encode them for a GPU.
FEATURES ?=
# The commands' encoder for phones. Empty it on a processor other than x86-64 or aarch64.
COMMAND_FEATURES ?= astc

CARGO ?= cargo
LDCONFIG ?= ldconfig
# Root's environment may differ, and must find what was built.
export CARGO_TARGET_DIR := $(CURDIR)/target

OUT := target/release
CAPI := crates/cmf-capi
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SONAME := libcmf.so.$(firstword $(subst ., ,$(VERSION)))

.PHONY: all commands library install uninstall test test-platforms bench clean

all: commands library

commands:
	$(CARGO) build --release --locked -p columbus-cmf-cli --features "$(COMMAND_FEATURES)"
	$(OUT)/cmf generate $(OUT)/generated

# A build of its own, without the commands' importers.
library:
	$(CARGO) rustc --release --locked -p columbus-cmf-capi --crate-type staticlib --features "$(FEATURES)"
	$(CAPI)/package/link $(OUT)/libcmf.a $(OUT)/lib $(VERSION)
	cp -P --remove-destination $(OUT)/lib/libcmf.* $(OUT)

# Everything that is installed: $(call each_file,F) is a line of $(call F,MODE,SOURCE,DESTINATION) for each.
define each_file
$(call $1,755,$(OUT)/cmf,$(BINDIR)/cmf)
$(call $1,755,$(OUT)/bob,$(BINDIR)/bob)
$(call $1,644,$(CAPI)/include/cmf.h,$(INCLUDEDIR)/cmf.h)
$(call $1,644,$(OUT)/lib/libcmf.a,$(LIBDIR)/libcmf.a)
$(call $1,755,$(OUT)/lib/libcmf.so.$(VERSION),$(LIBDIR)/libcmf.so.$(VERSION))
$(call $1,644,$(CAPI)/package/cmf.pc.in,$(LIBDIR)/pkgconfig/cmf.pc)
$(call $1,644,$(CAPI)/package/cmf-config.cmake.in,$(LIBDIR)/cmake/cmf/cmf-config.cmake)
$(call $1,644,$(CAPI)/package/cmf-config-version.cmake.in,$(LIBDIR)/cmake/cmf/cmf-config-version.cmake)
$(call $1,644,$(CAPI)/package/cmf-add-models.cmake,$(LIBDIR)/cmake/cmf/cmf-add-models.cmake)
$(foreach page,cmf cmf-check cmf-info cmf-preview bob,
$(call $1,644,$(OUT)/generated/man/$(page).1,$(DATADIR)/man/man1/$(page).1))
$(foreach command,cmf bob,
$(call $1,644,$(OUT)/generated/completions/$(command).bash,$(DATADIR)/bash-completion/completions/$(command))
$(call $1,644,$(OUT)/generated/completions/_$(command),$(DATADIR)/zsh/site-functions/_$(command))
$(call $1,644,$(OUT)/generated/completions/$(command).fish,$(DATADIR)/fish/vendor_completions.d/$(command).fish))
endef

fill_in = sed -i $(foreach name,VERSION SONAME PREFIX BINDIR INCLUDEDIR LIBDIR,-e 's|@$(name)@|$(subst &,\&,$($(name)))|g') \
    -e 's|dir=$(PREFIX)/|dir=$${prefix}/|'
check_built = @test -f $2 || { echo "$2 is not built; run make first" >&2; exit 1; }
install_file = install -D -m $1 $2 "$(DESTDIR)$3"$(if $(filter %.in,$2), && $(fill_in) "$(DESTDIR)$3")
remove_file = rm -f "$(DESTDIR)$3"
refresh_loader = @if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then $(LDCONFIG); fi

# It builds nothing, because root often has no cargo.
install:
	$(call each_file,check_built)
	$(call each_file,install_file)
	ln -sf libcmf.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libcmf.so"
	$(refresh_loader)

uninstall:
	$(call each_file,remove_file)
	rm -f "$(DESTDIR)$(LIBDIR)/$(SONAME)" "$(DESTDIR)$(LIBDIR)/libcmf.so"
	rmdir "$(DESTDIR)$(LIBDIR)/cmake/cmf" 2>/dev/null || true
	$(refresh_loader)

test:
	$(CARGO) test --workspace

test-platforms:
	.ci/platforms

bench: export CMF_CORPUS ?= $(realpath ../shared)
bench: all
	$(CARGO) run --release -p columbus-cmf-bench -- $(SUITES)

clean:
	rm -rf target dist

-include blender/blender.mk
