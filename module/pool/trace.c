// SPDX-License-Identifier: GPL-2.0-only
#define CREATE_TRACE_POINTS
#include "trace.h"

noinline void ffp_trace_free(struct ffpool *pool, void *ptr, unsigned long caller)
{
	size_t usable = ffp_usable(pool, ptr);

	if (usable && !ffh_is_damaged(&pool->heap))
		trace_ffpool_free(pool, ptr, usable, caller);
}
