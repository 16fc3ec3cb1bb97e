# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# kernels: stock
# Loading the module: its parameters, and what a bad one leaves behind.

. tools/tests/tap.sh

module=/modules/ffpool.ko
parameters=/sys/module/ffpool/parameters
tracing=/sys/kernel/tracing
stats=/sys/kernel/debug/ffpool/ffpool/stats

unload() {
	[ ! -d /sys/module/ffpool ] || rmmod ffpool
}

load() {
	unload && insmod "$module" "$@"
}

# gives LINE PARAMETER...: the pool's statistics have this line.
gives() {
	line=$1
	shift
	load "$@" && test -c /dev/ffpool && grep -x "$line" "$stats"
}

vmalloced() {
	awk '$1 == "VmallocUsed:" { print $2 }' /proc/meminfo
}

# refused MESSAGE PARAMETER...: the log says why, and nothing is left.
refused() {
	message=$1
	shift
	unload
	dmesg -c >/dev/null
	before=$(vmalloced)
	! insmod "$module" "$@" && dmesg | grep "ffpool: .*$message" &&
		[ ! -e /dev/ffpool ] && [ ! -e /sys/kernel/debug/ffpool ] &&
		[ ! -e /sys/module/ffpool ] && [ "$(vmalloced)" -lt $((before + 1024)) ]
}

reserved_with_vmalloc() {
	unload
	before=$(vmalloced)
	load pool_size=8M && [ "$(vmalloced)" -gt $((before + 8000)) ]
}

# Few kernels warn of this flag, but all pass it on when they allocate an area's descriptor.
vmalloc_is_not_told_to_retry() {
	unload
	: >"$tracing/trace" && echo kmem:kmalloc >"$tracing/set_event" && load pool_size=8M
	status=$?
	: >"$tracing/set_event"
	equal 0 "$status" &&
		grep 'call_site=__get_vm_area_node' "$tracing/trace" >"$tmp/areas" &&
		! grep __GFP_RETRY_MAYFAIL "$tmp/areas"
}

api_alone() {
	load pool_size=0 && [ ! -e /dev/ffpool ] && [ ! -e "${stats%/*}" ] &&
		insmod /modules/ffpool_irq.ko && rmmod ffpool_irq
}

offsets_of() {
	printf '%s\n' "$@" | ffpool replay --offsets -
}

# set_to PARAMETER VALUE: prints what it then holds.
set_to() {
	echo "$2" >"$parameters/$1" && cat "$parameters/$1"
}

bad_limit_changes_nothing() {
	! set_to file_limit lots && ! set_to file_limit -1 && ! set_to file_limit 99999999999G &&
		prints 2048 cat "$parameters/file_limit"
}

modinfo_explains() {
	modinfo -F parm "$module" >"$tmp/parameters"
	for name in pool_size layout private_limit file_limit; do
		grep "^$name:.*default" "$tmp/parameters" || return
	done
	prints GPL modinfo -F license "$module" && modinfo -F description "$module" | grep . &&
		prints "$(cat /sys/module/ffpool/version)" modinfo -F version "$module"
}

ram=$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)

check "the default pool has 64M" grep -x 'size 67108864' "$stats"
check "the default layout is compact" prints compact cat "$parameters/layout"
check "a file has no limit by default" prints 0 cat "$parameters/file_limit"
check "modinfo explains the module and each parameter" modinfo_explains
check "the size and the layout are read-only" \
	prints "444
444" stat -c %a "$parameters/pool_size" "$parameters/layout"
check "a limit can be changed, with a suffix" prints 2048 set_to file_limit 2K
check "a bad limit changes nothing" bad_limit_changes_nothing

check "a size rounds down" gives 'size 4096' pool_size=4103
check "the smallest pool loads" gives 'size 16' pool_size=16
check "a layout can be chosen" gives 'layout lazy' pool_size=4k layout=lazy private_limit=1G
check "a limit can be given" prints 1073741824 cat "$parameters/private_limit"
check "a bare pool has no overhead" gives 'overhead 0' pool_size=4k layout=bare
check "and serves all of itself" \
	prints "$(printf '%s\n' 8 16 -)" offsets_of 'a 0 1' 'a 1 4088' 'a 2 1'
check "the pool is vmalloc memory" reserved_with_vmalloc
if [ -d $tracing/events/kmem ]; then
	check "vmalloc gets no flag that it does not support" vmalloc_is_not_told_to_retry
else
	skip "vmalloc gets no flag that it does not support" "this kernel has no event tracing"
fi
check "a size of 0 loads the kernel API alone" api_alone

check "a word is no size" refused 'pool_size: expected a number' pool_size=big
check "a size under one block is refused" refused 'pool_size: .*less than one block' pool_size=24 layout=list
check "a size past the limit is refused" refused 'pool_size: .*\(large\|16 GiB\)' pool_size=17G
check "a size that wraps is refused" refused 'pool_size: .*large' pool_size=17179869185G
check "more than RAM is refused" refused 'pool_size: .*memory' "pool_size=$((ram + 1024))K"
check "an unknown layout is refused" refused 'layout: expected compact.* or bare' layout=best

if [ "${FFPOOL_LONG-}" ]; then
	for size in '' -1 1.5M 64MM 64X M '1 M'; do
		check "'$size' is no size" refused 'pool_size: expected' "pool_size=\"$size\""
	done
	check "nearly all RAM is refused" refused 'pool_size: .*memory' "pool_size=$((ram - 1024))K"
fi

tap_done
