# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Each kind of real kernel fault fails a run.

. tools/tests/tap.sh

# with_fault FAULT OPTION...
with_fault() {
	fault=$1
	shift
	tools/vm/run --module tools/tests/faulty "$@" -- \
		sh -c "insmod /modules/faulty.ko fault=$fault; true"
}

leak_is_found() {
	echo 'insmod /modules/faulty.ko fault=leak; echo 1..1; echo ok 1' >"$tmp/leaks.sh"
	tools/tests/run --logs "$tmp/logs" --kernel debug --script "$tmp/leaks.sh" device |
		grep 'FAIL.*kmemleak.sh'
}

check "no fault passes" with_fault none --kernel debug
check "an oops fails" fails_with "reported: BUG: kernel NULL" with_fault oops
check "a hang with interrupts off fails" fails_with "the VM hung" with_fault hang --cpus 1 --timeout 40
check "a KASAN report fails" fails_with "reported: BUG: KASAN" with_fault overflow --kernel debug
check "a leak fails" leak_is_found
check "a module that does not load fails" \
	fails_with "did not load" tools/vm/run --param pool_size=nonsense -- true

tap_done
