# SPDX-License-Identifier: GPL-2.0-only
# Reading and writing traces. Users of the archive link with -llzma.

TRACE_OBJS := $(call objects,$(wildcard tools/trace/*.c))

$(TRACE_OBJS): override CPPFLAGS += -Itools

$(B)/libtrace.a: $(TRACE_OBJS)
	$(call SAY,AR)
	$(Q)rm -f $@ && $(AR) rcsD $@ $^
