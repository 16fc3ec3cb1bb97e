#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# kernels: stock
# ffpool's commands through the device.

. tools/tests/cli/helpers.sh
. tools/tests/cli/any-pool.sh

check 'a second region stays apart' says '"size": 4000, "state": "used", "region": 1' \
	given 'a 0 4000;a 1 4000' map --grow --layout boundary --size 4064 --json
check "with no pool option, the pool is the module's" says '"pool": "ffpool", "private": false' \
	ffpool info --json
check "a replay on the module's pool reports its own extent" \
	says '"peak_extent_bytes": 100008,' given 'a 0 100000' replay --json
check 'and not that of an earlier one' says '"peak_extent_bytes": 112,' given 'a 0 100' replay --json
check 'its blocks go when it ends' says '"used_bytes": 0,' ffpool stats --json
check '--reset-peak shows the peak' says '"peak_used_bytes": 100000,' ffpool stats --json --reset-peak
check 'and then restarts it' says '"peak_used_bytes": 0,' ffpool stats --json

check 'a user without access learns what to do' \
	fails_with 'join the group ffpool' su nobody -c "$(command -v ffpool) info"
echo 1048576 >/sys/module/ffpool/parameters/private_limit
check 'the limit on private pools is named' fails_with private_limit ffpool info --size 2M
check 'growth that meets the limit is a failed request' \
	prints - given 'a 0 2000000' replay --size 4K --grow --offsets
rmmod ffpool
check 'without the module, the message says what to do' \
	fails_with '/dev/ffpool not found: load the module, or use --local' ffpool stats

tap_done
