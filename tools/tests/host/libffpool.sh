#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The shared library as its users link it.

. tools/tests/tap.sh

library=$BUILD/libffpool.so
calls=$(sed -n 's/^[a-z].*[ *]\(ffpool_[a-z_]*\)(.*/\1/p' tools/lib/libffpool.h | sort)

exported() {
	nm -D --defined-only "$library" | sed -n 's/.* T \(.*\)@@LIBFFPOOL_0$/\1/p' | sort
}
in_manual() {
	sed -n '/^\.SH NAME/,/^\.SH /p' docs/man/libffpool.3 | grep -o 'ffpool_[a-z_]*' | sort
}
needed() {
	objdump -p "$library" | awk '$1 == "SONAME" || $1 == "NEEDED" { print $2 }' | sort
}
example_builds() {
	sed -n '/^\.SH EXAMPLES/,/^\.EE/{/^\./d; s/\\e/\\/g; s/\\-/-/g; p}' docs/man/libffpool.3 >"$tmp/example.c"
	cc -std=c99 -Wall -Werror -Itools/lib -Iinclude -o "$tmp/example" "$tmp/example.c" "$library"
}

check 'the header declares calls' test -n "$calls"
check 'every call is exported with a version' prints "$calls" exported
check 'every call is in the manual' prints "$calls" in_manual
check 'the soname is versioned, and libc is all that is needed' \
	prints "$(printf 'libc.so.6\nlibffpool.so.0')" needed
check "the manual's example builds" example_builds

tap_done
