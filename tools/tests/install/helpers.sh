# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154
# What the tests of installing and of the manual share. Source it after tap.sh.

unset PREFIX DESTDIR BINDIR LIBDIR INCLUDEDIR DATADIR UDEVDIR
PATH=$PATH:/usr/sbin:/sbin

# files DIR: all but the directories.
files() {
	(cd "$1" && find . ! -type d | LC_ALL=C sort)
}

# leaves_nothing DIR: no file, and no directory that is named for ffpool.
leaves_nothing() {
	prints '' find "$1" -mindepth 1 ! -type d -o -name '*ffpool*'
}

# tool_works FFPOOL: it runs a program on the heap, records one and replays that.
tool_works() {
	cd "$tmp" && rm -f sort.rep && seq 100 >numbers &&
		"$1" run -- cat /proc/self/maps | grep libffpool-malloc.so &&
		"$1" record -o sort.rep -- sort -o sorted numbers &&
		"$1" replay --local --json sort.rep | jq -e '.ops > 0 and .failed == 0'
}

# build_program PREFIX FILE: as the manual says, into FILE.out.
build_program() {
	eval "cc -Wall -Werror -o \"\$2.out\" \"\$2\" \
		$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs libffpool)"
}
