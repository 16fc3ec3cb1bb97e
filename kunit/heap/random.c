// SPDX-License-Identifier: GPL-2.0-only
/* Seeded random calls against the model, among far more holes than there are hot slots. */
#include "../twin.h"

#define SLOTS		1200
#define ROUND_CALLS	1500

static void play_round(struct twin *twin, unsigned int calls)
{
	while (calls--)
		twin_random_call(twin);
	twin_compare(twin);
}

static void play(struct twin *twin)
{
	unsigned int round;
	u64 holes = 0;

	for (round = 0; round < test_effort; round++) {
		if (round % 8 == 0)
			twin_fragment(twin);
		play_round(twin, round % 8 ? ROUND_CALLS : 10);
		holes = max(holes, twin->rig->stats.holes);
	}
	play_round(twin, ROUND_CALLS);
	KUNIT_EXPECT_GT(twin->rig->test, holes, 128);
	twin_free_all(twin);
	twin_compare(twin);
}

static struct twin *random_twin(struct kunit *test, size_t len, unsigned int alignment,
				unsigned int size_bits, unsigned int align_bits)
{
	struct twin *twin = twin_create(test, scratch(test, len), len, alignment, SLOTS);

	twin->size_bits = size_bits;
	twin->align_bits = align_bits;
	return twin;
}

static void tiny_blocks_match_the_model(struct kunit *test)
{
	play(random_twin(test, SZ_64K, 0, 6, 0));
}

static void blocks_of_all_sizes_match_the_model(struct kunit *test)
{
	play(random_twin(test, SZ_2M, 0, 14, 0));
}

static void aligned_requests_in_a_tight_pool_match_the_model(struct kunit *test)
{
	struct twin *twin = random_twin(test, SZ_256K, 0, 12, 13);

	play(twin);
	KUNIT_EXPECT_GT(test, twin->rig->stats.failures, 0);
}

static void an_aligned_pool_matches_the_model(struct kunit *test)
{
	play(random_twin(test, SZ_256K, 64, 10, 9));
}

/* Each region has a stretch of memory to itself, below that of the one before. */
static void a_pool_that_gains_regions_matches_the_model(struct kunit *test)
{
	enum { REGIONS = 4, PIECES = 3, STRETCH = SZ_64K };
	char *memory = scratch(test, REGIONS * STRETCH), *end;
	struct twin *twin;
	int region, piece;

	end = memory + (REGIONS - 1) * STRETCH + 5;
	twin = twin_create(test, end, SZ_1K, 16, SLOTS);
	twin->size_bits = 10;
	twin->align_bits = 8;
	end += SZ_1K;
	for (region = REGIONS - 1; region >= 0; region--) {
		for (piece = region == REGIONS - 1; piece < PIECES; piece++) {
			size_t len = SZ_8K + random_below(&twin->random, SZ_8K);

			if (!piece)
				end = memory + region * STRETCH + random_below(&twin->random, 64);
			twin_add_region(twin, end, len, piece);
			end += len;
			play_round(twin, ROUND_CALLS / 10);
		}
	}
	play(twin);
}

DEFINE_SUITE(random,
	     EACH_EXACT(tiny_blocks_match_the_model),
	     EACH_EXACT(blocks_of_all_sizes_match_the_model),
	     EACH_EXACT(aligned_requests_in_a_tight_pool_match_the_model),
	     EACH_EXACT(an_aligned_pool_matches_the_model),
	     EACH_EXACT(a_pool_that_gains_regions_matches_the_model));
