# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# For the tests of ffpool. They set $where to --local, or to nothing for the device.

. tools/tests/tap.sh

where=
traces=tools/tests/traces

# on_pool COMMAND [ARG]...: that command of ffpool, on the pool under test.
on_pool() {
	pool_command=$1
	shift
	ffpool "$pool_command" ${where:+"$where"} "$@"
}

# given 'LINE;LINE' COMMAND [ARG]...: the same, with these lines as its file.
given() {
	given_lines=$1
	shift
	printf '%s\n' "$given_lines" | tr ';' '\n' | on_pool "$@" -
}

# says TEXT COMMAND [ARG]...: succeeds, with TEXT on standard output.
says() {
	(shift && "$@") >"$tmp/said" || return
	cat "$tmp/said"
	grep -qF -- "$1" "$tmp/said"
}

# hashes_match GLOB: the traces of that name give the offsets of the model.
hashes_match() {
	while read -r trace layout sum; do
		# shellcheck disable=SC2254
		case $trace in $1) ;; *) continue ;; esac
		check "$trace is placed exactly in $layout" equal "$sum  -" "$(
			on_pool replay --layout "$layout" --size 64M --offsets \
				"$traces/$trace.rep.xz" | sha256sum)"
	done <$traces/offsets.sha256
}
