// SPDX-License-Identifier: GPL-2.0-only
/* Look-ups between pointers, offsets and blocks, in any layout and region. */
#include "block.h"
#include "heap.h"

/* The region that holds the byte at @ptr, or NULL. */
struct ffh_region *ffh_region_of(struct ffh_heap *heap, const void *ptr)
{
	struct ffh_region *region;

	for_each_region(region, heap)
		if (((unsigned long)ptr - (unsigned long)region->words) / FFH_GRANULE <
		    region_end(region))
			break;
	return region;
}

/* The offset of the byte at @ptr, or 0 if it is outside. */
u64 ffh_offset(struct ffh_heap *heap, const void *ptr)
{
	struct ffh_region *region = ffh_region_of(heap, ptr);

	return region ? region->offset + ((unsigned long)ptr - (unsigned long)region->words) : 0;
}

/* The region that holds the byte at @offset, or NULL. */
struct ffh_region *ffh_region_at(struct ffh_heap *heap, u64 offset)
{
	struct ffh_region *region;

	for_each_region(region, heap)
		if ((offset - region->offset) / FFH_GRANULE < region_end(region))
			break;
	return region;
}

/* The last word of a wide header, where a write from below the payload lands. */
bool ffh_guard_is_sound(const struct ffh_region *region, unsigned long start)
{
	return !region->heap->format.has_guard ||
	       word_load(region->words + start + WORD_GUARD) == GUARD_WORD;
}

/*
 * Read the block whose payload is @ptr, if it has this @status. If not, then
 * @block->region is NULL unless @block->start is a header all the same.
 */
bool ffh_block_find(struct ffh_block *block, struct ffh_heap *heap, const void *ptr, u64 status)
{
	struct ffh_region *region;

	for_each_region(region, heap) {
		unsigned long start = header_position(region, ptr, region->header_len);
		unsigned long end = region_end(region);

		if (start >= end)
			continue;
		block->region = region;
		block->header = region->words + start;
		block->start = start;
		if (block_read(block, end, status))
			return ffh_guard_is_sound(region, start);
		if (around_is_header(block->around))
			return false;
	}
	block->region = NULL;
	return false;
}

static noinline size_t usable_if(struct ffh_heap *heap, const void *ptr, u64 status)
{
	struct ffh_block block;

	return ffh_block_find(&block, heap, ptr, status) ? block_usable(&block) : 0;
}

/* The length of a live block's payload, or 0. */
size_t ffh_usable(struct ffh_heap *heap, const void *ptr)
{
	struct ffh_block block;

	if (block_find_fast(&block, heap, ptr, FFPOOL_STATE_USED))
		return block_usable(&block);
	return usable_if(heap, ptr, FFPOOL_STATE_USED);
}

/* Likewise of a claimed block. */
size_t ffh_claimed_size(struct ffh_heap *heap, const void *ptr)
{
	return usable_if(heap, ptr, FFPOOL_STATE_UNMERGED);
}

/*
 * For reading a damaged heap: the bytes from the payload at @ptr to the end of
 * its region, whatever its header says. 0 if no block starts there.
 */
size_t ffh_salvageable(struct ffh_heap *heap, const void *ptr)
{
	struct ffh_block block;

	ffh_block_find(&block, heap, ptr, FFPOOL_STATE_USED);
	if (!block.region)
		return 0;
	block.len = max(region_end(block.region) - block.start, block.region->header_len);
	return block_usable(&block);
}

/*
 * Take a live block from its holder without the lock, for ffh_release() to merge
 * later. Returns the length of its payload, or 0: then ffh_refuse() tells why.
 */
size_t ffh_claim(struct ffh_heap *heap, void *ptr)
{
	struct ffh_block block;

	if (ffh_is_damaged(heap) || !ffh_block_find(&block, heap, ptr, FFPOOL_STATE_USED) ||
	    !block_claim(&block, FFPOOL_STATE_UNMERGED, false))
		return 0;
	return block_usable(&block);
}
