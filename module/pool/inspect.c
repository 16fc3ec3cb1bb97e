// SPDX-License-Identifier: GPL-2.0-only
/* The calls that only look. */
#include <linux/dma-mapping.h>
#include <linux/export.h>
#include <linux/sched/signal.h>

#include "poison.h"

/* Between two batches of a long job: let others run, and give -EINTR if killed. */
int ffp_pause(void)
{
	cond_resched();
	return fatal_signal_pending(current) ? -EINTR : 0;
}

size_t ffpool_usable_size(struct ffpool *pool, const void *ptr)
{
	size_t usable = ffp_usable(pool, ptr);

	if (usable)
		ffp_unpoison(pool, ptr, usable);
	return usable;
}
EXPORT_SYMBOL_GPL(ffpool_usable_size);

bool ffpool_contains(struct ffpool *pool, const void *ptr)
{
	return ffh_region_of(&pool->heap, ptr);
}
EXPORT_SYMBOL_GPL(ffpool_contains);

size_t ffpool_offset(struct ffpool *pool, const void *ptr)
{
	return ffh_offset(&pool->heap, ptr);
}
EXPORT_SYMBOL_GPL(ffpool_offset);

dma_addr_t ffpool_dma_addr(struct ffpool *pool, const void *ptr)
{
	struct ffh_region *region = ffh_region_of(&pool->heap, ptr);
	const struct ffpool_region *ram = region ? &ffp_backing_of(pool, region)->ram : NULL;

	return ram && ram->has_dma ? ram->dma + (ptr - ram->memory) : DMA_MAPPING_ERROR;
}
EXPORT_SYMBOL_GPL(ffpool_dma_addr);

void ffpool_stats(struct ffpool *pool, struct ffpool_stats *stats)
{
	struct ffh_region *region = &pool->heap.first;
	unsigned long flags;
	u64 deferred;

	raw_spin_lock_irqsave(&pool->lock, flags);
	ffh_stats(&pool->heap, stats);
	deferred = (u64)atomic_long_read(&pool->deferred_granules) * FFH_GRANULE;
	stats->deferred += ffh_stats_unmerge(stats, atomic_long_read(&pool->deferred_blocks),
					     deferred);
	raw_spin_unlock_irqrestore(&pool->lock, flags);

	/* One hold of the lock for each region. */
	stats->index_bytes = ffp_footprint(sizeof(*pool));
	while (region) {
		raw_spin_lock_irqsave(&pool->lock, flags);
		stats->largest = max(stats->largest, ffh_largest(region));
		stats->index_bytes += ffp_footprint(ffh_index_bytes(region->index.capacity));
		region = region->next;
		raw_spin_unlock_irqrestore(&pool->lock, flags);
		if (region)
			stats->index_bytes += ffp_footprint(sizeof(struct ffp_region));
	}
	ffp_caches_stats(pool, stats);
}
EXPORT_SYMBOL_GPL(ffpool_stats);

void ffpool_reset_peak(struct ffpool *pool)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	ffh_reset_peak(&pool->heap);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
}
EXPORT_SYMBOL_GPL(ffpool_reset_peak);

/* Whether a job in batches, whose last one gave *@err, goes on. */
static bool goes_on(struct ffpool *pool, int *err)
{
	if (*err == -EUCLEAN)
		ffp_found_damage(pool);
	if (*err != -EAGAIN)
		return false;
	*err = ffp_pause();
	return !*err;
}

int ffpool_walk(struct ffpool *pool, u64 *cursor, struct ffpool_block *blocks, int count)
{
	struct ffh_walk walk = { .cursor = *cursor, .blocks = blocks, .room = count };
	int err;

	might_sleep();
	do {
		err = ffp_locked(pool, ffh_walk(&pool->heap, &walk));
	} while (goes_on(pool, &err));
	*cursor = walk.cursor;
	return err ?: walk.count;
}
EXPORT_SYMBOL_GPL(ffpool_walk);

int ffpool_check(struct ffpool *pool, struct ffpool_damage *damage)
{
	struct ffh_check check = {};
	int err;

	might_sleep();
	do {
		err = ffp_locked(pool, ffh_check(&pool->heap, &check));
	} while (goes_on(pool, &err));
	if (damage)
		*damage = check.damage;
	return err;
}
EXPORT_SYMBOL_GPL(ffpool_check);
