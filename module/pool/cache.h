/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The per-CPU cache. Each has a lock, which its own CPU finds uncontended. So a
 * request in any context can empty them all before it fails, with no IPI; and
 * a task that migrates on its way in just uses the cache of the CPU it left.
 */
#ifndef FFP_CACHE_H
#define FFP_CACHE_H

#include <linux/percpu.h>

#include "heap/cache.h"
#include "pool.h"

struct ffp_cache {
	raw_spinlock_t lock;
	struct ffh_cache blocks;
};

void *ffp_cache_miss_locked(struct ffpool *pool, struct ffp_cache *cache, size_t size, u32 tag);
int ffp_cache_decline_locked(struct ffpool *pool, struct ffp_cache *cache, void *ptr,
			     enum ffh_cache_result result);

static __always_inline void *ffp_cache_alloc(struct ffpool *pool, size_t size, u32 tag)
{
	struct ffp_cache *cache = raw_cpu_ptr(pool->caches);
	unsigned long flags;
	void *ptr;

	raw_spin_lock_irqsave(&cache->lock, flags);
	ptr = ffh_cache_alloc(&pool->heap, &cache->blocks, size) ?:
	      ffp_cache_miss_locked(pool, cache, size, tag);
	raw_spin_unlock_irqrestore(&cache->lock, flags);
	return ptr;
}

static __always_inline int ffp_cache_free(struct ffpool *pool, void *ptr)
{
	struct ffp_cache *cache = raw_cpu_ptr(pool->caches);
	enum ffh_cache_result result;
	unsigned long flags;
	int err = 0;

	raw_spin_lock_irqsave(&cache->lock, flags);
	result = ffh_cache_free(&pool->heap, &cache->blocks, ptr, false);
	if (unlikely(result != FFH_CACHE_KEPT))
		err = ffp_cache_decline_locked(pool, cache, ptr, result);
	raw_spin_unlock_irqrestore(&cache->lock, flags);
	return err;
}

static inline bool ffp_cache_end_move(struct ffpool *pool, void *old)
{
	struct ffp_cache *cache = raw_cpu_ptr(pool->caches);
	unsigned long flags;
	bool kept;

	raw_spin_lock_irqsave(&cache->lock, flags);
	kept = ffh_cache_end_move(&pool->heap, &cache->blocks, old);
	raw_spin_unlock_irqrestore(&cache->lock, flags);
	return kept;
}

#endif
