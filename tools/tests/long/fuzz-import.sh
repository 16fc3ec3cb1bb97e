#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The reader of the kernel's trace text under libFuzzer, for FUZZ_SECONDS.
. tools/tests/tap.sh

fuzz() {
	flock build/.lock make build/tests/import/fuzz-import &&
		mkdir -p "$tmp/corpus" build/fuzz && cp tools/tests/import/*.txt "$tmp/corpus" &&
		build/tests/import/fuzz-import -max_total_time="${FUZZ_SECONDS:-180}" -timeout=20 \
			-max_len=2048 -verbosity=0 -artifact_prefix=build/fuzz/import- "$tmp/corpus"
}

if command -v clang >/dev/null; then
	check 'every text gives a valid trace' fuzz
else
	skip 'every text gives a valid trace' 'libFuzzer needs clang'
fi
tap_done
