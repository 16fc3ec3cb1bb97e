// SPDX-License-Identifier: GPL-2.0-only
/* Allocate and free. */
#define pr_fmt(fmt) "ffpool: " fmt

#include <linux/export.h>
#include <linux/instruction_pointer.h>
#include <linux/printk.h>

#include "cache.h"
#include "poison.h"
#include "trace.h"

/* Merge the next batch. False when there is none. */
bool ffp_reclaim_step(struct ffpool *pool, struct ffp_reclaim *reclaim)
{
	int end = pool->caches ? nr_cpu_ids : 0;
	long left;

	if (!pool->heap.claims || reclaim->cpu >= end)
		return false;
	do {
		left = reclaim->cpu < 0 ? ffp_merge_deferred(pool) :
					  ffp_cache_spill(pool, reclaim->cpu);
		if (left > 0 && !reclaim->batches)
			reclaim->batches = left + FFH_CACHE_SWEEPS + 1;
		if (left > 0 && --reclaim->batches)
			break;
		reclaim->batches = 0;
		reclaim->cpu = cpumask_next(reclaim->cpu, cpu_possible_mask);
	} while (reclaim->cpu < end);
	return true;
}

static void *try_alloc_locked(struct ffpool *pool, const struct ffp_request *request,
			      u64 *seen_size)
{
	void *ptr = ffh_alloc_ext(&pool->heap, request->size, request->align, request->tag);

	*seen_size = pool->heap.size;
	if (ptr == ERR_PTR(-ENOSPC) && !ffp_could_fit_locked(pool, request))
		return ERR_PTR(-E2BIG);
	return ptr;
}

/* Try until the request fits, or nothing more can be merged or added. */
static void *persist(struct ffpool *pool, const struct ffp_request *request)
{
	bool may_sleep = request->flags & FFPOOL_MAY_SLEEP;
	struct ffp_reclaim reclaim = { .cpu = -1 };
	u64 seen_size;
	void *ptr;
	int err;

	for (;;) {
		ptr = ffp_locked(pool, try_alloc_locked(pool, request, &seen_size));
		if (ptr == ERR_PTR(-ENOSPC) && !ffp_reclaim_step(pool, &reclaim))
			err = may_sleep ? ffp_grow(pool, request, seen_size) : -ENOSPC;
		else if (ptr == ERR_PTR(-ENOSPC) || ptr == ERR_PTR(-EAGAIN))
			err = may_sleep ? ffp_pause() : 0;
		else
			return ptr;
		if (err)
			return ERR_PTR(err);
	}
}

static __always_inline void *first_try(struct ffpool *pool, size_t size)
{
	if (pool->caches)
		return ffp_cache_alloc(pool, size, 0);
	return ffp_locked(pool, ffh_alloc(&pool->heap, size));
}

/* A block that is still poisoned and untraced, or an error that is not yet counted. */
void *ffp_alloc(struct ffpool *pool, const struct ffp_request *request)
{
	void *ptr = ERR_PTR(-EAGAIN);

	if (!request->align && !request->tag)
		ptr = first_try(pool, request->size);
	else if (!request->align && pool->caches)
		ptr = ffp_cache_alloc(pool, request->size, request->tag);
	return IS_ERR(ptr) ? persist(pool, request) : ptr;
}

/* Zero a live block's payload from byte @from on. */
void ffp_zero(struct ffpool *pool, void *ptr, size_t from)
{
	size_t usable = ffp_usable(pool, ptr);

	ffp_unpoison(pool, ptr, usable);
	if (from < usable)
		memset(ptr + from, 0, usable - from);
}

void ffp_log_damage(struct ffpool *pool)
{
	struct ffpool_damage *damage = &pool->heap.damage;

	if (!ffp_is_private(pool) && !test_and_set_bit(0, &pool->damage_logged))
		pr_err("%s: damaged at offset %llu: %s\n", pool->name, damage->offset,
		       ffh_damage_name(damage->kind));
}

void ffp_found_damage(struct ffpool *pool)
{
	ffp_log_damage(pool);
	ffp_wake_waiters(pool);
}

/* Count, trace and log a call that failed. @ptr is the block that it named, if any. */
noinline void ffp_failed(struct ffpool *pool, void *ptr, size_t size, int err, unsigned long caller)
{
	trace_ffpool_fail(pool, ptr, size, err, caller);
	switch (err) {
	case -EUCLEAN:
		ffp_found_damage(pool);
		break;
	case -EINVAL:
	case -EBUSY:
		if (ptr && !pool->for_device && !ffp_usable(pool, ptr))
			pr_err_ratelimited("%s: %pS named %p, which is no live block\n",
					   pool->name, (void *)caller, ptr);
		break;
	case -EINTR:
	case -ESHUTDOWN:
		break;
	default:
		ffp_locked(pool, pool->heap.failures++);
	}
}

static __always_inline void *hand_over(struct ffpool *pool, void *ptr, size_t size,
				       unsigned long caller)
{
	ffp_poison_around(pool, ptr, size);
	trace_ffpool_alloc(pool, ptr, size, caller);
	return ptr;
}

/* What follows ffp_alloc(), whether that gave a block or an error. */
void *ffp_finish_alloc(struct ffpool *pool, void *ptr, const struct ffp_request *request)
{
	if (IS_ERR(ptr)) {
		ffp_failed(pool, NULL, request->size, PTR_ERR(ptr), request->caller);
		return ptr;
	}
	if (request->flags & FFPOOL_ZERO)
		ffp_zero(pool, ptr, 0);
	return hand_over(pool, ptr, request->size, request->caller);
}

noinline void *ffp_alloc_general(struct ffpool *pool, size_t size, size_t align,
				 unsigned int flags, u32 tag, unsigned long caller)
{
	struct ffp_request request = { size, align, flags, tag, caller };

	might_sleep_if(flags & FFPOOL_MAY_SLEEP);
	if (flags & ~(FFPOOL_ZERO | FFPOOL_MAY_SLEEP))
		return ffp_finish_alloc(pool, ERR_PTR(-EINVAL), &request);
	return ffp_finish_alloc(pool, ffp_alloc(pool, &request), &request);
}

void *ffpool_alloc_ext(struct ffpool *pool, size_t size, size_t align, unsigned int flags, u32 tag)
{
	void *ptr;

	if (unlikely(align | flags | tag))
		return ffp_alloc_general(pool, size, align, flags, tag, _RET_IP_);
	ptr = first_try(pool, size);
	if (IS_ERR(ptr))
		return ffp_alloc_general(pool, size, 0, 0, 0, _RET_IP_);
	return hand_over(pool, ptr, size, _RET_IP_);
}
EXPORT_SYMBOL_GPL(ffpool_alloc_ext);

static __always_inline int give_back(struct ffpool *pool, void *ptr)
{
	int err;

	ffp_poison_block(pool, ptr, 0, SHADOW_FREED);
	if (pool->caches)
		err = ffp_cache_free(pool, ptr);
	else if (unlikely(pool->nmi_free))
		err = ffp_locked(pool, ffh_claim_and_release(&pool->heap, ptr));
	else
		err = ffp_locked(pool, ffh_free(&pool->heap, ptr));
	ffp_wake_waiters(pool);
	return err;
}

/* Undo ffp_alloc(). */
int ffp_free(struct ffpool *pool, void *ptr)
{
	return give_back(pool, ptr);
}

int ffpool_free(struct ffpool *pool, void *ptr)
{
	int err;

	if (unlikely(!ptr))
		return 0;
	if (trace_ffpool_free_enabled())
		ffp_trace_free(pool, ptr, _RET_IP_);
	err = give_back(pool, ptr);
	if (unlikely(err)) {
		if (err == -EUCLEAN)
			ffp_poison_block(pool, ptr, 0, SHADOW_LIVE);
		ffp_failed(pool, ptr, 0, err, _RET_IP_);
	}
	return err;
}
EXPORT_SYMBOL_GPL(ffpool_free);
