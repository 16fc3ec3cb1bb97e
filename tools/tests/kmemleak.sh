# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The last test of a boot: what the others leaked is unreferenced by now.

. tools/tests/tap.sh

# kmemleak reports an object that is 5 s old and the same in two scans.
leaks() {
	echo scan >/sys/kernel/debug/kmemleak &&
		sleep 5 &&
		echo scan >/sys/kernel/debug/kmemleak &&
		cat /sys/kernel/debug/kmemleak
}

check "the tests leak no kernel memory" prints "" leaks
tap_done
