# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Fills $root, the guest's file system. The caller provides $root.

# copy_libraries FILE...: those of the host that these programs load.
copy_libraries() {
	{ ldd "$@" 2>/dev/null || :; } |
		sed -n 's|^\t\(.* => \)\?\(/.*\) (0x.*|\2|p' | sort -u |
		while read -r library; do
			[[ $library == "${root:?}"/* ]] || install -D "$library" "$root$library"
		done
}

copy_host_userland() {
	cp "$(command -v busybox)" "$(command -v kmod)" "$root/bin/"
	cp "$(command -v dash)" "$root/bin/sh"
	copy_libraries "$root"/bin/*
	# glibc opens libgcc by name when a thread exits or is cancelled.
	find "$root" -name libc.so.6 -execdir cp "$(gcc -print-file-name=libgcc_s.so.1)" . \;
}

# copy_sysroot_libraries ARCH
copy_sysroot_libraries() {
	local sysroot

	sysroot=$("$TOP/tools/vm/sysroot" "$1")
	cp -r "$sysroot/guest/lib" "$root/"
}

# copy_sysroot_userland ARCH
copy_sysroot_userland() {
	local sysroot

	sysroot=$("$TOP/tools/vm/sysroot" "$1")
	cp -r "$sysroot"/guest/* "$root/"
}

# make_skeleton
make_skeleton() {
	local name

	mkdir -p "$root"/{bin,boot,dev,drivers,etc,ffpool,modules,out,proc,sys,tmp,usr,work}
	chmod 1777 "$root"/{out,tmp,work}
	ln -s ../bin "$root/usr/bin"
	ln -s bin "$root/sbin"
	for name in insmod rmmod modinfo lsmod modprobe depmod; do
		ln -s kmod "$root/bin/$name"
	done
	printf '%s\n' root:x:0:0::/work:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh \
		>"$root/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
	install "$TOP/tools/vm/init" "$root/init"
}

# quote WORD...: for the guest's shell.
quote() {
	local word

	for word; do
		printf " '%s'" "${word//\'/\'\\\'\'}"
	done
}
