# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# kernels: stock debug rt
# The example module allocates in hard interrupts and frees from its thread.

. tools/tests/tap.sh

tracing=/sys/kernel/tracing

run_example() {
	echo >"$tracing/trace"
	echo 1 >"$tracing/events/ffpool/enable"
	insmod /modules/ffpool_irq.ko || return
	head -n 100 "$tracing/trace_pipe" >"$tmp/events"
	echo 0 >"$tracing/events/ffpool/enable"
}

# all_events EVENT PATTERN: there are some, and each matches.
all_events() {
	grep " $1: pool=ffpool_irq " "$tmp/events" >"$tmp/$1" && ! grep -v "$2" "$tmp/$1"
}

every_packet_was_intact() {
	dmesg | grep 'ffpool_irq: .* received' | tail -n 1 |
		grep ' \([1-9][0-9]*\) received, \1 intact'
}

check "it loads and runs" run_example
check "it allocates in hard interrupts" all_events ffpool_alloc '\] ..[hH]'
check "it frees from its thread" all_events ffpool_free '^ *ffpool_irq-[0-9]* .*\] ..\.'
check "ffpool cannot be unloaded under it" fails_with "in use" rmmod ffpool
check "it unloads" rmmod ffpool_irq
check "every packet was intact and freed" every_packet_was_intact
check "its pool is gone" test ! -e /sys/kernel/debug/ffpool/ffpool_irq

tap_done
