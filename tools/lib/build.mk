# SPDX-License-Identifier: MIT OR GPL-2.0-only
# libffpool, static and shared, from the same position-independent objects.

LIB_SONAME := libffpool.so.0
LIB_FILE := libffpool.so.$(VERSION)
LIB_OBJS := $(call objects,$(wildcard tools/lib/*.c))

$(LIB_OBJS): override CFLAGS += -fPIC

$(B)/libffpool.a: $(LIB_OBJS)
	$(call SAY,AR)
	$(Q)rm -f $@ && $(AR) rcsD $@ $^

$(B)/$(LIB_FILE): private override LDFLAGS += -shared -Wl,-soname,$(LIB_SONAME) \
	-Wl,--version-script,tools/lib/libffpool.map
$(B)/$(LIB_FILE): $(LIB_OBJS) tools/lib/libffpool.map
	$(LINK)

$(B)/$(LIB_SONAME) $(B)/libffpool.so: $(B)/$(LIB_FILE)
	$(Q)ln -sf $(LIB_FILE) $@

TOOLS += $(B)/libffpool.a $(B)/$(LIB_SONAME) $(B)/libffpool.so
