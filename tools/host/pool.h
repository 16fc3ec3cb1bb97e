/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's heap inside a process: mmap backing, a mutex, and growth by
 * touching chunks. Nothing here calls malloc, so this can be malloc.
 *
 * Calls and errors mirror include/ffpool.h; a failed allocation is an
 * ERR_PTR(). Payloads are not zeroed. A @cache belongs to one thread, and NULL
 * means exact placement.
 */
#ifndef HOST_POOL_H
#define HOST_POOL_H

#include <pthread.h>
#include <sys/single_threaded.h>

#include "heap/cache.h"
#include "heap/heap.h"

struct hostpool_config {
	u64 size;
	u64 max_size;		/* 0 for a fixed pool; address space is reserved for it */
	u64 cache_bytes;	/* of each cache; 0 if there will be none */
	enum ffpool_layout layout;
	unsigned int alignment;
	bool grow_ahead;	/* double, instead of adding the least that serves */
};

struct hostpool {
	struct ffh_heap heap;
	pthread_mutex_t lock;
	struct hostpool_config config;
	void *map;
	size_t map_len;
	void *memory;		/* the heap's part of the mapping */
	u64 opened;		/* the heap size that the accessible pages allow */
};

/* Returns 0, or -EINVAL, -E2BIG or -ENOMEM with the cause in @why. */
int hostpool_init(struct hostpool *pool, const struct hostpool_config *config, const char **why);
void hostpool_destroy(struct hostpool *pool);

/* Fault in the first @bytes of the pool and their part of the index. */
void hostpool_touch(struct hostpool *pool, u64 bytes);

void hostpool_cache_init(struct hostpool *pool, struct ffh_cache *cache);
void hostpool_cache_flush(struct hostpool *pool, struct ffh_cache *cache);

void *hostpool_alloc_ext(struct hostpool *pool, struct ffh_cache *cache, size_t size,
			 size_t align, u32 tag);
void *hostpool_resize(struct hostpool *pool, struct ffh_cache *cache, void *ptr, size_t size,
		      size_t align, bool in_place);

/* Blocks in caches other than @cache count as used. */
void hostpool_stats(struct hostpool *pool, struct ffh_cache *cache, struct ffpool_stats *stats);
void hostpool_reset_peak(struct hostpool *pool);
int hostpool_walk(struct hostpool *pool, u64 *cursor, struct ffpool_block *blocks, int count);
int hostpool_check(struct hostpool *pool, struct ffpool_damage *damage);

/* The rest of the two calls below. */
void *hostpool_alloc_slow(struct hostpool *pool, struct ffh_cache *cache, size_t size);
int hostpool_free_slow(struct hostpool *pool, struct ffh_cache *cache, void *ptr,
		       enum ffh_cache_result result);

/* As in glibc, a process with one thread needs no lock and no atomic operation. */
static __always_inline void *hostpool_alloc(struct hostpool *pool, struct ffh_cache *cache,
					    size_t size)
{
	void *ptr;

	if (cache)
		return ffh_cache_alloc(&pool->heap, cache, size) ?:
		       hostpool_alloc_slow(pool, cache, size);
	if (!__libc_single_threaded)
		return hostpool_alloc_slow(pool, NULL, size);
	ptr = ffh_alloc(&pool->heap, size);
	return IS_ERR(ptr) ? hostpool_alloc_slow(pool, NULL, size) : ptr;
}

static __always_inline int hostpool_free(struct hostpool *pool, struct ffh_cache *cache, void *ptr)
{
	enum ffh_cache_result result = FFH_CACHE_REFUSED;

	if (cache) {
		result = ffh_cache_free(&pool->heap, cache, ptr, __libc_single_threaded);
		if (likely(result == FFH_CACHE_KEPT))
			return 0;
	} else if (likely(ptr && __libc_single_threaded)) {
		return ffh_free(&pool->heap, ptr);
	}
	return hostpool_free_slow(pool, cache, ptr, result);
}

/* The payload's length, or 0 if @ptr is no live block. */
static inline size_t hostpool_usable(struct hostpool *pool, const void *ptr)
{
	return ffh_usable(&pool->heap, ptr);
}

/* Offsets count from here: a host pool is always one region. */
static inline char *hostpool_base(struct hostpool *pool)
{
	return (char *)pool->heap.first.words;
}

#endif
