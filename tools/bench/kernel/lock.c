// SPDX-License-Identifier: GPL-2.0-only
/*
 * The longest hold of the pool's lock in each call, with few blocks and with
 * many. The blocks always end at the same offset, after one large block, so
 * that their number changes and the height of the index does not.
 */
#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "bench.h"

#define SPAN		SZ_64M	/* where the blocks end */
#define POOL_SIZE	(SPAN + SZ_1M)
#define STRIDE		48	/* bytes in a block, header included */
#define SAMPLE		2000	/* calls of a kind that works on one block */

struct scene {
	struct seq_file *out;
	struct ffpool *pool;
	void **blocks;
	u32 count;
	char *memory;		/* 2 * POOL_SIZE, for pools over supplied RAM */
};

static void report(struct scene *scene, const char *call)
{
	seq_printf(scene->out, "lock\t%s\tffpool\t%u_blocks\t%llu\n", call, scene->count,
		   probe_stop());
}

#define PROBE(scene, call, statement) do {	\
	probe_start((scene)->pool);		\
	statement;				\
	report(scene, call);			\
} while (0)

/* Every other block becomes a hole, so that each later free merges on both sides. */
static void populate(struct scene *scene, size_t header)
{
	u32 i;

	REQUIRE(ffpool_alloc(scene->pool, SPAN - scene->count * STRIDE - header));
	for (i = 0; i < scene->count; i++) {
		scene->blocks[i] = ffpool_alloc(scene->pool, STRIDE - header);
		REQUIRE(scene->blocks[i]);
	}
	for (i = 0; i < scene->count; i += 2)
		REQUIRE(!ffpool_free(scene->pool, scene->blocks[i]));
	/* A request that fails merges what is marked or cached. */
	REQUIRE(!ffpool_alloc(scene->pool, SPAN));
}

static void **live_block(struct scene *scene, u32 i)
{
	return &scene->blocks[2 * scattered(i, scene->count / 2) + 1];
}

static void free_some(struct scene *scene, u32 count, int (*free)(struct ffpool *, void *))
{
	u32 i;

	for (i = 0; i < count; i++)
		REQUIRE(!free(scene->pool, *live_block(scene, i)));
}

static void alloc_some(struct scene *scene, size_t align)
{
	u32 i;

	for (i = 0; i < SAMPLE; i++)
		REQUIRE(ffpool_alloc_aligned(scene->pool, 1 + scattered(i, 3 * STRIDE), align));
}

static void resize_some(struct scene *scene)
{
	u32 i;

	for (i = 0; i < SAMPLE; i++) {
		void **block = live_block(scene, i);

		*block = ffpool_resize(scene->pool, *block, 1 + scattered(i, 3 * STRIDE));
		REQUIRE(*block);
	}
}

static void walk_from(struct scene *scene, u64 cursor)
{
	static struct ffpool_block blocks[256];
	int count;

	do {
		count = ffpool_walk(scene->pool, &cursor, blocks, ARRAY_SIZE(blocks));
	} while (count == ARRAY_SIZE(blocks));
	REQUIRE(count >= 0);
}

static void plain_calls(struct scene *scene)
{
	struct ffpool_stats stats;

	PROBE(scene, "stats", ffpool_stats(scene->pool, &stats));
	PROBE(scene, "reset_peak", ffpool_reset_peak(scene->pool));
	/* From inside the large block, whose end the walk has to look for. */
	PROBE(scene, "walk", walk_from(scene, SZ_4K));
	PROBE(scene, "check", REQUIRE(!ffpool_check(scene->pool, NULL)));
	PROBE(scene, "resize", resize_some(scene));
	PROBE(scene, "free", free_some(scene, min(scene->count / 4, SAMPLE), ffpool_free));
	PROBE(scene, "alloc_aligned", alloc_some(scene, 64));
	PROBE(scene, "alloc", alloc_some(scene, 0));
}

static void lazy_merge(struct scene *scene)
{
	free_some(scene, scene->count / 4, ffpool_free);
	PROBE(scene, "lazy merge", REQUIRE(ffpool_alloc(scene->pool, 1)));
}

static void cache_spill(struct scene *scene)
{
	free_some(scene, scene->count / 4, ffpool_free);
	PROBE(scene, "cache spill", REQUIRE(!ffpool_alloc(scene->pool, SPAN)));
}

static void defer_and_merge(struct scene *scene)
{
	struct ffpool_stats stats;
	unsigned long flags;

	/* With interrupts off, the blocks pile up. */
	local_irq_save(flags);
	free_some(scene, scene->count / 4, ffpool_free_nmi);
	local_irq_restore(flags);
	do {
		msleep(20);
		ffpool_stats(scene->pool, &stats);
	} while (stats.deferred);
}

static void deferred_merge(struct scene *scene)
{
	PROBE(scene, "deferred merge", defer_and_merge(scene));
}

static void index_move(struct scene *scene)
{
	struct ffpool_region region = { scene->memory + POOL_SIZE, POOL_SIZE };

	PROBE(scene, "add_region, index moves", REQUIRE(!ffpool_add_region(scene->pool, &region)));
}

static void add_regions(struct scene *scene)
{
	int i;

	for (i = 1; i < FFPOOL_MAX_REGIONS; i++) {
		struct ffpool_region region = { scene->memory + i * SZ_8K, SZ_4K };

		REQUIRE(!ffpool_add_region(scene->pool, &region));
	}
}

static void many_regions(struct scene *scene)
{
	struct ffpool_stats stats;

	PROBE(scene, "add_region, apart", add_regions(scene));
	PROBE(scene, "stats, 32 regions", ffpool_stats(scene->pool, &stats));
	PROBE(scene, "failing alloc, 32 regions", REQUIRE(!ffpool_alloc(scene->pool, SPAN)));
}

static int play(struct scene *scene, void (*calls)(struct scene *), struct ffpool_config config)
{
	if (!config.region.memory)
		config.size = POOL_SIZE;
	scene->pool = ffpool_create("bench", &config);
	if (IS_ERR(scene->pool))
		return PTR_ERR(scene->pool);
	populate(scene, config.layout == FFPOOL_LAYOUT_LAZY ? 24 : 8);
	calls(scene);
	ffpool_discard(scene->pool);
	return 0;
}

static int play_all(struct scene *scene)
{
	const struct ffpool_config plain = {}, lazy = { .layout = FFPOOL_LAYOUT_LAZY };
	const struct ffpool_config cached = { .cache_bytes = FFPOOL_CACHE_DEFAULT };
	const struct ffpool_config nmi = { .flags = FFPOOL_NMI_FREE };
	const struct ffpool_config supplied = { .region = { scene->memory, POOL_SIZE } };

	return play(scene, plain_calls, plain) ?: play(scene, lazy_merge, lazy) ?:
	       play(scene, cache_spill, cached) ?: play(scene, deferred_merge, nmi) ?:
	       play(scene, index_move, supplied) ?: play(scene, many_regions, plain);
}

int bench_lock(struct seq_file *out, void *unused)
{
	static const u32 counts[] = { 1000, 30000, 1000000 };
	char *memory = vmalloc(2 * POOL_SIZE);
	void **blocks = vcalloc(1000000, sizeof(*blocks));
	struct scene scene = { .out = out, .blocks = blocks, .memory = memory };
	int i, err = blocks && memory ? probe_init() : -ENOMEM;

	if (!err) {
		for (i = 0; i < ARRAY_SIZE(counts) && !err; i++) {
			scene.count = counts[i];
			err = play_all(&scene);
		}
		probe_exit();
	}
	vfree(blocks);
	vfree(memory);
	return err;
}
