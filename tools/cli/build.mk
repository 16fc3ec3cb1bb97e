# SPDX-License-Identifier: GPL-2.0-only
# The ffpool program.

CLI_OBJS := $(call objects,$(wildcard tools/cli/*.c))

$(CLI_OBJS): override CPPFLAGS += -Itools -Imodule

$(B)/ffpool: private override LDLIBS += -pthread -ljson-c -llzma
$(B)/ffpool: $(CLI_OBJS) $(B)/libtrace.a $(B)/libheap.a $(B)/libffpool.a
	$(LINK)

TOOLS += $(B)/ffpool
VM_PROGRAMS += $(B)/ffpool
HOST_PROGRAMS += $(B)/ffpool
