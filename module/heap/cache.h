/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cache of small blocks in front of the heap: a stack for each length, linked
 * through the payloads. To the heap they are taken, in the unmerged state.
 *
 * The caller serialises the calls on one cache. Only those that say so need the
 * heap's lock as well.
 */
#ifndef FFH_CACHE_H
#define FFH_CACHE_H

#include "block.h"
#include "heap.h"

#define FFH_CACHE_MAX_SIZE	8192
#define FFH_CACHE_MAX_BLOCK	(FFH_CACHE_MAX_SIZE + 64)	/* with any header */
#define FFH_CACHE_LENS		(FFH_CACHE_MAX_BLOCK / FFH_GRANULE + 1)
#define FFH_CACHE_FINE_SIZE	512	/* up to here, requests are not rounded up */
#define FFH_CACHE_MOVE_SIZE	1024	/* up to here a copy is cheaper than the lock */
#define FFH_CACHE_SWEEPS	8	/* spills that it takes to pass every empty stack */

struct ffh_cache {
	long room;		/* granules, headers included */
	unsigned long blocks;
	long limit;
	unsigned long sweep;	/* the next stack to spill */
	u64 *top[FFH_CACHE_LENS];	/* headers */
};

void ffh_cache_init(struct ffh_cache *cache, u64 bytes);
void *ffh_cache_alloc_ext(struct ffh_heap *heap, struct ffh_cache *cache, size_t size, u32 tag);
int ffh_cache_free_ext(struct ffh_heap *heap, struct ffh_cache *cache, void *ptr);
u64 ffh_cache_bytes(const struct ffh_heap *heap, const struct ffh_cache *cache);

/* With the heap's lock. */
void *ffh_cache_refill(struct ffh_heap *heap, struct ffh_cache *cache, size_t size, u32 tag);
int ffh_cache_spill(struct ffh_heap *heap, struct ffh_cache *cache);

enum ffh_cache_result {
	FFH_CACHE_KEPT,
	FFH_CACHE_CLAIMED,	/* and now for ffh_release() */
	FFH_CACHE_REFUSED,	/* ffh_refuse() tells why */
};

/* Larger requests vary too much to meet their like, so they share eight sizes for each doubling. */
static __always_inline size_t cache_size_for(const struct ffh_heap *heap, size_t size)
{
	size_t step;

	if (likely(size <= FFH_CACHE_FINE_SIZE) || size > FFH_CACHE_MAX_SIZE)
		return size;
	step = (size_t)1 << (fls64(size) - 4);
	return step > heap->format.alignment ? round_up(size, step) : size;
}

static __always_inline void cache_push(struct ffh_cache *cache, u64 *header, unsigned long len,
				       unsigned long header_len)
{
	word_store(header + header_len, (unsigned long)cache->top[len]);
	cache->top[len] = header;
	cache->room -= len;
	cache->blocks++;
}

static __always_inline void cache_unlink(struct ffh_cache *cache, unsigned long len,
					 unsigned long header_len)
{
	cache->top[len] = (u64 *)(unsigned long)word_load(cache->top[len] + header_len);
	cache->room += len;
	cache->blocks--;
}

/* The header of a live block of @len, or NULL. A damaged one is left for the heap to find. */
static __always_inline u64 *cache_pop(struct ffh_cache *cache, unsigned long len,
				      unsigned long header_len)
{
	u64 *header = cache->top[len], word;

	if (unlikely(!header))
		return NULL;
	word = word_load(header);
	if (unlikely((u32)word != (u32)make_word(len, FFPOOL_STATE_UNMERGED)))
		return NULL;
	cache_unlink(cache, len, header_len);
	word_store(header, word - FFPOOL_STATE_UNMERGED + FFPOOL_STATE_USED);
	return header;
}

static __always_inline bool cache_has_room(const struct ffh_cache *cache, unsigned long len)
{
	return likely(len < FFH_CACHE_LENS && (long)len <= cache->room);
}

/* Keep a block that was just claimed. */
static __always_inline enum ffh_cache_result
cache_keep(struct ffh_cache *cache, const struct ffh_block *block, unsigned long header_len)
{
	if (!cache_has_room(cache, block->len))
		return FFH_CACHE_CLAIMED;
	cache_push(cache, block->header, block->len, header_len);
	return FFH_CACHE_KEPT;
}

/* A cached block, or NULL: then it is the turn of ffh_cache_alloc_ext(). */
static __always_inline void *ffh_cache_alloc(struct ffh_heap *heap, struct ffh_cache *cache,
					     size_t size)
{
	u64 *header;

	size = cache_size_for(heap, size);
	if (unlikely(size - 1 >= READ_ONCE(heap->fast_cached_size)))
		return NULL;
	header = cache_pop(cache, fast_len(heap, size), 1);
	return header ? header + 1 : NULL;
}

/* After FFH_CACHE_REFUSED it is the turn of ffh_cache_free_ext(). For @alone see block_claim(). */
static __always_inline enum ffh_cache_result
ffh_cache_free(struct ffh_heap *heap, struct ffh_cache *cache, void *ptr, bool alone)
{
	struct ffh_block block;

	if (unlikely(!block_find_fast(&block, heap, ptr, FFPOOL_STATE_USED) ||
		     !block_claim(&block, FFPOOL_STATE_UNMERGED, alone)))
		return FFH_CACHE_REFUSED;
	return cache_keep(cache, &block, 1);
}

/*
 * As ffh_resize(), for a small block and without any lock; -EAGAIN means that it
 * is the turn of that call. Growth always moves: were it in place, blocks would
 * leave one stack and come back to another, and the first would always miss.
 */
static __always_inline int ffh_cache_resize(struct ffh_heap *heap, struct ffh_resize *resize,
					    bool alone)
{
	size_t size = resize->size;
	struct ffh_block block;

	if (size - 1 >= FFH_CACHE_MAX_SIZE || resize->align || !resize->may_move ||
	    !block_find_fast(&block, heap, resize->ptr, FFPOOL_STATE_USED))
		return -EAGAIN;
	resize->old_usable = block_usable(&block);
	if (size <= resize->old_usable &&
	    block.len < fast_len(heap, cache_size_for(heap, size)) + heap->first.min_len)
		return 0;
	if (size <= resize->old_usable || size > FFH_CACHE_MOVE_SIZE)
		return -EAGAIN;
	return block_claim(&block, WORD_MOVING, alone) ? FFH_MUST_MOVE : -EAGAIN;
}

/* Keep the busy block that a move has left. If not, it is the turn of ffh_end_move(). */
static __always_inline bool ffh_cache_end_move(struct ffh_heap *heap, struct ffh_cache *cache,
					       void *old)
{
	struct ffh_block block;

	if (!block_find_fast(&block, heap, old, WORD_MOVING) || !cache_has_room(cache, block.len))
		return false;
	word_store(block.header, word_with(block.word, FFPOOL_STATE_UNMERGED));
	cache_push(cache, block.header, block.len, 1);
	return true;
}

#endif
