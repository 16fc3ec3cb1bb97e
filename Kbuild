# SPDX-License-Identifier: GPL-2.0-only

# $(src) is relative in some kernels and absolute in others.
ffpool_dir := $(dir $(lastword $(MAKEFILE_LIST)))

# Out of tree there is no Kconfig: build the tests if the kernel can run them.
ifneq ($(KBUILD_EXTMOD),)
export CONFIG_FFPOOL := m
export CONFIG_FFPOOL_KUNIT_TEST := $(if $(CONFIG_KUNIT),m)
endif

subdir-ccflags-y := -I$(ffpool_dir)include -I$(ffpool_dir)module
ccflags-y := -DFFPOOL_VERSION='"$(shell cat $(ffpool_dir)VERSION)"'

heap := block cache check cold damage fit format heap hot lazy region resize stats walk
pool := alloc cache create debugfs deferred grow inspect memory resize trace wait
device := batch blocks file ioctl mmap owner transfer

obj-$(CONFIG_FFPOOL) += ffpool.o
ffpool-y := module/main.o $(heap:%=module/heap/%.o) $(pool:%=module/pool/%.o) \
	    $(device:%=module/device/%.o)

obj-$(CONFIG_FFPOOL_KUNIT_TEST) += kunit/
