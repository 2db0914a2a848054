# Installing and packaging: part of the Makefile.

PREFIX ?= /usr/local
# Only some shells expand the ~ of PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/mcvision
BASH_COMPLETIONS ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions
FISH_COMPLETIONS ?= $(DATADIR)/fish/vendor_completions.d

NAMES := $(notdir $(TOOLS))
SECTIONS := 1 3 5 7
DOCUMENTS := README.md CHANGELOG.md LICENSE
EXAMPLES := $(wildcard man/examples/*)
TARBALL := $(BUILD)/mcvision-$(VERSION).tar.gz
DISTRIBUTED := $(DOCUMENTS) Makefile .ci .clang-format .clang-tidy cmd debian lib man packaging tests

# Completions come from what the tools say of their options. A cross build needs native tools for that.
NATIVE_TOOLS ?= $(BUILD)/bin
# A program needs the OpenMP library of the compiler that built ours, whichever builds the program.
OPENMP_LIBS = $(if $(CLANG),-L$(shell $(CC) -print-resource-dir)/../.. -lomp,-lgomp)

.PHONY: install uninstall dist deb

# $(call put,MODE,FOLDER,FILES) and $(call take,FOLDER,FILES)
put = install -d "$(DESTDIR)$(strip $(2))" && install -m $(1) $(3) "$(DESTDIR)$(strip $(2))"
take = rm -f $(foreach file,$(notdir $(2)),"$(DESTDIR)$(strip $(1))/$(file)")

# For apropos. A package manager does this itself, and an index outside the system's folders is the user's to make.
INDEX_MANUAL = [ -n "$(DESTDIR)" ] || ! manpath -g 2>/dev/null | tr : '\n' | grep -qxF "$(MANDIR)" || mandb -q "$(MANDIR)"

install: all $(LIBRARY)
	@$(call put,755,$(BINDIR),$(TOOLS))
	@$(foreach n,$(SECTIONS),$(call put,644,$(MANDIR)/man$(n),$(wildcard man/*.$(n))) &&) true
	@$(call put,644,$(DOCDIR),$(DOCUMENTS))
	@$(call put,644,$(DOCDIR)/examples,$(filter-out %.sh,$(EXAMPLES)))
	@for file in $(filter %.sh,$(EXAMPLES)); do \
		$(call put,$$([ -x $$file ] && echo 755 || echo 644),$(DOCDIR)/examples,$$file) || exit; done
	@$(call put,644,$(LIBDIR),$(LIBRARY))
	@$(call put,644,$(INCLUDEDIR)/mcvision,lib/api/mcvision.h)
	@$(call put,644,$(INCLUDEDIR)/mcvision/base,lib/base/status.h)
	@printf '%s\n' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' 'Name: mcvision' \
		'Description: Monte Carlo integration of formulas, with error bars' 'Version: $(VERSION)' \
		'Cflags: -I"$${includedir}/mcvision"' \
		'Libs: -L"$${libdir}" -lmcvision $(IMAGE_LIBS) $(OPENMP_LIBS) -lstdc++ -lm -pthread' | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/mcvision.pc"
	@packaging/completions.sh $(NATIVE_TOOLS) "$(DESTDIR)$(BASH_COMPLETIONS)" "$(DESTDIR)$(ZSH_COMPLETIONS)" \
		"$(DESTDIR)$(FISH_COMPLETIONS)" $(NAMES)
	@$(INDEX_MANUAL) || true
	@echo "Installed in $(DESTDIR)$(PREFIX). Start with: man mcvision"

uninstall:
	@$(call take,$(BINDIR),$(NAMES))
	@$(foreach n,$(SECTIONS),$(call take,$(MANDIR)/man$(n),$(wildcard man/*.$(n))) &&) true
	@$(call take,$(DOCDIR),$(DOCUMENTS))
	@$(call take,$(DOCDIR)/examples,$(EXAMPLES))
	@$(call take,$(LIBDIR),$(LIBRARY))
	@$(call take,$(LIBDIR)/pkgconfig,mcvision.pc)
	@$(call take,$(INCLUDEDIR)/mcvision,mcvision.h)
	@$(call take,$(INCLUDEDIR)/mcvision/base,status.h)
	@$(call take,$(BASH_COMPLETIONS),$(NAMES))
	@$(call take,$(ZSH_COMPLETIONS),$(NAMES:%=_%))
	@$(call take,$(FISH_COMPLETIONS),$(NAMES:=.fish))
	@rmdir "$(DESTDIR)$(DOCDIR)/examples" "$(DESTDIR)$(DOCDIR)" "$(DESTDIR)$(INCLUDEDIR)/mcvision/base" \
		"$(DESTDIR)$(INCLUDEDIR)/mcvision" 2>/dev/null || true
	@$(INDEX_MANUAL) || true

# The same files give the same bytes: every file is dated as the release is.
dist:
	@mkdir -p $(BUILD)
	@tar --create --file $(TARBALL) --use-compress-program 'gzip -9n' --transform 's|^|mcvision-$(VERSION)/|' \
		--sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX --exclude-backups \
		--mtime="$$(sed -n 's/^ -- .*>  //p' debian/changelog | head -n 1)" $(DISTRIBUTED)
	@echo $(TARBALL)

# Built from the tarball, so that the checkout stays clean. With DEB_BUILD_OPTIONS set empty, the tests run too.
deb: dist
	@.ci/deps build-essential debhelper
	@rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb && tar -xzf $(TARBALL) -C $(BUILD)/deb
	@cd $(BUILD)/deb/mcvision-$(VERSION) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD \
		DEB_BUILD_OPTIONS="$${DEB_BUILD_OPTIONS-nocheck}" dpkg-buildpackage --no-sign
	@rm -rf $(BUILD)/deb/mcvision-$(VERSION)
	@ls $(BUILD)/deb/*.deb
