#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The Debian packages, built here and tried with make install in a clean Debian under QEMU.

. tools/tests/tap.sh

check "make deb builds the packages" make deb
check "lintian finds no error in them" lintian --fail-on error build/ffpool_*.changes

if [ "$(id -u)" = 0 ] || tools/tests/install/debian-root >/dev/null 2>&1; then
	echo "1..$tap_count"
	tools/tests/install/boot tools/tests/install/new-user.sh Makefile Kbuild VERSION dkms.conf \
		docs include module packaging tools build/*.deb build/ffpool build/libffpool.* \
		build/*.so >"$tmp/guest"
	status=$?
	cat "$tmp/guest"
	tap_count=0
	check "the VM ended, and its kernel reported no fault" equal 0 $status
	check "the new user's script ran to its end" grep '^1\.\.' "$tmp/guest"
else
	skip "a new user installs, uses and removes them" "run tools/tests/install/debian-root as root"
fi

tap_done
