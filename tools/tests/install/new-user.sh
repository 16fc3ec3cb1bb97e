# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What a new user does with the packages, and then with the tree. It changes the
# system, so it runs only in the VM of tools/tests/install/boot.

[ "$PPID" = 1 ] && [ "$PWD" = /mnt ] || exit 2
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
. tools/tests/tap.sh

examples=/usr/share/doc/libffpool-dev/examples

# DKMS makes a signing key of its own on first use.
system_state() {
	find / -xdev \( -path /tmp -o -path '/var/lib/dkms/mok.*' \) -prune -o -print | sort
	cat /etc/group /lib/modules/*/modules.dep
}

as_user() {
	setpriv --reuid "$1" --regid "$1" --init-groups sh -ec "cd /tmp; $2"
}

loads_with_options() {
	echo 'options ffpool pool_size=32M layout=list' >/etc/modprobe.d/ffpool.conf
	modprobe ffpool && udevadm settle && rm /etc/modprobe.d/ffpool.conf &&
		cd /sys/module/ffpool/parameters && equal "33554432 list" "$(cat pool_size layout | xargs)"
}

explains_parameters() {
	equal "$(ls /sys/module/ffpool/parameters)" \
		"$(modinfo -p ffpool | sed -n 's/:.*(default: .*//p' | sort)"
}

member_replays() {
	hash=$(as_user member 'ffpool replay --layout compact --size 64M --offsets \
		/mnt/tools/tests/traces/kernel-boot.rep.xz' | sha256sum | cut -c1-64)
	grep -x "kernel-boot compact $hash" tools/tests/traces/offsets.sha256
}

program_builds_and_runs() {
	as_user member "gcc -o scenarios $1/scenarios.c $(pkg-config --cflags --libs libffpool)
		echo multi | ./scenarios" | grep -x ok=1
}

example_builds_and_runs() {
	as_user member "rm -rf irq; cp -r $1/irq .; make -C irq" &&
		insmod /tmp/irq/ffpool_irq.ko && sleep 1 && rmmod ffpool_irq &&
		dmesg | grep ffpool_irq: | tail -n 1 | grep ': \([1-9][0-9]*\) received, \1 intact'
}

is_as_before() {
	system_state | diff "$tmp/before" -
}

removal_leaves_nothing() {
	rmmod ffpool && dpkg --purge ffpool ffpool-dkms libffpool-dev libffpool0 && is_as_before
}

# The tree has the host's tools. Its module is the one that DKMS builds from it.
dkms_builds_the_tree() {
	name=ffpool/$(cat VERSION)
	mkdir -p /tmp/build/kdir && cp build/ffpool build/libffpool.* build/*.so /tmp/build/
	dkms add . && dkms build "$name" &&
		cp "/var/lib/dkms/$name"/*/*/module/ffpool.ko /tmp/build/ &&
		cp "/var/lib/dkms/$name"/*/*/module/Module.symvers /tmp/build/kdir/ &&
		dkms remove "$name" --all && rm -r /usr/src/ffpool-*
}

make_installs() {
	make -so all B=/tmp/build install && usermod -aG ffpool member && loads_with_options
}

# As is usual, it leaves the standard directories of /usr/local.
make_uninstalls() {
	rmmod ffpool && make -s uninstall &&
		find /usr/local -mindepth 1 -type d -empty ! -path '*ffpool*' -delete && is_as_before
}

/lib/systemd/systemd-udevd --daemon 2>/dev/null
useradd member
useradd stranger
find /usr/local -mindepth 1 -delete
system_state >"$tmp/before"

check "the packages install" dpkg -i build/*.deb
check "DKMS has built and installed the module" sh -c "dkms status | grep '^ffpool/.*: installed'"
check "modprobe loads it, with the options of modprobe.d" loads_with_options
check "modinfo explains each parameter" explains_parameters
check "the device belongs to the group" prints "660 root ffpool" stat -c '%a %U %G' /dev/ffpool
usermod -aG ffpool member
check "a member of the group replays a trace" member_replays
check "anyone else is told to join it" fails_with "join the group" as_user stranger 'ffpool info'
check "a program builds with pkg-config and runs" program_builds_and_runs $examples
check "the example module builds against the installed files and runs" \
	example_builds_and_runs $examples
check "removal leaves nothing behind" removal_leaves_nothing

check "DKMS also builds the module from the tree" dkms_builds_the_tree
check "after make install, modprobe loads it" make_installs
check "a member of the group replays a trace again" member_replays
check "a program builds and runs again" program_builds_and_runs /mnt/tools/examples
check "the example module builds and runs again" example_builds_and_runs /mnt/tools/examples
check "make uninstall leaves nothing behind" make_uninstalls

tap_done
