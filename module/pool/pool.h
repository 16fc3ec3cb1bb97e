/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pool is a heap with memory behind it and a lock around it.
 *
 * Lock order: grow_lock, a CPU's cache lock, the pool's lock. Calls that read
 * the index without the pool's lock do so under RCU, or with interrupts off.
 */
#ifndef FFP_POOL_H
#define FFP_POOL_H

#include <ffpool.h>
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "heap/heap.h"

/* A cap on the memory of several pools together. */
struct ffp_budget {
	unsigned long limit;
	atomic_long_t spent;
};

/* Where a pool's memory comes from, and who pays for it. */
struct ffp_source {
	struct ffp_budget *budget;	/* with one, the caller's cgroup pays too */
	int node;
};

/* The memory under one of the heap's regions. */
struct ffp_backing {
	struct ffpool_region ram;
	bool vmalloced;
};

/* A region after the first, which is part of the heap. */
struct ffp_region {
	struct ffh_region region;
	struct ffp_backing backing;
};

struct ffpool {
	struct ffh_heap heap;
	atomic_t waiters;
	struct ffp_cache __percpu *caches;
	bool nmi_free;
	bool for_device;	/* holds users' bytes: no poison, and no log of their mistakes */
	bool closed;
	unsigned long damage_logged;

	struct llist_head deferred;
	atomic_long_t deferred_blocks;
	atomic_long_t deferred_granules;
	struct irq_work work;	/* merges deferred blocks and wakes the waiters */
	bool work_has_run;
	wait_queue_head_t wait;
	atomic_t wakeups;

	struct mutex grow_lock;	/* for adding memory, and for the backings' lengths */
	struct ffp_backing first_backing;
	struct ffp_source source;
	u64 max_size;
	size_t cache_bytes;

	raw_spinlock_t lock;	/* away from the cache line that every cached call reads */
	struct hlist_node hotplug;
	struct dentry *debugfs;
	char name[FFPOOL_NAME_LEN];
};

struct ffp_request {
	size_t size;
	size_t align;
	unsigned int flags;
	u32 tag;
	unsigned long caller;
};

/* Evaluate a call of the heap under the pool's lock. */
#define ffp_locked(pool, call) ({				\
	raw_spinlock_t *__lock = &(pool)->lock;			\
	unsigned long __flags;					\
	typeof(call) __result;					\
								\
	raw_spin_lock_irqsave(__lock, __flags);			\
	__result = (call);					\
	raw_spin_unlock_irqrestore(__lock, __flags);		\
	__result;						\
})

/* Whether a process made the pool, and may have damaged it at will. */
static inline bool ffp_is_private(const struct ffpool *pool)
{
	return pool->source.budget;
}

static inline struct ffp_backing *ffp_backing_of(struct ffpool *pool, struct ffh_region *region)
{
	if (region == &pool->heap.first)
		return &pool->first_backing;
	return &container_of(region, struct ffp_region, region)->backing;
}

/*
 * Call this after dropping the lock under which room appeared. A waiter counts
 * itself before it takes that lock to look, so one of the two sees the other.
 * On PREEMPT_RT a wake-up may sleep, hence the irq_work.
 */
static __always_inline void ffp_wake_waiters(struct ffpool *pool)
{
	if (unlikely(atomic_read(&pool->waiters)))
		irq_work_queue(&pool->work);
}

/* create.c */
struct ffpool *ffp_create_for_device(const char *name, const struct ffpool_config *config,
				     struct ffp_budget *budget, const char **why);

/* memory.c */
int ffp_charge(const struct ffp_source *source, size_t bytes);
void ffp_uncharge(const struct ffp_source *source, size_t bytes);
gfp_t ffp_gfp(const struct ffp_source *source);
size_t ffp_footprint(size_t bytes);
void *ffp_get_zeroed(const struct ffp_source *source, size_t bytes);
void ffp_put(const struct ffp_source *source, void *memory, size_t bytes);
int ffp_get_index(const struct ffp_source *source, struct ffh_index *index, u64 capacity);
void ffp_put_index(const struct ffp_source *source, struct ffh_index *index);
int ffp_get_backing(const struct ffp_source *source, struct ffp_backing *backing,
		    const struct ffh_format *format, u64 size);
void ffp_put_backing(const struct ffp_source *source, struct ffp_backing *backing);

/* grow.c */
int ffp_grow(struct ffpool *pool, const struct ffp_request *request, u64 seen_size);
bool ffp_could_fit_locked(struct ffpool *pool, const struct ffp_request *request);

/* alloc.c */

/* How far a request has come in merging what was given back. */
struct ffp_reclaim {
	int cpu;		/* whose cache is next; -1 stands for the deferred blocks */
	long batches;		/* left for it, since others may keep filling it */
};

bool ffp_reclaim_step(struct ffpool *pool, struct ffp_reclaim *reclaim);
void *ffp_alloc(struct ffpool *pool, const struct ffp_request *request);
void *ffp_finish_alloc(struct ffpool *pool, void *ptr, const struct ffp_request *request);
void *ffp_alloc_general(struct ffpool *pool, size_t size, size_t align, unsigned int flags, u32 tag,
			unsigned long caller);
int ffp_free(struct ffpool *pool, void *ptr);
void ffp_zero(struct ffpool *pool, void *ptr, size_t from);
void ffp_failed(struct ffpool *pool, void *ptr, size_t size, int err, unsigned long caller);
void ffp_log_damage(struct ffpool *pool);
void ffp_found_damage(struct ffpool *pool);

/* resize.c */
struct ffp_resize {
	struct ffp_request request;
	void *from;
	void *to;		/* out */
	size_t old_usable;	/* out */
};

int ffp_resize_begin(struct ffpool *pool, struct ffp_resize *resize);
void ffp_resize_commit(struct ffpool *pool, const struct ffp_resize *resize);
void ffp_resize_abort(struct ffpool *pool, const struct ffp_resize *resize);

/* cache.c */
int ffp_caches_register(void);
void ffp_caches_unregister(void);
size_t ffp_caches_footprint(void);
int ffp_caches_create(struct ffpool *pool);
void ffp_caches_close(struct ffpool *pool);
void ffp_caches_destroy(struct ffpool *pool);
long ffp_cache_spill(struct ffpool *pool, unsigned int cpu);
void ffp_caches_stats(struct ffpool *pool, struct ffpool_stats *stats);

/* deferred.c */
void ffp_deferred_init(struct ffpool *pool);
long ffp_merge_deferred(struct ffpool *pool);
void ffp_deferred_finish(struct ffpool *pool);

/* wait.c */
void *ffp_alloc_wait(struct ffpool *pool, const struct ffp_request *request, long timeout,
		     struct mutex *guard);
void ffp_wake_now(struct ffpool *pool);
void ffp_dismiss_waiters(struct ffpool *pool);

/* inspect.c */
int ffp_pause(void);

/* debugfs.c */
void ffp_debugfs_register(void);
void ffp_debugfs_unregister(void);
void ffp_debugfs_add(struct ffpool *pool);
void ffp_debugfs_remove(struct ffpool *pool);

#endif
