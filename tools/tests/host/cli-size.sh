#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# ffpool size.

. tools/tests/cli/helpers.sh
where=--local

# compact LINES FILTER [OPTION]...: what jq makes of the compact layout's row.
compact() {
	lines=$1 filter=$2
	shift 2
	given "$lines" size --json "$@" | jq -c ".layouts[0] | $filter"
}

failures() {
	on_pool replay --json --layout "$2" --size "$3" "$1" | jq .failed
}

is_tight() {
	on_pool size --json "$1" | jq -r '.layouts[] | "\(.layout) \(.pool_bytes)"' >"$tmp/sizes"
	equal 4 "$(wc -l <"$tmp/sizes")" || return
	while read -r layout size; do
		equal 0 "$(failures "$1" "$layout" "$size")" &&
			[ "$(failures "$1" "$layout" $((size - 8)))" -gt 0 ] || return
	done <"$tmp/sizes"
}
check 'each size runs the trace, and 8 bytes less do not' is_tight $traces/kernel-boot.rep.xz

figures='[.pool_bytes, .peak_block_bytes, .largest_block_bytes, .bound_bytes]'
check 'the bound counts whole blocks' \
	prints '[144,144,128,1152]' compact 'a 0 120;a 1 1;f 0;f 1' "$figures"
check 'the logarithm rounds up' prints '[136,136,136,1224]' compact 'a 0 121' "$figures"
check 'the bound counts both copies of a resize' \
	prints '[256,384,256,3456]' compact 'a 0 120;r 0 248' "$figures"
check 'the alignment counts' prints '[64,64,64,448]' compact 'a 0 1' "$figures" --align 64
check 'an empty trace needs the smallest pool' prints '[16,0,0,16]' compact '' "$figures"

# Each 16-byte stump pins a hole that is just too small for the next request.
stumps=$(awk 'BEGIN { for (i = 0; i < 200; i++) printf "a %d 4000;r %d 8;", i + 1, i }')
check 'the bound holds when blocks shrink in place' \
	prints '[true,true]' compact "a 0 4000;$stumps" '[.pool_bytes > 800000, .bound_bytes >= .pool_bytes]'

index_of() {
	on_pool stats --json --size "$1" | jq .index_bytes
}
check "both sizes come with their pool's index" \
	prints "[$(index_of 1M),$(index_of 21M)]" compact 'a 0 1048568' '[.index_bytes, .bound_index_bytes]'
check 'a bound above the largest pool is marked' says 'above the limit' given 'a 0 4000000000' size
check 'a refused 0 is named' says '(refuses 1 of size 0)' given 'a 0 0;a 1 8' size
check '--layout picks one' prints '"list"' compact 'a 0 8' .layout --layout list
check 'a request that no pool holds is named' \
	fails_with 'operation 2 asks for more' given 'a 0 8;a 1 18446744073709551615' size
check 'a trace that no pool holds is refused' \
	fails_with 'needs more than the largest pool' given 'a 0 9000000000;a 1 9000000000' size

tap_done
