// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "arena.h"
#include "host/pool.h"
#include "libc.h"
#include "pages.h"

#define FIRST_SIZE	(256 << 10)
#define TRIM_BATCH	64

static struct hostpool pool;
static pthread_once_t pool_once = PTHREAD_ONCE_INIT;
static bool pool_ready;

/* An exact pool frees without atomic operations, so it cannot have caches later. */
static enum { UNDECIDED, EXACT, CACHED } mode;
static pthread_key_t cache_key;

/* Initial-exec, because the other models allocate. */
static __thread struct {
	struct ffh_cache *cache;	/* NULL: this thread places exactly */
	bool started;
} thread __attribute__((tls_model("initial-exec")));

static bool pool_exists(void)
{
	return __atomic_load_n(&pool_ready, __ATOMIC_ACQUIRE);
}

/* It uses no stream, since those allocate. */
static void __attribute__((noreturn, cold)) die(const char *call, const void *ptr)
{
	struct ffpool_damage damage = { 0 };
	char text[200];
	int len = snprintf(text, sizeof(text), "ffpool: %s(%p): ", call, ptr);

	if (!pool_exists() || !hostpool_check(&pool, &damage))
		len += snprintf(text + len, sizeof(text) - len,
				"not a live block: a double free or an invalid pointer\n");
	else if (damage.overflowed)
		len += snprintf(text + len, sizeof(text) - len,
				"the heap is damaged, likely by a write past the block at %p\n",
				hostpool_base(&pool) + damage.overflowed);
	else
		len += snprintf(text + len, sizeof(text) - len, "the heap is damaged at %p\n",
				hostpool_base(&pool) + damage.offset);
	while (write(STDERR_FILENO, text, len) < 0 && errno == EINTR)
		;
	abort();
}

/* Reserved addresses count against RLIMIT_AS: leave some for stacks and files. */
static u64 address_budget(void)
{
	u64 budget = sizeof(void *) < 8 ? 1ULL << 30 : FFPOOL_MAX_SIZE;
	struct rlimit limit;

	if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur / 4 * 3 < budget)
		budget = limit.rlim_cur / 4 * 3;
	return budget;
}

static void create_pool(void)
{
	struct hostpool_config config = {
		.size = FIRST_SIZE,
		.max_size = address_budget(),
		.cache_bytes = mode == EXACT ? 0 : FFPOOL_CACHE_DEFAULT,
		.layout = FFPOOL_LAYOUT_COMPACT,
		.alignment = ARENA_ALIGNMENT,
		.grow_ahead = true,
	};
	int saved_errno = errno;
	const char *why;

	while (config.max_size >= config.size && hostpool_init(&pool, &config, &why))
		config.max_size = config.max_size / 4 * 3;
	__atomic_store_n(&pool_ready, config.max_size >= config.size, __ATOMIC_RELEASE);
	errno = saved_errno;
}

static bool need_pool(void)
{
	pthread_once(&pool_once, create_pool);
	return pool_exists();
}

/* Later destructors may still allocate; they go without a cache. */
static void end_thread(void *cache)
{
	thread.cache = NULL;
	hostpool_cache_flush(&pool, cache);
	hostpool_free(&pool, NULL, cache);
}

/* Not in thread-local storage: that would come out of every thread's stack. */
static void start_cache(void)
{
	struct ffh_cache *cache = hostpool_alloc(&pool, NULL, sizeof(*cache));

	if (IS_ERR(cache))
		return;
	hostpool_cache_init(&pool, cache);
	thread.cache = cache;
	if (pthread_setspecific(cache_key, cache))
		end_thread(cache);
}

/* Only allocation comes here: libc frees a thread's things after the last destructor. */
static noinline bool start_thread(void)
{
	if (!need_pool())
		return false;
	thread.started = true;
	if (mode == CACHED)
		start_cache();
	return true;
}

/*
 * fork() takes the list of streams after its handlers, while another thread
 * may hold that list and wait for a stream whose user is in malloc. So take
 * the list first, as glibc does for its own malloc.
 */
static void before_fork(void)
{
	_IO_list_lock();
	pthread_mutex_lock(&pool.lock);
}

static void after_fork_in_parent(void)
{
	pthread_mutex_unlock(&pool.lock);
	_IO_list_unlock();
}

static void after_fork_in_child(void)
{
	pthread_mutex_unlock(&pool.lock);
	_IO_list_resetlock();
}

void arena_start(bool cached)
{
	mode = cached && !pthread_key_create(&cache_key, end_thread) ? CACHED : EXACT;
	/* The first handlers to be registered run closest to the fork: others may allocate. */
	if (start_thread())
		pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void *__attribute__((cold)) failure(const char *call, const void *ptr, int err)
{
	if (err != -ENOSPC && err != -E2BIG && err != -ENOMEM)
		die(call, ptr);
	errno = ENOMEM;
	return NULL;
}

void *arena_alloc(size_t size)
{
	void *ptr;

	if (!thread.started && !start_thread())
		return failure("malloc", NULL, -ENOMEM);
	ptr = hostpool_alloc(&pool, thread.cache, size);
	return IS_ERR(ptr) ? failure("malloc", NULL, PTR_ERR(ptr)) : ptr;
}

void *arena_alloc_aligned(size_t size, size_t align)
{
	void *ptr;

	if (align <= ARENA_ALIGNMENT)
		return arena_alloc(size);
	if (!thread.started && !start_thread())
		return failure("memalign", NULL, -ENOMEM);
	ptr = hostpool_alloc_ext(&pool, thread.cache, size, align, 0);
	return IS_ERR(ptr) ? failure("memalign", NULL, PTR_ERR(ptr)) : ptr;
}

void *arena_alloc_zeroed(size_t size)
{
	void *ptr = arena_alloc(size);

	if (ptr)
		pages_zero(ptr, size);
	return ptr;
}

size_t arena_usable(const void *ptr)
{
	return pool_exists() ? hostpool_usable(&pool, ptr) : 0;
}

static size_t live_size(const char *call, const void *ptr)
{
	size_t size = arena_usable(ptr);

	if (!size)
		die(call, ptr);
	return size;
}

/* By its header alone, which spares most frees a second look-up. It proves nothing. */
static bool looks_small(const void *ptr)
{
	struct ffh_region *region = &pool.heap.first;
	unsigned long start = header_position(region, ptr, 1);

	return start < heap_fast_end(&pool.heap) &&
	       word_len(word_load(region->words + start)) < PAGES_LARGE / FFH_GRANULE;
}

void arena_free(void *ptr)
{
	/* First, while the pages are still ours. */
	if (unlikely(!looks_small(ptr)))
		pages_release_if_large(ptr, live_size("free", ptr));
	if (hostpool_free(&pool, thread.cache, ptr))
		die("free", ptr);
}

void *arena_resize(void *old, size_t size)
{
	size_t old_size = looks_small(old) ? 0 : live_size("realloc", old);
	void *ptr;

	if (size < old_size)
		pages_release_if_large(old + size, old_size - size);
	ptr = hostpool_resize(&pool, thread.cache, old, size, 0, old_size >= PAGES_HUGE);
	if (!IS_ERR(ptr))
		return ptr;
	if (PTR_ERR(ptr) != -ENOSPC || old_size < PAGES_HUGE)
		return failure("realloc", old, PTR_ERR(ptr));

	ptr = arena_alloc(size);
	if (ptr) {
		pages_move(ptr, old, old_size);
		arena_free(old);
	}
	return ptr;
}

/* The lock keeps a hole from being handed out while its pages go. */
bool arena_trim(void)
{
	struct ffpool_block blocks[TRIM_BATCH];
	struct ffh_walk walk = { .blocks = blocks, .room = TRIM_BATCH };
	bool released = false;
	int err;

	if (!pool_exists())
		return false;
	if (thread.cache)
		hostpool_cache_flush(&pool, thread.cache);
	do {
		walk.count = 0;
		pthread_mutex_lock(&pool.lock);
		err = ffh_walk(&pool.heap, &walk);
		for (int i = 0; i < walk.count; i++)
			if (blocks[i].state == FFPOOL_STATE_FREE)
				released |= pages_release(hostpool_base(&pool) + blocks[i].offset,
							  blocks[i].size);
		pthread_mutex_unlock(&pool.lock);
	} while (err == -EAGAIN || walk.count == walk.room);
	return released;
}

void arena_set_release_size(size_t bytes)
{
	pages_set_large(bytes);
}

void arena_stats(struct ffpool_stats *stats)
{
	*stats = (struct ffpool_stats) { 0 };
	if (need_pool())
		hostpool_stats(&pool, thread.cache, stats);
}
