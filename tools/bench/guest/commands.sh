#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In the VM: counts the instructions of the commands that use the module's pool.
set -eu

# counted NAME COMMAND [ARG]...
counted() {
	name=$1
	shift
	instructions=$(bench-time 1 /dev/null "$@")
	printf 'device-commands\t%s\t%s pool\tinstructions\t%s\n' "$name" "$size" "$instructions"
}

printf 'a 1 64\nr 1 128\nf 1\n' >small.rep
printf 'alloc a 64\nwrite a hello\nread a\nfree a\n' >steps
for size in 4K 4G; do
	counted insmod insmod /modules/ffpool.ko pool_size=$size
	for command in --version info stats check map; do
		counted "$command" ffpool "$command"
	done
	counted 'shell, 4 steps' ffpool shell steps
	counted 'replay, 3 ops' ffpool replay small.rep
	counted rmmod rmmod ffpool
done
