/* SPDX-License-Identifier: GPL-2.0-only */
/* What the heap's files share among themselves. All of it needs the lock. */
#ifndef FFH_INTERNAL_H
#define FFH_INTERNAL_H

#include "block.h"
#include "cold.h"
#include "heap.h"
#include "hot.h"

/* fit.c: first words and the index of one region. */
void *ffh_take(struct ffh_region *region, unsigned long len);
struct ffh_hole ffh_first_fit(struct ffh_region *region, unsigned long len);
void *ffh_take_inside(struct ffh_region *region, struct ffh_hole hole, unsigned long gap,
		      unsigned long len);
unsigned long ffh_take_run(struct ffh_region *region, const u64 *header, unsigned long count);
int ffh_give(const struct ffh_block *block);
int ffh_refit(const struct ffh_block *block, unsigned long len);

/* heap.c: layouts and regions. */
int ffh_free_ext(struct ffh_heap *heap, void *ptr, u64 status);
int ffh_merge(const struct ffh_block *block);
void ffh_dress(struct ffh_region *region, unsigned long start, size_t size, u32 tag);
int ffh_admit(struct ffh_heap *heap, size_t size, size_t align);

/* lazy.c */
void ffh_mark(const struct ffh_block *block);
int ffh_merge_marked(struct ffh_heap *heap);

/* region.c */
void ffh_update_fast_path(struct ffh_heap *heap);

/* damage.c */
enum ffpool_damage_kind ffh_header_fault(const struct ffh_region *region, unsigned long start,
					 u64 word);
bool ffh_left_is_sound(const struct ffh_region *region, unsigned long start);
bool ffh_fence_is_sound(const struct ffh_region *region, long start);
int ffh_damage(struct ffh_region *region, unsigned long start, enum ffpool_damage_kind kind);

/* The length of the hole that follows a block: 0 if none does, -1 if its header is absurd. */
static __always_inline long right_hole(const struct ffh_block *block)
{
	u64 word = word_load(block->header + block->len);

	if (!word_is(word, FFPOOL_STATE_FREE))
		return 0;
	if (unlikely(word_len(word) - 1 >= block->region->end - block->start - block->len))
		return -1;
	return word_len(word);
}

/* The granules that a request needs, or more than any region has. */
static __always_inline unsigned long request_len(const struct ffh_heap *heap, size_t size)
{
	if (unlikely(size > heap->size))
		return COLD_NONE;
	return max((unsigned long)(((u64)size + heap->round) / FFH_GRANULE & heap->mask),
		   heap->first.min_len);
}

#endif
