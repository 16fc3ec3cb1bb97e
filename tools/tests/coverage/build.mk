# SPDX-License-Identifier: GPL-2.0-only

.PHONY: coverage
coverage: ## the lines and branches of module/ and tools/lib that the tests reach
	@tools/tests/coverage/run

# VARIANT=gcov: the tools, with only libffpool counting.
ifeq ($(VARIANT),gcov)
$(LIB_OBJS): override CFLAGS += -O0 --coverage
override LDFLAGS += --coverage
endif
