// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arena.h"
#include "env.h"
#include "idle.h"
#include "libc.h"
#include "pages.h"
#include "sanitizer.h"

#define FIRST_SIZE	(256 << 10)
#define HUGE_ALIGNMENT	(2 << 20)

static struct ffpool *pool;	/* NULL until the first call, or if there is no memory */
static pthread_once_t pool_once = PTHREAD_ONCE_INIT;
static bool damaged;

static enum { UNDECIDED, EXACT, CACHED } mode;
static pthread_key_t cache_key;

/* Initial-exec, because the other models allocate. */
static __thread struct {
	bool started;
	bool locked_for_fork;
} thread __attribute__((tls_model("initial-exec")));

/* It uses no stream, since those allocate. */
static void __attribute__((noreturn, cold)) die(const char *call, const void *ptr)
{
	struct ffpool_damage damage = { 0 };
	char text[200];
	int len = snprintf(text, sizeof(text), "ffpool: %s(%p): ", call, ptr);

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	if (!pool || !ffpool_check(pool, &damage))
		len += snprintf(text + len, sizeof(text) - len,
				"not a live block: a double free or an invalid pointer\n");
	else if (damage.overflowed)
		len += snprintf(text + len, sizeof(text) - len,
				"the heap is damaged, likely by a write past the block at %p\n",
				ffp_pointer(pool, damage.overflowed));
	else
		len += snprintf(text + len, sizeof(text) - len, "the heap is damaged at %p\n",
				ffp_pointer(pool, damage.offset));
	while (write(STDERR_FILENO, text, len) < 0 && errno == EINTR)
		;
	abort();
}

/* The pool could go on, but a write that hit a header may have hit the program's data too. */
static void note_damage(void)
{
	WRITE_ONCE(damaged, true);
}

/* What a free or a resize does last. */
static __always_inline void finish(const char *call, const void *ptr)
{
	if (unlikely(READ_ONCE(damaged)))
		die(call, ptr);
	if (unlikely(idle_sweep_is_due()))
		idle_sweep();
}

static void end_thread(void *unused)
{
	ffp_flush_cpu(pool, host_thread_number);
	if (idle_sweep_is_due())
		idle_sweep();
}

static void create_pool(void)
{
	struct ffp_setup setup = { .grow_ahead = true, .reserve = true, .on_damage = note_damage };
	struct ffpool_config config = {
		.size = FIRST_SIZE,
		.max_size = IDLE_MAX_POOL,
		.layout = FFPOOL_LAYOUT_COMPACT,
		.alignment = ARENA_ALIGNMENT,
	};
	int saved_errno = errno;
	struct ffpool *created;
	const char *why;

	/* Another library's constructor may allocate before this one's has run. */
	if (mode == UNDECIDED)
		mode = env_wants_cache(NULL) ? CACHED : EXACT;
	if (mode == CACHED && !pthread_key_create(&cache_key, end_thread))
		config.cache_bytes = FFPOOL_CACHE_DEFAULT;
	else
		mode = EXACT;
	created = ffp_create("malloc", &config, &setup, &why);
	if (!IS_ERR(created)) {
		idle_start(created);
		pool = created;
	}
	errno = saved_errno;
}

static bool need_pool(void)
{
	pthread_once(&pool_once, create_pool);
	return pool;
}

/* Only allocation comes here: libc frees a thread's things after the last destructor. */
static noinline bool start_thread(void)
{
	refuse_sanitizer();
	if (!need_pool())
		return false;
	thread.started = true;
	if (mode == CACHED)
		pthread_setspecific(cache_key, pool);
	return true;
}

/*
 * fork() takes the list of streams after its handlers, while another thread
 * may hold that list and wait for a stream whose user is in malloc. So take
 * the list first, as glibc does for its own malloc.
 *
 * As there, a process with one thread takes no lock. So a signal handler may fork,
 * even if it interrupted a fork or a call here. Starting a thread allocates, so one
 * with threads and no pool has a malloc of its own.
 */
static void before_fork(void)
{
	thread.locked_for_fork = !ff_alone() && pool;
	if (!thread.locked_for_fork)
		return;
	_IO_list_lock();
	idle_lock();
	ffp_lock_all(pool);
}

static void after_fork_in_parent(void)
{
	if (!thread.locked_for_fork)
		return;
	ffp_unlock_all(pool);
	idle_unlock();
	_IO_list_unlock();
}

static void after_fork_in_child(void)
{
	if (!thread.locked_for_fork)
		return;
	host_forget_other_threads();
	ffp_forget_other_threads(pool);
	ffp_unlock_all(pool);
	idle_unlock();
	_IO_list_resetlock();
}

/* This runs before a sanitizer has started, so it calls nothing that one stands in for. */
void arena_start(bool cached)
{
	if (mode == UNDECIDED)
		mode = cached ? CACHED : EXACT;
	/* The first handlers to be registered run closest to the fork: others may allocate. */
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static noinline void *failure(const char *call, const void *ptr, int err)
{
	if (err != -ENOSPC && err != -E2BIG && err != -ENOMEM)
		die(call, ptr);
	errno = ENOMEM;
	return NULL;
}

static __always_inline void *allocate(size_t size)
{
	return ffpool_alloc(pool, size) ?: failure("malloc", NULL, -ENOMEM);
}

static u64 note_hole(void *payload, size_t size, void *found)
{
	*(bool *)found = true;
	return U64_MAX;
}

/*
 * A huge block for which the heap must grow leaves a gap below it. Else the next small
 * block would land above it, and keep its addresses from being unmapped after its free.
 */
static void *allocate_above_gap(size_t size)
{
	bool has_hole = false;
	void *ptr;

	ffp_each_hole(pool, size, 0, note_hole, &has_hole);
	if (has_hole)
		return NULL;
	ptr = ffpool_alloc_ext(pool, size, HUGE_ALIGNMENT, 0, 0);
	return IS_ERR(ptr) ? NULL : ptr;
}

noinline void *arena_alloc_aligned(size_t size, size_t align)
{
	void *ptr;

	if (!thread.started && !start_thread())
		return failure("malloc", NULL, -ENOMEM);
	if (align <= ARENA_ALIGNMENT)
		return (size >= PAGES_HUGE ? allocate_above_gap(size) : NULL) ?: allocate(size);
	ptr = ffpool_alloc_ext(pool, size, align, 0, 0);
	return IS_ERR(ptr) ? failure("malloc", NULL, PTR_ERR(ptr)) : ptr;
}

void *arena_alloc(size_t size)
{
	if (unlikely(!thread.started || size >= PAGES_HUGE))
		return arena_alloc_aligned(size, 0);
	return allocate(size);
}

void *arena_alloc_zeroed(size_t size)
{
	void *ptr = arena_alloc(size);

	if (ptr)
		pages_zero(ptr, size, size >= 2 * IDLE_CHUNK && idle_is_fresh(ptr, size));
	return ptr;
}

size_t arena_usable(const void *ptr)
{
	return pool ? ffpool_usable_size(pool, ptr) : 0;
}

void arena_free(void *ptr)
{
	u64 size = likely(pool) ? ffp_free_unwatched(pool, ptr) : (u64)-EINVAL;

	/* A slot has no size here: its pages come back with its run. */
	if (size) {
		if (ffh_error(size))
			die("free", ptr);
		idle_note(ptr, size);
	}
	finish("free", ptr);
}

/* The pool's own move would have both copies in memory at once. */
static noinline void *move_huge(void *old, size_t old_size, size_t size)
{
	void *ptr = arena_alloc(size);

	if (ptr) {
		pages_move(ptr, old, old_size);
		arena_free(old);
	}
	return ptr;
}

void *arena_resize(void *old, size_t size)
{
	size_t old_size;
	void *ptr;

	if (unlikely(!pool))
		die("realloc", old);
	old_size = ffp_size_in_header(pool, old);
	ptr = ffpool_resize_ext(pool, old, size, 0, old_size >= PAGES_HUGE ? FFPOOL_IN_PLACE : 0);
	if (IS_ERR(ptr))
		return PTR_ERR(ptr) == -ENOSPC && old_size >= PAGES_HUGE ?
		       move_huge(old, old_size, size) : failure("realloc", old, PTR_ERR(ptr));

	if (ptr != old && old_size)
		idle_note(old, old_size);
	else if (size + ARENA_ALIGNMENT <= old_size)
		idle_note(old + size, old_size - size);
	finish("realloc", old);
	return ptr;
}

bool arena_trim(void)
{
	if (!pool)
		return false;
	ffp_flush_cache(pool);
	return idle_release_all();
}

void arena_set_release_size(size_t bytes)
{
	pages_set_large(bytes);
}

void arena_stats(struct ffpool_stats *stats)
{
	*stats = (struct ffpool_stats) { 0 };
	if (need_pool())
		ffpool_stats(pool, stats);
}
