// SPDX-License-Identifier: GPL-2.0-only
/*
 * The memory of a pool in a process: one mapping, with the index and then the
 * heap. It reserves the address space for the maximum, but only the part in use
 * is accessible, so that only that counts against the system's limits.
 */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backing.h"

#define CHUNK	4096

static bool open_up(void *memory, size_t len)
{
	uintptr_t page = round_down((uintptr_t)memory, getpagesize());
	int saved = errno;
	bool done = !mprotect((void *)page, (uintptr_t)memory + len - page, PROT_READ | PROT_WRITE);

	errno = saved;
	return done;
}

/* Make a heap of @size at @memory accessible, and its part of @index. */
static bool open_for(const struct ffh_format *format, void *memory, const struct ffh_index *index,
		     u64 size)
{
	char *upper = (char *)(index->level[1] ?: index->level[0]);
	size_t leaves = size / 512 + 8;

	return open_up(index->memory, leaves * sizeof(u64)) &&
	       open_up(index->level[0], leaves * sizeof(u32)) &&
	       open_up(upper, (char *)memory - upper + ffh_lead(format, memory) + size +
			      format->header);
}

static int check_config(struct hostpool_config *config, struct ffh_format *format,
			const char **why)
{
	return ffh_format_init(format, config->layout, config->alignment, getpagesize(), why) ?:
	       ffh_format_size(format, &config->size, why) ?:
	       ffh_check_options(format, config->size, &config->max_size, config->cache_bytes, why);
}

int hostpool_init(struct hostpool *pool, const struct hostpool_config *config, const char **why)
{
	struct ffh_format format;
	struct ffh_index index;
	u64 capacity, index_len, map_len;
	int err;

	pool->config = *config;
	err = check_config(&pool->config, &format, why);
	if (err)
		return err;

	capacity = max(pool->config.size, pool->config.max_size);
	index_len = round_up((u64)ffh_index_bytes(capacity), getpagesize());
	map_len = index_len + ffh_lead(&format, NULL) + capacity + format.header;
	pool->map_len = min(map_len, (u64)SIZE_MAX);
	pool->map = mmap(NULL, pool->map_len, PROT_NONE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	*why = "there is not enough address space or memory";
	if (pool->map == MAP_FAILED)
		return -ENOMEM;

	/* The index is used from the start of each of its arrays: huge pages would be waste. */
	madvise(pool->map, index_len, MADV_NOHUGEPAGE);
	pool->memory = (char *)pool->map + index_len;
	ffh_index_init(&index, pool->map, capacity);
	if (!open_for(&format, pool->memory, &index, pool->config.size)) {
		hostpool_destroy(pool);
		return -ENOMEM;
	}
	ffh_init(&pool->heap, &format, config->cache_bytes, pool->memory, pool->config.size, &index);
	pool->opened = pool->config.size;
	pool->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	return 0;
}

void hostpool_destroy(struct hostpool *pool)
{
	munmap(pool->map, pool->map_len);
}

static bool open_to(struct hostpool *pool, u64 size)
{
	struct ffh_heap *heap = &pool->heap;

	size = min(size, heap->first.index.capacity);
	if (size > pool->opened && !open_for(&heap->format, pool->memory, &heap->first.index, size))
		return false;
	pool->opened = max(pool->opened, size);
	return true;
}

static void touch(void *memory, size_t len)
{
	char *byte;

	for (byte = memory; byte < (char *)memory + len; byte += CHUNK)
		__atomic_fetch_or(byte, 0, __ATOMIC_RELAXED);	/* one fault, not a read's too */
}

void hostpool_touch(struct hostpool *pool, u64 bytes)
{
	struct ffh_index *index = &pool->heap.first.index;

	open_to(pool, bytes);
	bytes = min(bytes, pool->opened);
	touch(hostpool_base(pool), bytes);
	touch(index->starts, bytes / 64);
	touch(index->level[0], bytes / 128);
}

/* Add the chunks that make the top hole large enough, as far as the maximum allows. */
bool hostpool_grow_locked(struct hostpool *pool, size_t size, size_t align)
{
	struct ffh_heap *heap = &pool->heap;
	u64 top = ffh_top_hole(&heap->first), need = ffh_sure_size(&heap->format, size, align);
	u64 room = heap->first.index.capacity - heap->size, bytes;

	if (need <= top || need - top > room || room < heap->format.min_block)
		return false;
	bytes = round_up(need - top, max((u32)CHUNK, heap->format.alignment));

	/* Doubling keeps the system calls few, also where the heap itself creeps. */
	if (heap->size + bytes > pool->opened && !open_to(pool, max(bytes, heap->size) + heap->size) &&
	    !open_to(pool, heap->size + bytes))
		return false;
	if (pool->config.grow_ahead)
		bytes = max(bytes, round_down(pool->opened - heap->size, CHUNK));
	return !ffh_extend(heap, min(bytes, room));
}
