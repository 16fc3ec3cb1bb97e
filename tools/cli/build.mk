# SPDX-License-Identifier: GPL-2.0-only
# The ffpool program.

CLI_OBJS := $(call objects,$(wildcard tools/cli/*.c))
CLI_PARTS := $(CLI_OBJS) $(B)/libtrace.a $(B)/libheap.a $(B)/libffpool.a
CLI_LDLIBS := -pthread -ljson-c -llzma

$(CLI_OBJS): override CPPFLAGS += -Itools -Imodule

$(B)/ffpool: private override LDLIBS += $(CLI_LDLIBS)
$(B)/ffpool: $(CLI_PARTS)
	$(LINK)

TOOLS += $(B)/ffpool
VM_PROGRAMS += $(B)/ffpool
HOST_PROGRAMS += $(B)/ffpool
