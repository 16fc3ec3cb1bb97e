# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the project's bash scripts share.

set -euo pipefail
shopt -s nullglob inherit_errexit

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=$(realpath -m "${FFPOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ffpool}")
JOBS=$(nproc)

# kmod's commands are not on an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

# A calling make's job server is not open to a script.
unset MAKEFLAGS MFLAGS MAKELEVEL

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit "${DIE_STATUS:-1}"
}

# Prints the comment at the top of the calling script.
usage() {
	sed -n '3,/^$/s/^# \?//p' "$0"
}

on_debian() {
	grep -qsx 'ID=debian' /etc/os-release
}

# Sets $tmp to a directory that is removed at exit, along with the script's
# background jobs.
make_tmp() {
	mkdir -p "$TOP/build/tmp"
	tmp=$(mktemp -d "$TOP/build/tmp/${0##*/}.XXXXXX")
	# shellcheck disable=SC2046
	trap 'kill $(jobs -p) 2>/dev/null || :; wait; rm -rf "$tmp"' EXIT
}

# once DIR KEY COMMAND [ARG]...: runs COMMAND to fill DIR, unless it has already
# done so for this KEY. Other callers wait for it.
once() {
	local dir=$1 key=$2

	shift 2
	mkdir -p "$dir"
	(
		if ! flock -n 9; then
			flock -w 2 9 || { say "waiting for $dir" && flock 9; }
		fi
		[[ -e $dir/ready && $(<"$dir/ready") == "$key" ]] && exit
		rm -f "$dir/ready"
		"$@" >&2 </dev/null
		echo "$key" >"$dir/ready"
	) 9>"$dir.lock"
}

# make_list LIST [VARIABLE=VALUE]...: prints one of the Makefile's lists.
make_list() {
	make -sC "$TOP" "print-$1" "${@:2}" | sed '/^$/d'
}

# locked_make VARIANT TARGET...: builds user-space code; VARIANT may be empty.
locked_make() {
	mkdir -p "$TOP/build/$1"
	flock "$TOP/build/$1/.lock" \
		make -sC "$TOP" -j"$JOBS" VARIANT="$1" "${@:2}" >&2 </dev/null
}
