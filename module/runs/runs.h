/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cache: small blocks as the slots of runs, which types.h describes. Taking a
 * slot and freeing one are each one compare-and-swap outside the pool, from any
 * CPU and any context. A lock is taken only when a run changes lists.
 *
 * Lock order: a CPU's lock, then the heap's.
 */
#ifndef FFR_RUNS_H
#define FFR_RUNS_H

#include "types.h"

/* What a call may spend, in the steps of ffh_search(), and what it did. */
struct ffr_effort {
	int steps;
	bool took_room;		/* out: from the heap */
};

/* create.c */
void ffr_init(struct ffr_runs *zeroed, struct ffr_cpu __percpu *zeroed_cpus, struct ffh_heap *heap,
	      struct ff_lock *heap_lock, u64 cache_bytes);
size_t ffr_table_bytes(const struct ffh_format *format, u64 bytes);
void ffr_add_table_locked(struct ffr_runs *runs, void *zeroed, unsigned long start, u64 bytes);

/* lists.c */
void *ffr_refill(struct ffr_runs *runs, size_t size, struct ffr_effort *effort);
void ffr_settle(struct ffr_runs *runs, const void *slot);
void ffr_settle_later(struct ffr_runs *runs, const void *slot);
bool ffr_settle_next(struct ffr_runs *runs);

/* shortage.c */
bool ffr_review_room_locked(struct ffr_runs *runs, u64 headroom);
void ffr_begin_need(struct ffr_runs *runs);
void ffr_end_need(struct ffr_runs *runs);
void ffr_forget_needs(struct ffr_runs *runs);
bool ffr_keeps_any(const struct ffr_runs *runs);
bool ffr_is_short(const struct ffr_runs *runs);
int ffr_flush(struct ffr_runs *runs, int *steps);
void ffr_flush_cpu(struct ffr_runs *runs, unsigned int number);
void *ffr_steal(struct ffr_runs *runs, size_t size, int *steps, bool may_lock);
struct ff_lock *ffr_cpu_lock(struct ffr_runs *runs, unsigned int number);

/* inspect.c */
bool ffr_next_slot_locked(const struct ffr_runs *runs, const void *from, struct ffh_block *slot,
			  enum ffpool_state *state);
u64 ffr_stats_locked(const struct ffr_runs *runs, struct ffpool_stats *stats);
void ffr_add_slot_stats(const struct ffr_runs *runs, u64 room, struct ffpool_stats *stats);
unsigned int ffr_cpus_joined(const struct ffr_runs *runs);

#include "slots.h"	/* ffr_take(), ffr_give() and the other calls that are inline */

#endif
