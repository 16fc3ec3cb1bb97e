// SPDX-License-Identifier: GPL-2.0-only
/* The calls of a pool in a process, and their lock. */
#include <sys/single_threaded.h>

#include "backing.h"

/* As in glibc, a process with one thread takes no lock. No call here starts another. */
static __always_inline bool lock(struct hostpool *pool)
{
	if (__libc_single_threaded)
		return false;
	pthread_mutex_lock(&pool->lock);
	return true;
}

static __always_inline void unlock(struct hostpool *pool, bool locked)
{
	if (locked)
		pthread_mutex_unlock(&pool->lock);
}

#define LOCKED(pool, call) ({			\
	struct hostpool *_pool = (pool);	\
	bool _locked = lock(_pool);		\
	__auto_type _result = (call);		\
						\
	unlock(_pool, _locked);			\
	_result;				\
})

void hostpool_cache_init(struct hostpool *pool, struct ffh_cache *cache)
{
	ffh_cache_init(cache, pool->config.cache_bytes);
}

void hostpool_cache_flush(struct hostpool *pool, struct ffh_cache *cache)
{
	while (LOCKED(pool, ffh_cache_spill(&pool->heap, cache)) == -EAGAIN)
		;
}

static void *fail_locked(struct hostpool *pool, size_t size, size_t align)
{
	struct ffh_heap *heap = &pool->heap;

	heap->failures++;
	if (ffh_could_hold(heap, size, align) ||
	    ffh_sure_size(&heap->format, size, align) <= pool->config.max_size)
		return ERR_PTR(-ENOSPC);
	return ERR_PTR(-E2BIG);
}

/* @ptr is what the heap just answered. Growth comes first while it spares the cache. */
static noinline void *retry_locked(struct hostpool *pool, struct ffh_cache *cache, void *ptr,
				   size_t size, size_t align, u32 tag)
{
	struct ffh_heap *heap = &pool->heap;

	while (ptr == ERR_PTR(-EAGAIN) || ptr == ERR_PTR(-ENOSPC)) {
		if (ptr == ERR_PTR(-ENOSPC) && !hostpool_grow_locked(pool, size, align) &&
		    !ffh_is_damaged(heap)) {
			if (!cache || !cache->blocks)
				return fail_locked(pool, size, align);
			while (ffh_cache_spill(heap, cache) == -EAGAIN)
				;
		}
		ptr = ffh_alloc_ext(heap, size, align, tag);
	}
	return ptr;
}

/* Serve a request that no cached block could. */
static __always_inline void *alloc_from_heap(struct hostpool *pool, struct ffh_cache *cache,
					     size_t size, size_t align, u32 tag)
{
	struct ffh_heap *heap = &pool->heap;
	bool locked = lock(pool);
	void *ptr;

	if (cache && !align)
		ptr = ffh_cache_refill(heap, cache, size, tag);
	else
		ptr = align || tag ? ffh_alloc_ext(heap, size, align, tag) : ffh_alloc(heap, size);
	if (IS_ERR(ptr))
		ptr = retry_locked(pool, cache, ptr, size, align, tag);
	unlock(pool, locked);
	return ptr;
}

void *hostpool_alloc_ext(struct hostpool *pool, struct ffh_cache *cache, size_t size,
			 size_t align, u32 tag)
{
	void *ptr = cache && !align ? ffh_cache_alloc_ext(&pool->heap, cache, size, tag) : NULL;

	return ptr ?: alloc_from_heap(pool, cache, size, align, tag);
}

void *hostpool_alloc_slow(struct hostpool *pool, struct ffh_cache *cache, size_t size)
{
	if (unlikely(size - 1 >= READ_ONCE(pool->heap.fast_size)))
		return hostpool_alloc_ext(pool, cache, size, 0, 0);
	return alloc_from_heap(pool, cache, size, 0, 0);
}

int hostpool_free_slow(struct hostpool *pool, struct ffh_cache *cache, void *ptr,
		       enum ffh_cache_result result)
{
	struct ffh_heap *heap = &pool->heap;

	if (!ptr)
		return 0;
	if (!heap->claims)
		return LOCKED(pool, ffh_free(heap, ptr));
	if (!cache)
		return LOCKED(pool, ffh_claim_and_release(heap, ptr));

	if (result == FFH_CACHE_REFUSED)
		result = ffh_cache_free_ext(heap, cache, ptr);
	if (result == FFH_CACHE_KEPT)
		return 0;
	return LOCKED(pool, result == FFH_CACHE_CLAIMED ? ffh_release(heap, ptr) :
							  ffh_refuse(heap, ptr));
}

/* A resize in place fails only once the caller's cache has given up the right neighbour. */
static int resize_locked(struct ffh_heap *heap, struct ffh_cache *cache, struct ffh_resize *resize)
{
	int err;

	while ((err = ffh_resize(heap, resize)) == -EAGAIN ||
	       (err == -ENOSPC && resize->hemmed_in && cache && cache->blocks))
		if (err == -ENOSPC)
			ffh_cache_spill(heap, cache);
	return err;
}

/* A move found no room, and counted that. What it merged may have been the right neighbour. */
static noinline bool stay_locked(struct ffh_heap *heap, struct ffh_cache *cache,
				 struct ffh_resize *resize)
{
	ffh_end_move(heap, resize->ptr, false);
	resize->may_move = false;
	if (!cache || resize_locked(heap, cache, resize))
		return false;
	heap->failures--;
	return true;
}

void *hostpool_resize(struct hostpool *pool, struct ffh_cache *cache, void *ptr, size_t size,
		      size_t align, bool in_place)
{
	struct ffh_resize resize = { .ptr = ptr, .size = size, .align = align,
				     .may_move = !in_place };
	struct ffh_heap *heap = &pool->heap;
	void *moved;
	int err;

	if (!ptr)
		return hostpool_alloc_ext(pool, cache, size, align, 0);
	err = cache ? ffh_cache_resize(heap, &resize, __libc_single_threaded) : -EAGAIN;
	if (err == -EAGAIN)
		err = LOCKED(pool, resize_locked(heap, cache, &resize));
	if (err == -ENOSPC)
		LOCKED(pool, heap->failures++);
	if (err != FFH_MUST_MOVE)
		return err ? ERR_PTR(err) : ptr;

	moved = align || resize.tag ? hostpool_alloc_ext(pool, cache, size, align, resize.tag) :
				      hostpool_alloc(pool, cache, size);
	if (IS_ERR(moved))
		return LOCKED(pool, stay_locked(heap, cache, &resize)) ? ptr : moved;
	memcpy(moved, ptr, min(size, resize.old_usable));
	if (!cache || !ffh_cache_end_move(heap, cache, ptr))
		LOCKED(pool, ffh_end_move(heap, ptr, true));
	return moved;
}

void hostpool_stats(struct hostpool *pool, struct ffh_cache *cache, struct ffpool_stats *stats)
{
	struct ffh_heap *heap = &pool->heap;
	bool locked = lock(pool);

	ffh_stats(heap, stats);
	stats->largest = ffh_largest(&heap->first);
	stats->index_bytes = sizeof(*heap) + ffh_index_bytes(heap->size);
	unlock(pool, locked);
	if (cache)
		stats->cached = ffh_stats_unmerge(stats, cache->blocks, ffh_cache_bytes(heap, cache));
}

void hostpool_reset_peak(struct hostpool *pool)
{
	bool locked = lock(pool);

	ffh_reset_peak(&pool->heap);
	unlock(pool, locked);
}

int hostpool_walk(struct hostpool *pool, u64 *cursor, struct ffpool_block *blocks, int count)
{
	struct ffh_walk walk = { .cursor = *cursor, .blocks = blocks, .room = count };
	int err;

	do {
		err = LOCKED(pool, ffh_walk(&pool->heap, &walk));
	} while (err == -EAGAIN);
	*cursor = walk.cursor;
	return err ?: walk.count;
}

int hostpool_check(struct hostpool *pool, struct ffpool_damage *damage)
{
	struct ffh_check check = {};
	int err;

	do {
		err = LOCKED(pool, ffh_check(&pool->heap, &check));
	} while (err == -EAGAIN);
	if (damage)
		*damage = check.damage;
	return err;
}
