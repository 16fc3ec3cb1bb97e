// SPDX-License-Identifier: GPL-2.0-only
/* The cache as one CPU sees it. */
#include "../rig.h"

/* Fill the pool with blocks of @bytes, and free them all. */
static void flood(struct rig *rig, size_t bytes)
{
	size_t count = rig->config.size / bytes, i;
	void **blocks = scratch(rig->test, count * sizeof(*blocks));

	take_each(rig, blocks, count, bytes);
	for (i = 0; i < count; i++) {
		give(rig, blocks[i]);
		stats_of(rig);
		KUNIT_ASSERT_LE(rig->test, rig->stats.cached + rig->stats.unmerged * rig->header,
				TEST_CACHE_BYTES);
	}
	KUNIT_ASSERT_GT(rig->test, rig->stats.cached, 0);
}

static void a_cached_block_comes_back_before_a_lower_hole(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_64K);
	void *low = take(rig, SZ_32K), *ptr = take(rig, 64);

	give(rig, low);
	give(rig, ptr);
	KUNIT_EXPECT_EQ(test, entry_of(rig, low)->state, FFPOOL_STATE_FREE);
	KUNIT_EXPECT_EQ(test, entry_of(rig, ptr)->state, FFPOOL_STATE_UNMERGED);
	KUNIT_EXPECT_PTR_EQ(test, take(rig, 64), ptr);
	KUNIT_EXPECT_EQ(test, entry_of(rig, ptr)->state, FFPOOL_STATE_USED);
}

static void the_statistics_count_cached_blocks_as_free(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 384);
	void *blocks[3];

	take_each(rig, blocks, 3, 128);
	give(rig, blocks[0]);
	give(rig, blocks[1]);
	EXPECT_BLOCKS_NOW(rig, "{128}{128}[128]");
	KUNIT_EXPECT_EQ(test, stats_of(rig)->cached, 2 * (128 - rig->header));
	KUNIT_EXPECT_EQ(test, rig->stats.free, rig->stats.cached);
	KUNIT_EXPECT_EQ(test, rig->stats.unmerged, 2);
	KUNIT_EXPECT_EQ(test, rig->stats.blocks, 1);
	KUNIT_EXPECT_EQ(test, rig->stats.deferred, 0);
}

static void the_cache_is_bounded_and_given_back_before_a_failure(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 2 * TEST_CACHE_BYTES);

	flood(rig, 128);
	take(rig, rig->config.size);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->cached, 0);
	KUNIT_EXPECT_EQ(test, rig->stats.failures, 0);
}

static void aligned_requests_and_moves_get_the_cache_back_too(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_8K + 64);
	void *ptr = take(rig, 64), *blocks[16];
	int round, i;

	for (round = 0; round < 2; round++) {
		take_each(rig, blocks, 16, 512);
		for (i = 0; i < 16; i++)
			give(rig, blocks[i]);
		if (round)
			refit(rig, ptr, SZ_4K);
		else
			give(rig, ffpool_alloc_ext(rig->pool, SZ_4K, 64, 0, 0));
		settle(rig);
	}
}

static void a_resize_merges_a_cached_right_neighbour_before_it_fails(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 384);
	void *blocks[3];

	take_each(rig, blocks, 3, 128);
	give(rig, blocks[1]);
	KUNIT_EXPECT_EQ(test, ffpool_resize_in_place(rig->pool, blocks[0], 256 - rig->header), 0);
	give(rig, blocks[2]);
	KUNIT_EXPECT_PTR_EQ(test, refit(rig, blocks[0], 384), blocks[0]);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->failures, 0);
}

static void a_small_block_moves_through_the_cache_with_its_bytes(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_16K);
	void *old = take(rig, 64), *ptr;

	fill(old, 64 - rig->header, 1);
	take(rig, 64);
	ptr = refit(rig, old, 200);
	KUNIT_EXPECT_TRUE(test, is_filled(ptr, 64 - rig->header, 1));
	KUNIT_EXPECT_EQ(test, ffpool_free(rig->pool, old), -EINVAL);
	KUNIT_EXPECT_PTR_EQ(test, refit(rig, ptr, 192), ptr);
	KUNIT_EXPECT_PTR_EQ(test, refit(rig, ptr, 64), ptr);
	KUNIT_EXPECT_EQ(test, ffpool_usable_size(rig->pool, ptr), 64 - rig->header);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->blocks, 2);
}

static void larger_requests_of_like_size_share_a_block(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_64K);
	void *ptr = ffpool_alloc(rig->pool, 2049);

	KUNIT_ASSERT_EQ(test, ffpool_usable_size(rig->pool, ptr), 2304);
	if (rig->config.layout == FFPOOL_LAYOUT_LIST)
		KUNIT_EXPECT_EQ(test, entry_of(rig, ptr)->requested, 2049);
	give(rig, ptr);
	KUNIT_EXPECT_PTR_EQ(test, ffpool_alloc(rig->pool, 2200), ptr);
	KUNIT_EXPECT_PTR_EQ(test, ffpool_resize(rig->pool, ptr, 2304), ptr);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->cached, 0);
}

static void rounding_up_fails_no_request_and_costs_no_page(struct kunit *test)
{
	struct rig *tight = RIG(test, .size = 2104);
	struct rig *paged = RIG(test, .size = SZ_16K, .alignment = SZ_4K);

	take(tight, 2104);
	KUNIT_EXPECT_EQ(test, stats_of(tight)->failures, 0);
	KUNIT_EXPECT_LT(test, ffpool_usable_size(paged->pool, take(paged, 4000)), SZ_4K);
}

static void a_cache_full_of_one_size_makes_room_for_another(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 4 * TEST_CACHE_BYTES);
	void *ptr = NULL;
	int i;

	flood(rig, 256);
	for (i = 0; i < 64; i++) {
		ptr = take(rig, 512);
		give(rig, ptr);
	}
	KUNIT_EXPECT_EQ(test, entry_of(rig, ptr)->state, FFPOOL_STATE_UNMERGED);
}

static void cached_blocks_never_overlap(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_128K, .alignment = 16);
	struct { void *ptr; size_t size; } *slots = scratch(test, 256 * sizeof(*slots));
	struct rnd_state random;
	unsigned int calls;

	prandom_seed_state(&random, test_seed);
	for (calls = 0; calls < 3000 * test_effort; calls++) {
		u8 i = random_below(&random, 256);
		size_t size = 1 + random_below(&random, calls % 16 ? 200 : 9000);
		void *ptr = slots[i].ptr;

		KUNIT_ASSERT_NULL(test, ptr ? memchr_inv(ptr, i, slots[i].size) : NULL);
		if (ptr && calls % 4) {
			give(rig, ptr);
			slots[i].ptr = NULL;
			continue;
		}
		ptr = ptr ? ffpool_resize(rig->pool, ptr, size) : ffpool_alloc(rig->pool, size);
		if (!ptr) {
			KUNIT_ASSERT_EQ(test, stats_of(rig)->cached, 0);
			continue;
		}
		KUNIT_ASSERT_GE(test, ffpool_usable_size(rig->pool, ptr), size);
		slots[i].ptr = memset(ptr, i, size);
		slots[i].size = size;
	}
	for (calls = 0; calls < 256; calls++)
		give(rig, slots[calls].ptr);
	EXPECT_BLOCKS(rig, "(131072)");
}

DEFINE_SUITE(cache,
	     EACH_CACHED(a_cached_block_comes_back_before_a_lower_hole),
	     EACH_CACHED(the_statistics_count_cached_blocks_as_free),
	     EACH_CACHED(the_cache_is_bounded_and_given_back_before_a_failure),
	     EACH_CACHED(aligned_requests_and_moves_get_the_cache_back_too),
	     EACH_CACHED(a_resize_merges_a_cached_right_neighbour_before_it_fails),
	     EACH_CACHED(a_small_block_moves_through_the_cache_with_its_bytes),
	     EACH_CACHED(larger_requests_of_like_size_share_a_block),
	     EACH_CACHED(rounding_up_fails_no_request_and_costs_no_page),
	     EACH_CACHED(a_cache_full_of_one_size_makes_room_for_another),
	     EACH_CACHED(cached_blocks_never_overlap));
