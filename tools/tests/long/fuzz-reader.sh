#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The trace reader under libFuzzer, for FUZZ_SECONDS, and at its limit of operations.

. tools/tests/tap.sh

fuzz() {
	flock build/.lock make build/tests/cli/fuzz-reader &&
		mkdir -p "$tmp/corpus" build/fuzz && cp tools/tests/cases/*.rep "$tmp/corpus" || return
	for seed in "$tmp"/corpus/file-*; do
		xz -0 -k "$seed" && iconv -t UTF-16 "$seed" >"$seed.utf16" || return
	done
	build/tests/cli/fuzz-reader -max_total_time="${FUZZ_SECONDS:-180}" -timeout=20 \
		-max_len=2048 -verbosity=0 -artifact_prefix=build/fuzz/reader- "$tmp/corpus"
}

endless() {
	yes 'a 0 8
f 0' | "$BUILD/ffpool" replay --local -
}

if command -v clang >/dev/null; then
	check 'no input breaks a promise of the reader' fuzz
else
	skip 'no input breaks a promise of the reader' 'libFuzzer needs clang'
fi
check 'an endless trace is refused at the limit' \
	fails_with ':100000001: the trace passes the limit' endless

tap_done
