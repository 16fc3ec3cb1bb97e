# SPDX-License-Identifier: GPL-2.0-only
# Installing and packaging. packaging/install says what goes where; the
# directories that it names reach it through the environment.

INSTALLER = B='$(B)' KDIR='$(KDIR)' PRELOAD_DIR='$(PRELOAD_DIR)' LIB_FILE=$(LIB_FILE) \
	    LIB_SONAME=$(LIB_SONAME) packaging/install

.PHONY: install install-tools uninstall deb reference

install: all ## install the module for KDIR, and the rest under PREFIX (/usr/local)
	@$(INSTALLER) put tools module

install-tools: tools ## the same without the module; needs no root
	@$(INSTALLER) put tools

uninstall: ## remove what those two installed under PREFIX
	@$(INSTALLER) remove module tools

deb: ## Debian packages, in build/
	@packaging/deb

reference: ## write docs/kernel-reference.md from include/ffpool.h
	@mkdir -p $(B)
	@packaging/reference >$(B)/kernel-reference.md
	@mv $(B)/kernel-reference.md docs/
