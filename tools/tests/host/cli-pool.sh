#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# ffpool's commands on a local pool.

. tools/tests/cli/helpers.sh
where=--local
. tools/tests/cli/any-pool.sh

hashes_match '*'

check 'a second chunk merges with the first' prints 'Block 0: used=1 size=4000
Block 1: used=1 size=4000
Block 2: used=0 size=112' \
	given 'a 0 4000;a 1 4000' replay --grow --layout boundary --size 4064 --blocks
check 'offsets pass 4 GiB' prints "$(printf '%s\n' 8 5000000016)" \
	given 'a 0 5000000000;a 1 8' replay --size 5G --offsets
check 'the peak of a recorded trace is the known one' \
	says '"peak_live_bytes": 3949541,' on_pool replay --json $traces/kernel-boot.rep.xz

# The holes that it leaves are too small to use, so the timed replay has to start again.
awk 'BEGIN {
	for (i = 0; i < 2000; i++) print "a " i " 1000\na " 2000 + i " 8"
	for (i = 0; i < 2000; i++) print "f " i
	for (i = 0; i < 2000; i++) print "a " i " 1016"
}' >"$tmp/sparse.rep"
check 'a trace that reaches far past its peak is counted once' \
	says '"failed": 0, "peak_live_bytes": 2048000, "peak_extent_bytes": 4096000,' \
	on_pool replay --json "$tmp/sparse.rep"

peak_megabytes() {
	python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)' "$BUILD/ffpool" "$@"
}
stays_small() {
	megabytes=$(peak_megabytes "$@") && echo "$megabytes MiB" && [ "$megabytes" -lt 200 ]
}
printf 'a 0 1000000000\na 1 8\na 2 8\nf 1\n' >"$tmp/large.rep"
check 'timing a large block does not fill it' stays_small replay --local --size 1G "$tmp/large.rep"
awk 'BEGIN { for (i = 0; i < 300000; i++) print "a", i, 8 }' >"$tmp/many.rep"
check 'the JSON of many blocks is not held in memory' stays_small map --local --json "$tmp/many.rep"

sabotaged() {
	printf 'a 0 64\nr 0 %s\n' "$1" | "$BUILD/tests/cli/ffpool-sabotaged" "$2" "$3" --local - >&2
}
check '--verify finds a changed byte' \
	fails_with 'operation 2: byte 3 of the block at 8 has changed' sabotaged 1001 replay --verify
check '--verify finds a damaged header' \
	fails_with 'the pool is damaged' sabotaged 1002 replay --verify
check 'check names the block that overflowed' \
	fails_with 'the block at 24 most likely ran over' sabotaged 1002 check --layout=list
check 'check reports damage in JSON' fails_with '"ok": false' sabotaged 1002 check --json

tap_done
