# SPDX-License-Identifier: GPL-2.0-only
# The module's heap, built for a process. Its users add -Imodule -Itools.

HEAP_OBJS := $(call objects,$(wildcard module/heap/*.c tools/host/*.c))
$(HEAP_OBJS): override CPPFLAGS += -Imodule

$(B)/libheap.a: $(HEAP_OBJS)
	$(call SAY,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^
