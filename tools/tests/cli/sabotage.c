// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linked into a copy of ffpool, to show that its checks can fail. A resize to
 * 1001 bytes spoils the block's fourth byte; one to 1002 spoils the next header.
 */
#include "host/pool.h"

typeof(hostpool_resize) __real_hostpool_resize, __wrap_hostpool_resize;

void *__wrap_hostpool_resize(struct hostpool *pool, struct ffh_cache *cache, void *ptr,
			     size_t size, size_t align, bool in_place)
{
	char *payload = __real_hostpool_resize(pool, cache, ptr, size, align, in_place);

	if (size == 1001)
		payload[3] ^= 1;
	if (size == 1002)
		memset(payload + hostpool_usable(pool, payload), 0x5a, 8);
	return payload;
}
