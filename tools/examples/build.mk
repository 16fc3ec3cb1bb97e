# SPDX-License-Identifier: GPL-2.0-only

$(call objects,tools/examples/scenarios.c): override CPPFLAGS += -Itools/lib
$(B)/scenarios: $(call objects,tools/examples/scenarios.c) $(B)/libffpool.a
	$(LINK)

TOOLS += $(B)/scenarios
VM_PROGRAMS += $(B)/scenarios
DEVICE_MODULES += tools/examples/irq
