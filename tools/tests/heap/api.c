// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>

#include "api.h"

static void *own(struct ffpool *pool, size_t len)
{
	void *memory = calloc(1, len);

	assert(memory && pool->owned_count < ARRAY_SIZE(pool->owned));
	return pool->owned[pool->owned_count++] = memory;
}

static struct ffh_index pool_new_index(struct ffpool *pool, u64 size)
{
	struct ffh_index index;

	ffh_index_init(&index, own(pool, ffh_index_bytes(size)), size);
	return index;
}

static int init_supplied(struct ffpool *pool, const struct ffpool_config *config, bool claims)
{
	struct ffh_format format;
	struct ffh_index index;
	const char *why;
	u64 size;
	int err;

	err = ffh_format_init(&format, config->layout, config->alignment, PAGE_SIZE, &why);
	if (err)
		return err;
	pool->memory = config->region.memory;
	pool->memory_end = pool->memory + config->region.len;
	size = ffh_size_within(&format, pool->memory, config->region.len);
	index = pool_new_index(pool, size);
	ffh_init(&pool->host.heap, &format, claims, pool->memory, size, &index);
	return 0;
}

struct ffpool *ffpool_create(const char *name, const struct ffpool_config *config)
{
	struct hostpool_config host = {
		.size = config->size,
		.max_size = config->max_size,
		.cache_bytes = config->cache_bytes,
		.layout = config->layout,
		.alignment = config->alignment,
	};
	struct ffpool *pool = calloc(1, sizeof(*pool));
	const char *why;
	int err;

	/* A host pool that could have caches claims its blocks, as for a free from NMI. */
	if (config->flags & FFPOOL_NMI_FREE && !host.cache_bytes)
		host.cache_bytes = 1;
	pool->host.config = host;
	err = config->region.memory ? init_supplied(pool, config, host.cache_bytes) :
				      hostpool_init(&pool->host, &host, &why);
	if (err) {
		free(pool);
		return ERR_PTR(err);
	}
	if (config->cache_bytes) {
		pool->cache = own(pool, sizeof(*pool->cache));
		hostpool_cache_init(&pool->host, pool->cache);
	}
	return pool;
}

void ffpool_discard(struct ffpool *pool)
{
	if (!pool)
		return;
	if (pool->host.map)
		hostpool_destroy(&pool->host);
	while (pool->owned_count)
		free(pool->owned[--pool->owned_count]);
	free(pool);
}

int ffpool_add_region(struct ffpool *pool, const struct ffpool_region *region)
{
	struct ffh_heap *heap = &pool->host.heap;
	bool touching = region->memory == pool->memory_end;
	unsigned long cursor = 0;
	struct ffh_index index;
	int err = 0;
	u64 size;

	if (!touching)
		pool->memory = region->memory;
	pool->memory_end = (char *)region->memory + region->len;
	size = ffh_size_within(&heap->format, pool->memory, pool->memory_end - pool->memory);
	index = pool_new_index(pool, size);

	if (touching) {
		while (ffh_move_index(heap, &index, &cursor) == -EAGAIN)
			;
		err = ffh_extend(heap, size - heap->last->end * FFH_GRANULE);
	} else {
		struct ffh_region *new = own(pool, sizeof(*new));

		ffh_region_init(new, heap, pool->memory, size, &index);
		ffh_add_region(heap, new);
	}
	/* A host pool would take any difference for room to grow into. */
	heap->first.index.capacity = heap->size;
	return err;
}

void *ffpool_alloc_ext(struct ffpool *pool, size_t size, size_t align, unsigned int flags, u32 tag)
{
	return align || tag ? hostpool_alloc_ext(&pool->host, pool->cache, size, align, tag) :
			      hostpool_alloc(&pool->host, pool->cache, size);
}

int ffpool_free(struct ffpool *pool, void *ptr)
{
	return hostpool_free(&pool->host, pool->cache, ptr);
}

void *ffpool_resize_ext(struct ffpool *pool, void *ptr, size_t size, size_t align,
			unsigned int flags)
{
	return hostpool_resize(&pool->host, pool->cache, ptr, size, align, flags & FFPOOL_IN_PLACE);
}

size_t ffpool_usable_size(struct ffpool *pool, const void *ptr)
{
	return hostpool_usable(&pool->host, ptr);
}

bool ffpool_contains(struct ffpool *pool, const void *ptr)
{
	return ffh_region_of(&pool->host.heap, ptr);
}

size_t ffpool_offset(struct ffpool *pool, const void *ptr)
{
	return ffh_offset(&pool->host.heap, ptr);
}

void ffpool_stats(struct ffpool *pool, struct ffpool_stats *stats)
{
	struct ffh_region *region;

	hostpool_stats(&pool->host, pool->cache, stats);
	for_each_region(region, &pool->host.heap)
		stats->largest = max(stats->largest, ffh_largest(region));
}

void ffpool_reset_peak(struct ffpool *pool)
{
	hostpool_reset_peak(&pool->host);
}

int ffpool_walk(struct ffpool *pool, u64 *cursor, struct ffpool_block *blocks, int count)
{
	return hostpool_walk(&pool->host, cursor, blocks, count);
}

int ffpool_check(struct ffpool *pool, struct ffpool_damage *damage)
{
	return hostpool_check(&pool->host, damage);
}
