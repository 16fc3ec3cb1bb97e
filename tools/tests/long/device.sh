# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The device tests that need more memory or time than the others' VM has.

# in_vm PROGRAM MEMORY: passes on its TAP.
in_vm() {
	flock build/.lock make -s "build/tests/device/$1" >&2 &&
		tools/vm/run --memory "$2" --timeout 3000 --add "build/tests/device/$1" -- \
			env CMOCKA_MESSAGE_OUTPUT=TAP FFPOOL_LARGE=1 FFPOOL_SEED="${FFPOOL_SEED:-1}" "$1"
}

in_vm test-large 6G && in_vm test-kill 6G && in_vm test-soak 1G
