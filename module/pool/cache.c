// SPDX-License-Identifier: GPL-2.0-only
/* The per-CPU cache: misses, emptying it, and CPU hotplug. */
#include <linux/cpuhotplug.h>
#include <linux/sched.h>

#include "cache.h"

static enum cpuhp_state hotplug_state;

void *ffp_cache_miss_locked(struct ffpool *pool, struct ffp_cache *cache, size_t size, u32 tag)
{
	void *ptr = ffh_cache_alloc_ext(&pool->heap, &cache->blocks, size, tag);

	if (ptr)
		return ptr;
	raw_spin_lock(&pool->lock);
	ptr = ffh_cache_refill(&pool->heap, &cache->blocks, size, tag);
	raw_spin_unlock(&pool->lock);
	return ptr;
}

int ffp_cache_decline_locked(struct ffpool *pool, struct ffp_cache *cache, void *ptr,
			     enum ffh_cache_result result)
{
	int err;

	if (result == FFH_CACHE_REFUSED)
		result = ffh_cache_free_ext(&pool->heap, &cache->blocks, ptr);
	if (result == FFH_CACHE_KEPT)
		return 0;
	raw_spin_lock(&pool->lock);
	err = result == FFH_CACHE_CLAIMED ? ffh_release(&pool->heap, ptr) :
					    ffh_refuse(&pool->heap, ptr);
	raw_spin_unlock(&pool->lock);
	return err;
}

/* Merge a batch of a CPU's blocks. Returns how many are left, or -EUCLEAN. */
long ffp_cache_spill(struct ffpool *pool, unsigned int cpu)
{
	struct ffp_cache *cache = per_cpu_ptr(pool->caches, cpu);
	unsigned long flags;
	long left = 0;

	raw_spin_lock_irqsave(&cache->lock, flags);
	if (cache->blocks.blocks) {
		raw_spin_lock(&pool->lock);
		left = ffh_cache_spill(&pool->heap, &cache->blocks);
		raw_spin_unlock(&pool->lock);
	}
	if (left == -EAGAIN)
		left = cache->blocks.blocks;
	raw_spin_unlock_irqrestore(&cache->lock, flags);
	return left;
}

void ffp_caches_stats(struct ffpool *pool, struct ffpool_stats *stats)
{
	unsigned long flags;
	unsigned int cpu;

	if (!pool->caches)
		return;
	for_each_possible_cpu(cpu) {
		struct ffp_cache *cache = per_cpu_ptr(pool->caches, cpu);

		raw_spin_lock_irqsave(&cache->lock, flags);
		stats->cached += ffh_stats_unmerge(stats, cache->blocks.blocks,
						   ffh_cache_bytes(&pool->heap, &cache->blocks));
		raw_spin_unlock_irqrestore(&cache->lock, flags);
	}
	stats->index_bytes += ffp_caches_footprint();
}

size_t ffp_caches_footprint(void)
{
	return sizeof(struct ffp_cache) * num_possible_cpus();
}

int ffp_caches_create(struct ffpool *pool)
{
	unsigned int cpu;
	int err;

	if (!pool->cache_bytes)
		return 0;
	err = ffp_charge(&pool->source, ffp_caches_footprint());
	if (err)
		return err;
	pool->caches = alloc_percpu_gfp(struct ffp_cache, ffp_gfp(&pool->source));
	if (!pool->caches) {
		ffp_uncharge(&pool->source, ffp_caches_footprint());
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu) {
		struct ffp_cache *cache = per_cpu_ptr(pool->caches, cpu);

		raw_spin_lock_init(&cache->lock);
		ffh_cache_init(&cache->blocks, pool->cache_bytes);
	}
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &pool->hotplug);
	if (err)
		ffp_caches_destroy(pool);
	return err;
}

void ffp_caches_close(struct ffpool *pool)
{
	if (pool->caches)
		cpuhp_state_remove_instance_nocalls(hotplug_state, &pool->hotplug);
}

void ffp_caches_destroy(struct ffpool *pool)
{
	if (!pool->caches)
		return;
	free_percpu(pool->caches);
	ffp_uncharge(&pool->source, ffp_caches_footprint());
}

static int cpu_dead(unsigned int cpu, struct hlist_node *node)
{
	struct ffpool *pool = hlist_entry(node, struct ffpool, hotplug);

	while (ffp_cache_spill(pool, cpu) > 0)
		cond_resched();
	return 0;
}

int ffp_caches_register(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "ffpool:dead", NULL, cpu_dead);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void ffp_caches_unregister(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
