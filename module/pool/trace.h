/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A block's end is traced before the block can be handed out again, so the
 * events of one offset are in order on any number of CPUs.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ffpool

#if !defined(FFP_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define FFP_TRACE_H

#include <linux/tracepoint.h>

#include "poison.h"

#define FFP_EVENT_FIELDS				\
	__array(char, pool, FFPOOL_NAME_LEN)		\
	__field(u64, offset)				\
	__field(u64, size)				\
	__field(unsigned long, caller)

#define FFP_EVENT_ASSIGN() do {						\
	memcpy(__entry->pool, pool->name, FFPOOL_NAME_LEN);		\
	__entry->offset = ffh_offset(&pool->heap, ptr);			\
	__entry->size = size;						\
	__entry->caller = caller;					\
} while (0)

DECLARE_EVENT_CLASS(ffpool_block,
	TP_PROTO(struct ffpool *pool, void *ptr, size_t size, unsigned long caller),
	TP_ARGS(pool, ptr, size, caller),
	TP_STRUCT__entry(FFP_EVENT_FIELDS),
	TP_fast_assign(FFP_EVENT_ASSIGN();),
	TP_printk("pool=%s offset=%llu size=%llu caller=%pS", __entry->pool, __entry->offset,
		  __entry->size, (void *)__entry->caller)
);

DEFINE_EVENT(ffpool_block, ffpool_alloc,
	TP_PROTO(struct ffpool *pool, void *ptr, size_t size, unsigned long caller),
	TP_ARGS(pool, ptr, size, caller)
);

DEFINE_EVENT(ffpool_block, ffpool_free,
	TP_PROTO(struct ffpool *pool, void *ptr, size_t size, unsigned long caller),
	TP_ARGS(pool, ptr, size, caller)
);

TRACE_EVENT(ffpool_resize,
	TP_PROTO(struct ffpool *pool, void *ptr, size_t size, void *old, unsigned long caller),
	TP_ARGS(pool, ptr, size, old, caller),
	TP_STRUCT__entry(FFP_EVENT_FIELDS __field(u64, old_offset)),
	TP_fast_assign(FFP_EVENT_ASSIGN(); __entry->old_offset = ffh_offset(&pool->heap, old);),
	TP_printk("pool=%s offset=%llu size=%llu old_offset=%llu caller=%pS", __entry->pool,
		  __entry->offset, __entry->size, __entry->old_offset, (void *)__entry->caller)
);

TRACE_EVENT(ffpool_fail,
	TP_PROTO(struct ffpool *pool, void *ptr, size_t size, int error, unsigned long caller),
	TP_ARGS(pool, ptr, size, error, caller),
	TP_STRUCT__entry(FFP_EVENT_FIELDS __field(int, error)),
	TP_fast_assign(FFP_EVENT_ASSIGN(); __entry->error = error;),
	TP_printk("pool=%s offset=%llu size=%llu error=%d caller=%pS", __entry->pool,
		  __entry->offset, __entry->size, __entry->error, (void *)__entry->caller)
);

/* trace_ffpool_free(), for a block that is yet to be looked up. */
void ffp_trace_free(struct ffpool *pool, void *ptr, unsigned long caller);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH pool
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
