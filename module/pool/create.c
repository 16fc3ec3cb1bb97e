// SPDX-License-Identifier: GPL-2.0-only
/* The beginning and the end of a pool. */
#define pr_fmt(fmt) "ffpool: " fmt

#include <linux/ctype.h>
#include <linux/device.h>
#include <linux/export.h>
#include <linux/nodemask.h>

#include "poison.h"

#define NAME_MAX_LEN	20	/* the rest of FFPOOL_NAME_LEN is for a suffix */
#define LEAKS_LISTED	8

/* What a configuration comes to. */
struct plan {
	struct ffh_format format;
	struct ffp_source source;
	u64 size;
	u64 max_size;
	bool for_device;
};

static bool name_is_valid(const char *name)
{
	size_t i;

	if (!name || !name[0] || name[0] == '.')
		return false;
	for (i = 0; name[i]; i++)
		if (i == NAME_MAX_LEN || !isascii(name[i]) || !isgraph(name[i]) || name[i] == '/')
			return false;
	return true;
}

static const char *find_fault(const char *name, const struct ffpool_config *config)
{
	const struct ffpool_region *ram = &config->region;

	if (!name_is_valid(name))
		return "the name must be 1 to 20 printable characters: no space, '/' or leading '.'";
	if (config->flags & ~(FFPOOL_NMI_FREE | FFPOOL_ON_NODE))
		return "a flag is unknown";
	if (config->flags & FFPOOL_ON_NODE && config->node != NUMA_NO_NODE &&
	    ((unsigned int)config->node >= nr_node_ids || !node_online(config->node)))
		return "the NUMA node is not online";
	if (ram->memory ? config->size : ram->len)
		return "give either a size or a region";
	if (ram->len > -(unsigned long)ram->memory)
		return "the region wraps around the address space";
	return NULL;
}

static int make_plan(struct plan *plan, const char *name, const struct ffpool_config *config,
		     const char **why)
{
	const struct ffpool_region *ram = &config->region;
	int err;

	*why = find_fault(name, config);
	if (*why)
		return -EINVAL;
	err = ffh_format_init(&plan->format, config->layout, config->alignment, PAGE_SIZE, why);
	if (err)
		return err;

	plan->source.node = config->flags & FFPOOL_ON_NODE ? config->node : NUMA_NO_NODE;
	plan->size = ram->memory ? ffh_size_within(&plan->format, ram->memory, ram->len) :
				   config->size;
	plan->max_size = config->max_size;
	return ffh_format_size(&plan->format, &plan->size, why) ?:
	       ffh_check_options(&plan->format, plan->size, &plan->max_size, config->cache_bytes,
				 why);
}

static struct ffpool *build(const struct plan *plan, const struct ffpool_config *config)
{
	const struct ffp_source *source = &plan->source;
	struct ffp_backing backing = { .ram = config->region };
	struct ffh_index index;
	struct ffpool *pool;
	int err;

	if (!backing.ram.memory) {
		err = ffp_get_backing(source, &backing, &plan->format, plan->size);
		if (err)
			return ERR_PTR(err);
	}
	err = ffp_get_index(source, &index, plan->size);
	if (err)
		goto put_backing;
	pool = ffp_get_zeroed(source, sizeof(*pool));
	if (IS_ERR(pool)) {
		err = PTR_ERR(pool);
		goto put_index;
	}

	raw_spin_lock_init(&pool->lock);
	mutex_init(&pool->grow_lock);
	init_waitqueue_head(&pool->wait);
	ffp_deferred_init(pool);
	pool->first_backing = backing;
	pool->source = *source;
	pool->max_size = plan->max_size;
	pool->cache_bytes = config->cache_bytes;
	pool->nmi_free = config->flags & FFPOOL_NMI_FREE;
	pool->for_device = plan->for_device;
	ffh_init(&pool->heap, &plan->format, pool->nmi_free || pool->cache_bytes,
		 backing.ram.memory, plan->size, &index);

	err = ffp_caches_create(pool);
	if (err)
		goto put_pool;
	ffp_poison_ram(pool, &backing.ram, SHADOW_REDZONE);
	return pool;

put_pool:
	ffp_put(source, pool, sizeof(*pool));
put_index:
	ffp_put_index(source, &index);
put_backing:
	ffp_put_backing(source, &backing);
	return ERR_PTR(err);
}

static struct ffpool *create(struct plan *plan, const char *name,
			     const struct ffpool_config *config, const char **why)
{
	int err = make_plan(plan, name, config, why);
	struct ffpool *pool;

	might_sleep();
	if (err)
		return ERR_PTR(err);
	pool = build(plan, config);
	if (IS_ERR(pool)) {
		*why = "there is not enough memory";
		return pool;
	}
	strscpy(pool->name, name, sizeof(pool->name));
	ffp_debugfs_add(pool);
	return pool;
}

struct ffpool *ffp_create_for_device(const char *name, const struct ffpool_config *config,
				     struct ffp_budget *budget, const char **why)
{
	struct plan plan = { .source.budget = budget, .for_device = true };

	return create(&plan, name, config, why);
}

struct ffpool *ffpool_create(const char *name, const struct ffpool_config *config)
{
	struct plan plan = {};
	const char *why;
	struct ffpool *pool = create(&plan, name, config, &why);

	if (IS_ERR(pool))
		pr_err("%s: cannot create the pool: %s\n", name_is_valid(name) ? name : "?", why);
	return pool;
}
EXPORT_SYMBOL_GPL(ffpool_create);

/* Cut every tie to the module, so that a pool that must stay can outlive it. */
static void close_pool(struct ffpool *pool)
{
	might_sleep();
	if (!pool->closed) {
		ffp_dismiss_waiters(pool);
		ffp_debugfs_remove(pool);
		ffp_caches_close(pool);
	}
	ffp_deferred_finish(pool);
}

static void release_pool(struct ffpool *pool)
{
	struct ffp_source source = pool->source;
	struct ffh_region *region, *next;

	for (region = &pool->heap.first; region; region = next) {
		struct ffp_backing *backing = ffp_backing_of(pool, region);

		next = region->next;
		ffp_poison_ram(pool, &backing->ram, SHADOW_LIVE);
		ffp_put_backing(&source, backing);
		ffp_put_index(&source, &region->index);
		if (region != &pool->heap.first)
			ffp_put(&source, container_of(region, struct ffp_region, region),
				sizeof(struct ffp_region));
	}
	ffp_caches_destroy(pool);
	mutex_destroy(&pool->grow_lock);
	ffp_put(&source, pool, sizeof(*pool));
}

static void report_live_blocks(struct ffpool *pool, const struct ffpool_stats *stats)
{
	struct ffpool_block block;
	int listed = 0;
	u64 cursor = 0;

	pr_err("%s: destroyed with %llu live blocks of %llu bytes; its memory is kept\n",
	       pool->name, stats->blocks, stats->used);
	while (listed < LEAKS_LISTED && ffpool_walk(pool, &cursor, &block, 1) == 1) {
		if (block.state != FFPOOL_STATE_USED)
			continue;
		pr_err("%s: live: offset=%llu size=%llu tag=%#x\n", pool->name, block.offset,
		       block.size, block.tag);
		listed++;
	}
}

int ffpool_destroy(struct ffpool *pool)
{
	struct ffpool_stats stats;

	if (!pool)
		return 0;
	close_pool(pool);
	ffpool_stats(pool, &stats);
	if (stats.blocks) {
		report_live_blocks(pool, &stats);
		return -EBUSY;
	}
	release_pool(pool);
	return 0;
}
EXPORT_SYMBOL_GPL(ffpool_destroy);

void ffpool_discard(struct ffpool *pool)
{
	if (!pool)
		return;
	close_pool(pool);
	release_pool(pool);
}
EXPORT_SYMBOL_GPL(ffpool_discard);

static void devm_destroy(void *pool)
{
	ffpool_destroy(pool);
}

struct ffpool *devm_ffpool_create(struct device *dev, const char *name,
				  const struct ffpool_config *config)
{
	struct ffpool *pool = ffpool_create(name, config);
	int err;

	if (IS_ERR(pool))
		return pool;
	err = devm_add_action_or_reset(dev, devm_destroy, pool);
	return err ? ERR_PTR(err) : pool;
}
EXPORT_SYMBOL_GPL(devm_ffpool_create);
