// SPDX-License-Identifier: GPL-2.0-only
/* Free from NMI: claim the block, link it through its payload, and merge it later. */
#include <linux/export.h>
#include <linux/instruction_pointer.h>
#include <linux/kasan.h>

#include "poison.h"
#include "trace.h"

#define MERGE_BATCH	4

static long merge_batch_locked(struct ffpool *pool)
{
	struct llist_node *node;
	int batch;

	/* The lock makes this the list's only consumer. */
	for (batch = 0; batch < MERGE_BATCH; batch++) {
		size_t usable;

		if (ffh_is_damaged(&pool->heap))
			return -EUCLEAN;
		kasan_disable_current();	/* the links lie in poisoned payloads */
		node = llist_del_first(&pool->deferred);
		kasan_enable_current();
		if (!node)
			return 0;
		usable = ffh_claimed_size(&pool->heap, node);
		if (ffh_release(&pool->heap, node))
			return -EUCLEAN;
		atomic_long_dec(&pool->deferred_blocks);
		atomic_long_sub(usable / FFH_GRANULE, &pool->deferred_granules);
	}
	if (llist_empty(&pool->deferred))
		return 0;
	/* Under the lock, so that none is queued after ffp_deferred_finish() saw the end. */
	irq_work_queue(&pool->work);
	return atomic_long_read(&pool->deferred_blocks);
}

/* Merge a batch. Returns about how many blocks are left, or -EUCLEAN. */
long ffp_merge_deferred(struct ffpool *pool)
{
	return pool->nmi_free ? ffp_locked(pool, merge_batch_locked(pool)) : 0;
}

static void run_work(struct irq_work *work)
{
	struct ffpool *pool = container_of(work, struct ffpool, work);

	rcu_read_lock();	/* on PREEMPT_RT this is a thread */
	WRITE_ONCE(pool->work_has_run, true);
	if (ffp_merge_deferred(pool) == -EUCLEAN)
		ffp_log_damage(pool);
	ffp_wake_now(pool);
	rcu_read_unlock();
}

/* Merge all deferred blocks, and wait until the work has let go of the pool. */
void ffp_deferred_finish(struct ffpool *pool)
{
	while (ffp_merge_deferred(pool) > 0)
		cond_resched();
	irq_work_sync(&pool->work);
	/* It can run on two CPUs at once, and the first to return makes it look idle. */
	smp_rmb();	/* pairs with the cmpxchg that ends a run */
	if (READ_ONCE(pool->work_has_run))
		synchronize_rcu();
}

void ffp_deferred_init(struct ffpool *pool)
{
	init_llist_head(&pool->deferred);
	init_irq_work(&pool->work, run_work);
}

int ffpool_free_nmi(struct ffpool *pool, void *ptr)
{
	size_t usable;
	int err;

	if (!pool->nmi_free)
		return -EOPNOTSUPP;
	if (!ptr)
		return 0;

	rcu_read_lock();
	usable = ffh_claim(&pool->heap, ptr);
	rcu_read_unlock();
	if (!usable) {
		err = ffh_is_damaged(&pool->heap) ? -EUCLEAN : -EINVAL;
		trace_ffpool_fail(pool, ptr, 0, err, _RET_IP_);
		return err;
	}

	trace_ffpool_free(pool, ptr, usable, _RET_IP_);
	if (ffp_poisons(pool))
		kasan_poison(ptr, usable, SHADOW_FREED, false);

	atomic_long_inc(&pool->deferred_blocks);
	atomic_long_add(usable / FFH_GRANULE, &pool->deferred_granules);
	kasan_disable_current();
	llist_add(ptr, &pool->deferred);
	kasan_enable_current();
	irq_work_queue(&pool->work);
	return 0;
}
EXPORT_SYMBOL_GPL(ffpool_free_nmi);
