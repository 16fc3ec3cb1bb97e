// SPDX-License-Identifier: GPL-2.0-only
/* Each call in each context that it promises. lockdep judges the rest. */
#include <linux/delay.h>
#include <linux/dma-mapping.h>

#include "../actors.h"

struct errand {
	struct rig *rig;
	struct verdict verdict;
	void *blocks[32];
	int count;
};

static struct errand *errand_for(struct rig *rig)
{
	struct errand *errand = scratch(rig->test, sizeof(*errand));

	errand->rig = rig;
	return errand;
}

static void look_up(struct errand *errand, void *ptr, size_t size)
{
	struct ffpool *pool = errand->rig->pool;

	REQUIRE(&errand->verdict, ffpool_usable_size(pool, ptr) >= size);
	REQUIRE(&errand->verdict, ffpool_contains(pool, ptr) && ffpool_offset(pool, ptr));
	REQUIRE(&errand->verdict, ffpool_dma_addr(pool, ptr) == DMA_MAPPING_ERROR);
}

static void make_every_call(void *arg)
{
	struct errand *errand = arg;
	struct verdict *verdict = &errand->verdict;
	struct ffpool *pool = errand->rig->pool;
	void *plain = ffpool_alloc(pool, 100), *zeroed = ffpool_zalloc(pool, 100);
	void *array = ffpool_alloc_array(pool, 10, 10), *aligned = ffpool_alloc_aligned(pool, 8, 128);
	struct ffpool_stats stats;

	if (!REQUIRE(verdict, plain && zeroed && array && aligned))
		return;
	REQUIRE(verdict, !memchr_inv(zeroed, 0, 100));
	fill(plain, 100, 1);
	plain = ffpool_resize(pool, plain, 1000);
	REQUIRE(verdict, plain && is_filled(plain, 100, 1));
	REQUIRE(verdict, !ffpool_resize_in_place(pool, plain, 500));
	look_up(errand, plain, 500);

	/* This one merges all it can, and must not try to grow the pool. */
	REQUIRE(verdict, ffpool_alloc_ext(pool, SZ_8K, 0, 0, 0) == ERR_PTR(-ENOSPC));
	ffpool_reset_peak(pool);
	ffpool_stats(pool, &stats);
	REQUIRE(verdict, stats.blocks == 4 && stats.regions == 1);

	REQUIRE(verdict, !ffpool_free(pool, plain) && !ffpool_free(pool, zeroed));
	REQUIRE(verdict, !ffpool_free(pool, array) && !ffpool_free(pool, aligned));
	if (!FFPOOL_LOCKDEP_MINDS_PRINTK)
		REQUIRE(verdict, ffpool_free(pool, plain) == -EINVAL);
}

static void every_call_works_in_every_context_on_every_cpu(struct kunit *test)
{
	struct errand *errand = errand_for(RIG(test, .size = SZ_8K, .max_size = SZ_1M));
	enum context context;
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		move_to_cpu(test, cpu);
		for (context = CONTEXT_TASK; context < CONTEXT_NMI; context++)
			act_in(test, context, make_every_call, errand);
	}
	EXPECT_VERDICT(test, &errand->verdict);
	KUNIT_EXPECT_EQ(test, stats_of(errand->rig)->used, 0);
}

static void free_without_the_lock(void *arg)
{
	struct errand *errand = arg;
	struct ffpool *pool = errand->rig->pool;
	int i;

	for (i = 0; i < errand->count; i++) {
		void *ptr = errand->blocks[i];

		look_up(errand, ptr, 1);
		REQUIRE(&errand->verdict, ffpool_free_nmi(pool, ptr + 8) == -EINVAL);
		REQUIRE(&errand->verdict, ffpool_free_nmi(pool, ptr) == 0);
		REQUIRE(&errand->verdict, ffpool_free_nmi(pool, ptr) == -EINVAL);
	}
	REQUIRE(&errand->verdict, ffpool_free_nmi(pool, NULL) == 0);
}

/* A full pool that may be freed from NMI. Its blocks are too many for one batch. */
static struct errand *errand_for_nmi(struct kunit *test)
{
	struct errand *errand = errand_for(RIG(test, .size = 32 * 64, .flags = FFPOOL_NMI_FREE));

	errand->count = ARRAY_SIZE(errand->blocks);
	take_each(errand->rig, errand->blocks, errand->count, 64);
	return errand;
}

static void blocks_freed_from_an_nmi_merge_by_themselves(struct kunit *test)
{
	struct errand *errand = errand_for_nmi(test);
	unsigned long deadline = jiffies + PATIENCE;
	struct rig *rig = errand->rig;

	move_to_cpu(test, cpumask_last(cpu_online_mask));
	act_in(test, CONTEXT_NMI, free_without_the_lock, errand);
	EXPECT_VERDICT(test, &errand->verdict);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->used, 0);

	if (rig->config.layout == FFPOOL_LAYOUT_LAZY)
		settle(rig);
	while (stats_of(rig)->deferred && time_before(jiffies, deadline))
		msleep(20);
	EXPECT_BLOCKS_NOW(rig, "(2048)");
}

/* With interrupts off, nothing but the request itself can merge them. */
static void defer_then_ask_for_all(void *arg)
{
	struct errand *errand = arg;
	struct rig *rig = errand->rig;
	struct ffpool_stats stats;

	free_without_the_lock(errand);
	ffpool_stats(rig->pool, &stats);
	REQUIRE(&errand->verdict, stats.unmerged == errand->count && !stats.blocks);
	REQUIRE(&errand->verdict, stats.deferred == errand->count * (64 - rig->header));
	REQUIRE(&errand->verdict, stats.free == stats.deferred && !stats.cached);
	if (!FFPOOL_LOCKDEP_MINDS_PRINTK)
		REQUIRE(&errand->verdict, ffpool_free(rig->pool, errand->blocks[0]) == -EINVAL);
	REQUIRE(&errand->verdict, ffpool_alloc(rig->pool, stats.size - rig->header));
}

static void a_request_merges_deferred_blocks_before_it_fails(struct kunit *test)
{
	struct errand *errand = errand_for_nmi(test);

	act_in(test, CONTEXT_RAW_LOCK, defer_then_ask_for_all, errand);
	EXPECT_VERDICT(test, &errand->verdict);
	KUNIT_EXPECT_EQ(test, stats_of(errand->rig)->deferred, 0);
}

static void free_from_nmi_is_opt_in(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 256, .cache_bytes = SZ_4K);
	void *ptr = take(rig, 64);

	KUNIT_EXPECT_EQ(test, ffpool_free_nmi(rig->pool, ptr), -EOPNOTSUPP);
	give(rig, ptr);
}

static void defer_then_overflow(void *arg)
{
	struct errand *errand = arg;

	REQUIRE(&errand->verdict, !ffpool_free_nmi(errand->rig->pool, errand->blocks[1]));
	smear(errand->blocks[1] - errand->rig->header, 0, 8);
}

static void merging_finds_a_deferred_block_that_was_overwritten(struct kunit *test)
{
	struct errand *errand = errand_for_nmi(test);
	unsigned long deadline = jiffies + PATIENCE;
	struct rig *rig = errand->rig;

	rig->damaged = true;
	act_in(test, CONTEXT_RAW_LOCK, defer_then_overflow, errand);
	EXPECT_VERDICT(test, &errand->verdict);

	/* This call only asks whether damage was found. */
	while (ffpool_free_nmi(rig->pool, rig) == -EINVAL && time_before(jiffies, deadline))
		msleep(20);
	KUNIT_EXPECT_EQ(test, ffpool_free_nmi(rig->pool, rig), -EUCLEAN);
}

static void a_damaged_pool_refuses_a_free_from_nmi(struct kunit *test)
{
	struct errand *errand = errand_for_nmi(test);
	struct rig *rig = errand->rig;

	smear(errand->blocks[1] - rig->header, 0, 8);
	rig->damaged = true;
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, NULL), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, ffpool_free_nmi(rig->pool, errand->blocks[5]), -EUCLEAN);
}

DEFINE_SUITE(contexts,
	     EACH_POOL(every_call_works_in_every_context_on_every_cpu),
	     EACH_POOL(blocks_freed_from_an_nmi_merge_by_themselves),
	     EACH_POOL(a_request_merges_deferred_blocks_before_it_fails),
	     KUNIT_CASE(free_from_nmi_is_opt_in),
	     KUNIT_CASE(merging_finds_a_deferred_block_that_was_overwritten),
	     KUNIT_CASE(a_damaged_pool_refuses_a_free_from_nmi));
