# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# TAP for shell tests. Source it from the top of the tree, make checks, and
# end with tap_done. $tmp is a scratch directory that is removed at exit.

tap_count=0
tap_failed=0
tmp=$(mktemp -d) || exit
trap 'rm -rf "$tmp"' EXIT

# check PROMISE COMMAND [ARG]...: passes if COMMAND succeeds. COMMAND runs in
# a subshell, and its output is shown only if it fails.
check() {
	tap_count=$((tap_count + 1))
	if (shift && "$@") >"$tmp/tap-output" 2>&1; then
		printf 'ok %d - %s\n' "$tap_count" "$1"
	else
		tap_failed=$((tap_failed + 1))
		printf 'not ok %d - %s\n' "$tap_count" "$1"
		awk '{ print "# " $0 }' "$tmp/tap-output"
	fi
}

# skip PROMISE REASON
skip() {
	tap_count=$((tap_count + 1))
	printf 'ok %d - %s # SKIP %s\n' "$tap_count" "$1" "$2"
}

tap_done() {
	echo "1..$tap_count"
	exit $((tap_failed != 0))
}

# The rest are commands for check.

# equal EXPECTED ACTUAL
equal() {
	[ "$1" = "$2" ] && return
	printf 'expected: %s\n     got: %s\n' "$1" "$2"
	return 1
}

# prints EXPECTED COMMAND [ARG]...: succeeds with this standard output.
prints() {
	tap_got=$(shift && "$@") || {
		printf '%s\nexit status %d\n' "$tap_got" $?
		return 1
	}
	equal "$1" "$tap_got"
}

# fails_with TEXT COMMAND [ARG]...: fails, with TEXT on standard error. Death
# by a signal does not count, and that is how a sanitizer's report ends.
fails_with() {
	(shift && "$@") 2>"$tmp/tap-errors"
	tap_status=$?
	cat "$tmp/tap-errors"
	echo "exit status $tap_status; expected a failure that says: $1"
	[ $tap_status -ne 0 ] && [ $tap_status -lt 128 ] &&
		grep -qF -- "$1" "$tmp/tap-errors"
}
