#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The tree inside a kernel's source, built in, and its suites under kunit.py.

. tools/tests/tap.sh

linux=$tmp/linux

adds_itself_once() {
	packaging/add-to-kernel "$linux" && packaging/add-to-kernel "$linux" &&
		equal 2 "$(cat "$linux/lib/Kconfig" "$linux/lib/Makefile" | grep -c ffpool)"
}
suites_pass() {
	cd "$linux" && tools/testing/kunit/kunit.py run --kunitconfig lib/ffpool --timeout 1800 \
		>"$tmp/kunit.log" 2>&1 || ! cat "$tmp/kunit.log"
}

check "the kernel's source is copied" cp -a "$(tools/vm/source)" "$linux"
check 'add-to-kernel can be run again' adds_itself_once
check 'kunit.py builds User-Mode Linux, and the suites pass' suites_pass
check 'cases ran' grep 'Ran [0-9]* tests: passed: [1-9]' "$tmp/kunit.log"

tap_done
