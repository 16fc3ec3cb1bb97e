// SPDX-License-Identifier: GPL-2.0-only
/* The caches of several CPUs. */
#include "../actors.h"

/* A full pool, but for one cached block of 128 bytes on each CPU. */
static struct rig *rig_cached_everywhere(struct kunit *test)
{
	void **blocks = scratch(test, num_online_cpus() * sizeof(*blocks));
	unsigned int cpu;
	struct rig *rig;

	need_cpus(test, 2);
	rig = RIG(test, .size = 128 * num_online_cpus());
	take_each(rig, blocks, num_online_cpus(), 128);
	for_each_online_cpu(cpu) {
		move_to_cpu(test, cpu);
		give(rig, *blocks++);
	}
	move_to_cpu(test, 0);
	KUNIT_ASSERT_EQ(test, stats_of(rig)->cached, (128 - rig->header) * num_online_cpus());
	return rig;
}

static void take_everything(void *arg)
{
	struct rig *rig = arg;

	ffpool_alloc(rig->pool, rig->config.size - rig->header);
}

static void an_interrupt_gets_back_the_caches_of_all_cpus(struct kunit *test)
{
	struct rig *rig = rig_cached_everywhere(test);

	act_in(test, CONTEXT_HARDIRQ, take_everything, rig);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->used, rig->config.size - rig->header);
	KUNIT_EXPECT_EQ(test, rig->stats.failures, 0);
}

static void a_block_in_one_cache_is_refused_by_another(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 256);
	void *ptr = take(rig, 64);

	need_cpus(test, 2);
	give(rig, ptr);
	move_to_cpu(test, 1);
	KUNIT_EXPECT_EQ(test, ffpool_free(rig->pool, ptr), -EINVAL);
	KUNIT_EXPECT_PTR_NE(test, take(rig, 64), ptr);
}

static void read_stats(void *arg)
{
	struct rig *rig = arg;

	ffpool_stats(rig->pool, &rig->stats);
}

static void a_cpu_that_goes_offline_gives_its_blocks_back(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_16K, .cache_bytes = SZ_16K);
	void *blocks[40];
	u64 on_cpu_0;
	int i;

	need_cpus(test, 2);
	give(rig, take(rig, 64));
	on_cpu_0 = stats_of(rig)->cached;
	move_to_cpu(test, 1);
	take_each(rig, blocks, ARRAY_SIZE(blocks), 128);
	for (i = 0; i < ARRAY_SIZE(blocks); i++)
		give(rig, blocks[i]);
	move_to_cpu(test, 0);
	KUNIT_EXPECT_GT(test, stats_of(rig)->unmerged, ARRAY_SIZE(blocks));

	bounce_cpu(test, 1, read_stats, rig);
	KUNIT_EXPECT_EQ(test, rig->stats.cached, on_cpu_0);
}

DEFINE_SUITE(percpu,
	     EACH_CACHED(an_interrupt_gets_back_the_caches_of_all_cpus),
	     EACH_CACHED(a_block_in_one_cache_is_refused_by_another),
	     KUNIT_CASE(a_cpu_that_goes_offline_gives_its_blocks_back));
