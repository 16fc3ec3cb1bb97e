#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The last commit as a new user gets it: cloned, installed, and the clone deleted.

. tools/tests/tap.sh
. tools/tests/install/helpers.sh

installs_from_a_clone() {
	git clone -q "file://$PWD" "$tmp/clone" &&
		make -sC "$tmp/clone" -j"$(nproc)" install-tools PREFIX="$tmp/prefix" &&
		prints '' git -C "$tmp/clone" status --porcelain
}

if [ -e .git ]; then
	check 'install-tools works in a fresh clone, and leaves it clean' installs_from_a_clone
	rm -rf "$tmp/clone"
	check 'the tool runs, records and replays once the clone is gone' \
		tool_works "$tmp/prefix/bin/ffpool"
else
	skip 'install-tools works in a fresh clone' 'this tree is no git checkout'
fi

tap_done
