# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Usage, in the VM: sh tools/tests/kunit.sh [effort=N] [seed=N]
#
# Runs the KUnit suites, whose results go to the kernel's log, and prints how
# many there were. Fails if they leave memory behind.

set -e

# Let ffpool_faults fail any allocation, without a stack dump for each.
for injector in /sys/kernel/debug/failslab /sys/kernel/debug/fail_page_alloc; do
	[ -d $injector ] || continue
	echo N >$injector/ignore-gfp-wait
	echo 0 >$injector/verbose
	[ ! -e $injector/min-order ] || echo 0 >$injector/min-order
done

# At its default of one access in 4000, KCSAN misses a walk that takes no lock.
[ ! -d /sys/module/kcsan ] || echo 150 >/sys/module/kcsan/parameters/skip_watch

# stty waits until all is sent.
send_log() {
	dmesg >/dev/console && stty -F /dev/console -echo
}

# The lockdep of 6.1 objects to the console's lock in an interrupt or under a raw lock.
# That catches an error which ffpool logs there, but also the kernel's own warning
# that a timer was slow. So only errors go out at once, and the whole log at the end.
if [ "$FFPOOL_KERNEL" = debug-6.1 ]; then
	dmesg -c >/dev/null
	dmesg -n 4
	echo N >/sys/module/printk/parameters/ignore_loglevel
	trap send_log EXIT
fi

insmod /modules/ffpool_kunit.ko "$@"
find /sys/kernel/debug/kunit -mindepth 1 -maxdepth 1 | wc -l
rmmod ffpool_kunit ffpool

! grep -qw kmemleak=off /proc/cmdline || exit 0
if [ -e /sys/kernel/debug/kmemleak ] && ! leaks=$(sh tools/tests/kmemleak.sh); then
	echo "$leaks" >&2
	exit 1
fi
