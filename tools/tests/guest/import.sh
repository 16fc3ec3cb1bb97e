#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# kernels: stock
# From this kernel's own trace text to a pool that serves it.
. tools/tests/tap.sh

tracing=/sys/kernel/tracing

# capture EVENTS COMMAND...: the text goes to $tmp/events.
capture() {
	echo 4096 >"$tracing/buffer_size_kb" && echo global >"$tracing/trace_clock" &&
		: >"$tracing/trace" && echo "$1" >"$tracing/set_event" || return
	shift
	"$@" >"$tmp/output"
	status=$?
	: >"$tracing/set_event"
	cat "$tracing/trace" >"$tmp/events" && return "$status"
}

# number KEY: its first value in the JSON on standard input.
number() {
	grep -o "\"$1\": [0-9]*" | sed -n '1s/.* //p'
}

# fits_its_size OPERATIONS OPTION...: the import has at least OPERATIONS.
fits_its_size() {
	(shift && ffpool import -o "$tmp/trace" "$@" "$tmp/events") &&
		size=$(ffpool size --layout compact --json "$tmp/trace" | number pool_bytes) &&
		ffpool replay --size "$size" --json "$tmp/trace" >"$tmp/replay" &&
		cat "$tmp/replay" && equal 0 "$(number failed <"$tmp/replay")" &&
		[ "$(number ops <"$tmp/replay")" -ge "$1" ]
}

kmem_events_fit() {
	capture 'kmem:kmalloc kmem:kfree kmem:kmem_cache_alloc kmem:kmem_cache_free' \
		sh -c 'ffpool info && ls -lR /proc/sys/vm' && fits_its_size 200 &&
		fits_its_size 1 --module ffpool
}

# The import of a replay must place every block where the replay did.
own_events_come_back() {
	awk 'BEGIN {
		for (i = 0; i < 300; i++) {
			print "a", i, 1 + i * 37 % 900
			if (i % 3 == 2) print "r", i - 1, 1 + i * 53 % 2000 "\nf", i - 2
		}
	}' >"$tmp/first"
	capture 'ffpool:*' ffpool replay --offsets "$tmp/first" && fits_its_size 500 --pool ffpool &&
		prints "$(cat "$tmp/output")" ffpool replay --offsets "$tmp/trace"
}

if [ -d $tracing/events/kmem ]; then
	check "kmem events are imported, sized and replayed with no failure" kmem_events_fit
	check "the module's own events give back the trace that made them" own_events_come_back
else
	skip "kernel events are imported" "this kernel has no event tracing"
fi
tap_done
