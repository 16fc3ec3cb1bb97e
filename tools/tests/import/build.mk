# SPDX-License-Identifier: GPL-2.0-only
# The fuzzer of `ffpool import`. It needs clang.

$(B)/tests/import/fuzz-import: tools/tests/import/fuzz-import.c $(wildcard tools/trace/*.[ch]) \
		$(addprefix tools/cli/,import-events.c transcript.c message.c output.c) \
		$(wildcard tools/cli/*.h)
	$(call SAY,LD)
	@mkdir -p $(@D)
	$(Q)clang $(CPPFLAGS) -Itools -O1 -g -fsanitize=fuzzer $(VARIANT_asan) -o $@ \
		$(filter %.c,$^) -llzma
