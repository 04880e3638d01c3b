# make install, uninstall and dist. The program finds the rest from its own path
# (harness/base/places.c), so the prefix is compiled into nothing.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*SOMBENCH_VERSION "\(.*\)"/\1/p' harness/base/base.h)
under_prefix = $(call quote,$(DESTDIR)$(PREFIX)/$(1))
OWN_FOLDERS = libexec/sombench share/sombench share/doc/sombench
EXAMPLE = examples/my-som
EXAMPLE_FILES = .gitignore Makefile README.md gate.yaml som.c
EXAMPLE_WORKFLOW = $(EXAMPLE)/.github/workflows/performance.yml

# Copies files into a folder under the prefix: scripts stay executable, and all can read them.
define install_files
@install -d $(call under_prefix,$(1))
@for file in $(2); do \
  install -m "$$([ -x $$file ] && echo 755 || echo 644)" $$file $(call under_prefix,$(1)) || exit; \
done
endef

LIBRARY_FILES = include/sombench.h lib/$(SONAME) lib/libsombench.so lib/pkgconfig/sombench.pc

.PHONY: install install-library uninstall dist
# The loader finds a new library in /usr/local/lib only through its cache.
install-library: library
	$(call install_files,include,lib/sombench.h)
	$(call install_files,lib,$(BUILD)/$(SONAME))
	@ln -sf $(SONAME) $(call under_prefix,lib/libsombench.so)
	@install -d $(call under_prefix,lib/pkgconfig)
	@sed 's/@VERSION@/$(VERSION)/' lib/sombench.pc.in | \
	  install -m 644 /dev/stdin $(call under_prefix,lib/pkgconfig/sombench.pc)
	@$(if $(DESTDIR)$(filter-out /usr /usr/local,$(PREFIX)),true,[ "$$(id -u)" != 0 ] || ldconfig)
	@echo installed $(call under_prefix,lib/$(SONAME)) >&2

install: all install-library
	@rm -f $(call under_prefix,libexec/sombench)/worker-*
	$(call install_files,bin,$(BUILD)/sombench)
	$(call install_files,libexec/sombench,$(WORKERS:%=$(BUILD)/worker-%) $(BUILD)/sources.txt)
	$(call install_files,share/sombench/experiments,$(wildcard experiments/*.yaml))
	$(call install_files,share/sombench/datasets,$(wildcard datasets/*.py))
	$(call install_files,share/sombench/peers,$(wildcard peers/*.*))
	$(call install_files,share/sombench/$(EXAMPLE),$(addprefix $(EXAMPLE)/,$(EXAMPLE_FILES)))
	$(call install_files,share/sombench/$(EXAMPLE)/.github/workflows,$(EXAMPLE_WORKFLOW))
	$(call install_files,share/sombench/results/h100,results/h100/run.json results/h100/cells.jsonl)
	$(call install_files,share/man/man1,docs/sombench.1)
	$(call install_files,share/doc/sombench,README.md LICENSE)
	$(call install_files,share/doc/sombench/docs,$(wildcard docs/*.md))
	$(call install_files,share/doc/sombench/plots/figures,$(wildcard plots/figures/*))
	@echo installed $(call under_prefix,bin/sombench) >&2

uninstall:
	rm -f $(call under_prefix,bin/sombench) $(call under_prefix,share/man/man1/sombench.1)
	rm -f $(foreach file,$(LIBRARY_FILES),$(call under_prefix,$(file)))
	rm -rf $(foreach folder,$(OWN_FOLDERS),$(call under_prefix,$(folder)))

# The tracked files as they stand, with nothing of who packed them or when.
TARBALL = $(BUILD)/sombench-$(VERSION).tar.gz
dist:
	@[ -e .git ] || { echo 'make dist needs a git checkout' >&2; exit 1; }
	@mkdir -p $(BUILD)
	@git ls-files -z >$(BUILD)/dist-files
	@tar --create --gzip --file $(TARBALL) --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX \
	  --mtime=@$$(git log -1 --format=%ct) --transform 's,^,sombench-$(VERSION)/,S' \
	  --null --files-from $(BUILD)/dist-files
	@echo $(TARBALL)
