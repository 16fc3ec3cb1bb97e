#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The recorded traces through the device. KASAN is slow, so it gets the shortest.

. tools/tests/cli/helpers.sh

case $FFPOOL_KERNEL${FFPOOL_LONG:+-long} in
debug) hashes_match kernel-boot ;;
*) hashes_match '*' ;;
esac

tap_done
