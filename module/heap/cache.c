// SPDX-License-Identifier: GPL-2.0-only
/* The cache of small blocks: other layouts, misses, and giving blocks back. */
#include "cache.h"
#include "internal.h"

#define RUN_LEN		256	/* granules */
#define RUN_BLOCKS	16
#define SPILL_BATCH	4	/* blocks */
#define SWEEP_BATCH	(FFH_CACHE_LENS / FFH_CACHE_SWEEPS + 1)	/* empty stacks */

void ffh_cache_init(struct ffh_cache *cache, u64 bytes)
{
	memset(cache, 0, sizeof(*cache));
	cache->limit = bytes / FFH_GRANULE;
	cache->room = cache->limit;
}

/* Payload bytes. */
u64 ffh_cache_bytes(const struct ffh_heap *heap, const struct ffh_cache *cache)
{
	return (u64)(cache->limit - cache->room) * FFH_GRANULE -
	       (u64)cache->blocks * heap->format.header;
}

/* The stack for a request, or 0. */
static unsigned long stack_for(const struct ffh_heap *heap, size_t size)
{
	u64 len = ffh_block_size(&heap->format, cache_size_for(heap, size)) / FFH_GRANULE;

	if (len >= FFH_CACHE_LENS || (!size && heap->format.refuses_zero) || ffh_is_damaged(heap))
		return 0;
	return len;
}

/* A cached block in any layout, or NULL: then it is the turn of ffh_cache_refill(). */
void *ffh_cache_alloc_ext(struct ffh_heap *heap, struct ffh_cache *cache, size_t size, u32 tag)
{
	unsigned long len = stack_for(heap, size), header_len = heap->first.header_len;
	u64 *header = cache_pop(cache, len, header_len);

	if (!header)
		return NULL;
	header_stamp(&heap->format, header, len, size, tag);
	return header + header_len;
}

int ffh_cache_free_ext(struct ffh_heap *heap, struct ffh_cache *cache, void *ptr)
{
	struct ffh_block block;

	if (ffh_is_damaged(heap) || !ffh_block_find(&block, heap, ptr, FFPOOL_STATE_USED) ||
	    !block_claim(&block, FFPOOL_STATE_UNMERGED, false))
		return FFH_CACHE_REFUSED;
	return cache_keep(cache, &block, heap->first.header_len);
}

/* Merge a batch of cached blocks. Gives 0 when none is left, else -EAGAIN or -EUCLEAN. */
int ffh_cache_spill(struct ffh_heap *heap, struct ffh_cache *cache)
{
	unsigned long header_len = heap->first.header_len;
	int spilled = 0, swept = 0;

	while (cache->blocks && spilled < SPILL_BATCH && swept < SWEEP_BATCH) {
		u64 *header = cache->top[cache->sweep];

		if (!header) {
			cache->sweep = cache->sweep ? cache->sweep - 1 : FFH_CACHE_LENS - 1;
			swept++;
			continue;
		}
		/* A write after free can have broken the link that led here. */
		if (!ffh_region_of(heap, header))
			return ffh_damage(&heap->first, 0, FFPOOL_DAMAGE_COUNTS);
		cache_unlink(cache, cache->sweep, header_len);
		if (ffh_release(heap, header + header_len))
			return ffh_damage(&heap->first, 0, FFPOOL_DAMAGE_COUNTS);
		spilled++;
	}
	if (ffh_is_damaged(heap))
		return -EUCLEAN;
	return cache->blocks ? -EAGAIN : 0;
}

/* Misses come in rows, so take more blocks like the new one at @header while they are at hand. */
static void stock_up(struct ffh_heap *heap, struct ffh_cache *cache, u64 *header)
{
	u32 len = word_len(word_load(header)), room = min_t(long, cache->room, RUN_LEN);
	unsigned long count;

	if (len > room || len < 2)
		return;
	count = ffh_take_run(&heap->first, header, min_t(u32, room / len, RUN_BLOCKS));
	for (; count; count--)
		cache_push(cache, header + count * len, len, 1);
}

/* Serve a request that missed the cache. Results are those of ffh_alloc_ext(). */
void *ffh_cache_refill(struct ffh_heap *heap, struct ffh_cache *cache, size_t size, u32 tag)
{
	size_t rounded = cache_size_for(heap, size);
	u64 *ptr, *header;

	/* A full cache that misses holds the wrong sizes. */
	if (cache->room < cache->limit / 8 && size < FFH_CACHE_MAX_BLOCK)
		ffh_cache_spill(heap, cache);

	ptr = heap->fast_end ? ffh_alloc(heap, rounded) : ffh_alloc_ext(heap, rounded, 0, tag);
	if (IS_ERR(ptr))
		return rounded > size ? ffh_alloc_ext(heap, size, 0, tag) : ptr;

	header = ptr - heap->first.header_len;
	if (heap->fast_end)
		stock_up(heap, cache, header);
	else	/* with the size that was really asked for */
		header_stamp(&heap->format, header, word_len(word_load(header)), size, tag);
	return ptr;
}
