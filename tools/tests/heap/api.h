/* SPDX-License-Identifier: GPL-2.0-only */
/* include/ffpool.h over a host pool, as far as the suites of kunit/heap call it. */
#ifndef HOST_API_H
#define HOST_API_H

#include "host/pool.h"
#include "rig.h"

struct ffpool {
	struct hostpool host;
	struct ffh_cache *cache;	/* or NULL */
	char *memory, *memory_end;	/* of the last region, if it was supplied */
	void *owned[128];
	unsigned int owned_count;
};

static inline struct ffh_heap *heap_of(const struct rig *rig)
{
	return &rig->pool->host.heap;
}

#endif
