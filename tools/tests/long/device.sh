# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The device tests that need more memory or time than the others' VM has.

# in_vm PROGRAM OPTION...: passes on its TAP.
in_vm() {
	program=build/tests/device/$1
	shift
	flock build/.lock make -s "$program" >&2 &&
		tools/vm/run --timeout 3000 --add "$program" "$@" -- env CMOCKA_MESSAGE_OUTPUT=TAP \
			FFPOOL_LARGE=1 FFPOOL_SEED="${FFPOOL_SEED:-1}" "${program##*/}"
}

in_vm test-large --memory 6G && in_vm test-kill --memory 6G && in_vm test-soak --cpus 1
