/* SPDX-License-Identifier: GPL-2.0-only */
/* From a caller's pointer to a block that can be trusted. None of it needs the lock. */
#ifndef FFH_BLOCK_H
#define FFH_BLOCK_H

#include "header.h"
#include "starts.h"

/* Any larger, and the kernel's zeroing of stack variables becomes a slow string instruction. */
struct ffh_block {
	struct ffh_region *region;
	u64 *header;
	u64 word;
	unsigned long start;
	u32 len;
	u32 around;		/* from starts_around() */
};

/* The regions are a list that only grows, and each one's end only rises. */
#define for_each_region(region, heap)						\
	/* Pairs with the release in ffh_add_region(). */			\
	for (region = &(heap)->first; region; region = smp_load_acquire(&region->next))

static __always_inline unsigned long region_end(const struct ffh_region *region)
{
	/* Pairs with push_fence(): the index reaches at least this far. */
	return smp_load_acquire(&region->end);
}

static __always_inline unsigned long heap_fast_end(const struct ffh_heap *heap)
{
	/* Pairs with ffh_update_fast_path(), likewise. */
	return smp_load_acquire(&heap->fast_end);
}

/* The granules for a request of 1 to fast_size bytes. */
static __always_inline unsigned long fast_len(const struct ffh_heap *heap, size_t size)
{
	return (size + heap->round) / FFH_GRANULE & heap->mask;
}

static __always_inline const u64 *region_starts(const struct ffh_region *region)
{
	/* Pairs with ffh_move_index(). */
	return smp_load_acquire(&region->index.starts);
}

/* Where @ptr's header would be. A misaligned pointer comes out beyond any region. */
static __always_inline unsigned long header_position(const struct ffh_region *region,
						     const void *ptr, unsigned long header_len)
{
	unsigned long bytes = (unsigned long)ptr - (unsigned long)(region->words + header_len);

	return bytes >> 3 | bytes << (8 * sizeof(bytes) - 3);
}

static __always_inline size_t block_usable(const struct ffh_block *block)
{
	return (size_t)(block->len - block->region->header_len) * FFH_GRANULE;
}

static inline u64 payload_offset(const struct ffh_region *region, unsigned long start)
{
	return region->offset + (u64)(start + region->header_len) * FFH_GRANULE;
}

/* Whether @len from a header at @start < @end leads to another start. */
static __always_inline bool len_is_sound(const struct ffh_region *region, const u64 *starts,
					 unsigned long start, unsigned long len, unsigned long end)
{
	return len >= region->min_len && (u64)start + len <= end && starts_test(starts, start + len);
}

/* Read @block at its start, which is below @end, if one is there and has this @status. */
static __always_inline bool block_read(struct ffh_block *block, unsigned long end, u64 status)
{
	const u64 *starts = region_starts(block->region);

	block->around = starts_around(starts, block->start);
	if (unlikely(!around_is_header(block->around)))
		return false;
	block->word = word_load(block->header);
	block->len = word_len(block->word);
	return likely(word_is(block->word, status) &&
		      len_is_sound(block->region, starts, block->start, block->len, end));
}

/* As ffh_block_find(), but false also where the heap needs the general path. */
static __always_inline bool block_find_fast(struct ffh_block *block, struct ffh_heap *heap,
					    const void *ptr, u64 status)
{
	unsigned long end = heap_fast_end(heap);

	block->region = &heap->first;
	block->header = (u64 *)((unsigned long)ptr - FFH_GRANULE);
	block->start = header_position(&heap->first, ptr, 1);
	return likely(block->start < end) && block_read(block, end, status);
}

/*
 * Change a live block's status, unless another claim came first. A caller that is
 * @alone, as in a process with one thread, has no rival to fear.
 */
static __always_inline bool block_claim(const struct ffh_block *block, u64 status, bool alone)
{
	u64 word = block->word - FFPOOL_STATE_USED + status;

	if (!alone)
		return word_cmpxchg(block->header, block->word, word);
	word_store(block->header, word);
	return true;
}

bool ffh_block_find(struct ffh_block *block, struct ffh_heap *heap, const void *ptr, u64 status);
bool ffh_guard_is_sound(const struct ffh_region *region, unsigned long start);

#endif
