// SPDX-License-Identifier: GPL-2.0-only
#include "../storm.h"

#define STORM_CALLS	4000

DEFINE_VARIANTS(racing,
		{ "compact", FFPOOL_LAYOUT_COMPACT },
		{ "list", FFPOOL_LAYOUT_LIST },
		{ "compact with NMI", FFPOOL_LAYOUT_COMPACT, 0, FFPOOL_NMI_FREE },
		{ "lazy with NMI", FFPOOL_LAYOUT_LAZY, 0, FFPOOL_NMI_FREE },
		{ "compact cached with NMI", FFPOOL_LAYOUT_COMPACT, SZ_4K, FFPOOL_NMI_FREE },
		{ "boundary cached with NMI", FFPOOL_LAYOUT_BOUNDARY, SZ_4K, FFPOOL_NMI_FREE });

#define EACH_RACING(promise)	KUNIT_CASE_PARAM(promise, racing_gen_params)

/* The pool is a little too small, so that requests fail, wait and empty the caches. */
static void every_call_mixes_across_tasks_interrupts_and_nmis(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = STORM_BYTES);
	struct storm *storm = start_storm(rig, true);

	ride_storm(storm, STORM_CALLS * test_effort);
	end_storm(storm);
	EXPECT_BLOCKS(rig, "(65536)");
}

/* Several of these additions move the index, from under lookups that take no lock. */
static void touching_regions_merge_under_load(struct kunit *test)
{
	enum { PIECE = SZ_16K, PIECES = 8 };
	char *memory = scratch(test, PIECES * PIECE);
	struct rig *rig = RIG(test, .region = { memory, PIECE });
	struct storm *storm = start_storm(rig, true);
	int piece;

	for (piece = 1; piece < PIECES; piece++) {
		struct ffpool_region region = { memory + piece * PIECE, PIECE };

		ride_storm(storm, STORM_CALLS / 2 / PIECES * test_effort);
		KUNIT_EXPECT_EQ(test, ffpool_add_region(rig->pool, &region), 0);
	}
	end_storm(storm);
	settle(rig);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->largest, PIECES * PIECE - 3 * rig->header);
}

static void a_pool_grows_under_lookups(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 256, .max_size = STORM_BYTES);
	struct storm *storm = start_storm(rig, true);

	ride_storm(storm, STORM_CALLS / 2 * test_effort);
	end_storm(storm);
	KUNIT_EXPECT_GT(test, stats_of(rig)->regions, 4);
	KUNIT_EXPECT_LE(test, rig->stats.size, STORM_BYTES);
}

static void cpus_come_and_go_under_a_cached_pool(struct kunit *test)
{
	unsigned int round, cpu = 0;
	struct storm *storm;
	struct rig *rig;

	need_cpus(test, 2);
	rig = RIG(test, .size = STORM_BYTES, .cache_bytes = SZ_8K);
	storm = start_storm(rig, false);
	for (round = 0; round < 2 + test_effort / 4; round++) {
		cpu = cpu + 1 < num_online_cpus() ? cpu + 1 : 1;
		ride_storm(storm, STORM_CALLS / 8);
		bounce_cpu(test, cpu, NULL, NULL);
	}
	end_storm(storm);
	EXPECT_BLOCKS(rig, "(65536)");
}

#define DUEL_BLOCKS	256

struct duel {
	struct rig *rig;
	struct verdict verdict;
	void *blocks[DUEL_BLOCKS];
	atomic_t wins[DUEL_BLOCKS];
	atomic_t steps;
};

/*
 * Wait for the other, but not for long: its CPU may be a thread that the host put
 * aside. An emulated cpu_relax() would take longer than the race is wide.
 */
static void keep_step(struct duel *duel, int step, unsigned long deadline)
{
	atomic_inc(&duel->steps);
	while (atomic_read(&duel->steps) < 2 * (step + 1) && time_before(jiffies, deadline))
		barrier();
}

static void free_all(void *arg)
{
	struct duel *duel = arg;
	struct ffpool *pool = duel->rig->pool;
	bool deferring = duel->rig->config.flags & FFPOOL_NMI_FREE;
	unsigned long deadline = jiffies + HZ / 20;
	int i, err;

	for (i = 0; i < DUEL_BLOCKS; i++) {
		keep_step(duel, i, deadline);
		if (deferring && (i >> raw_smp_processor_id() % 2) % 2)
			err = ffpool_free_nmi(pool, duel->blocks[i]);
		else
			err = ffpool_free(pool, duel->blocks[i]);
		REQUIRE(&duel->verdict, !err || err == -EINVAL);
		atomic_add(!err, &duel->wins[i]);
	}
}

static void of_two_frees_at_once_exactly_one_succeeds(struct kunit *test)
{
	struct duel *duel = scratch(test, sizeof(*duel));
	struct rig *rig = RIG(test, .size = SZ_16K);
	unsigned int round, i;

	need_cpus(test, 2);
	move_to_cpu(test, 0);
	for (round = 0; round < 8 * test_effort; round++) {
		struct thread *rival;

		*duel = (struct duel){ .rig = rig };
		take_each(rig, duel->blocks, DUEL_BLOCKS, 64);
		rival = spawn_thread(test, 1, free_all, duel);
		free_all(duel);
		join_thread(test, rival);
		EXPECT_VERDICT(test, &duel->verdict);
		for (i = 0; i < DUEL_BLOCKS; i++)
			KUNIT_ASSERT_EQ(test, atomic_read(&duel->wins[i]), 1);
	}
	EXPECT_BLOCKS(rig, "(16384)");
}

DEFINE_SUITE(races,
	     EACH_RACING(every_call_mixes_across_tasks_interrupts_and_nmis),
	     EACH_RACING(touching_regions_merge_under_load),
	     EACH_RACING(a_pool_grows_under_lookups),
	     KUNIT_CASE(cpus_come_and_go_under_a_cached_pool),
	     EACH_RACING(of_two_frees_at_once_exactly_one_succeeds));
