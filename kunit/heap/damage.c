// SPDX-License-Identifier: GPL-2.0-only
/* Overwritten headers are found and named, and close their pool alone. */
#include "../rig.h"

#define BLOCKS	4

/* A full pool of blocks of 64 bytes, which the test is about to damage. */
static struct rig *doomed_rig(struct kunit *test, char **blocks)
{
	struct rig *rig = RIG(test, .size = BLOCKS * 64);

	take_each(rig, (void **)blocks, BLOCKS, 64);
	rig->damaged = true;
	return rig;
}

/* Blocks are given by number; -1 is none. */
static void expect_damage(struct rig *rig, enum ffpool_damage_kind kind, int block, int overflowed)
{
	struct ffpool_damage damage;

	KUNIT_ASSERT_EQ(rig->test, ffpool_check(rig->pool, &damage), -EUCLEAN);
	KUNIT_EXPECT_EQ(rig->test, damage.kind, kind);
	KUNIT_EXPECT_EQ(rig->test, damage.offset, block * 64 + rig->header);
	KUNIT_EXPECT_EQ(rig->test, damage.overflowed,
			overflowed < 0 ? 0 : overflowed * 64 + rig->header);
}

static void a_sound_pool_reports_no_damage(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 256);
	struct ffpool_damage damage;

	memset(&damage, 0xff, sizeof(damage));
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, &damage), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(&damage, 0, sizeof(damage)));
}

static void the_check_names_a_block_that_overflowed_by_one_byte(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);

	smear(blocks[1], 0xff, 64 - rig->header + 1);
	expect_damage(rig, FFPOOL_DAMAGE_HEADER, 2, 1);
}

static void the_check_names_a_block_that_overflowed_into_a_hole(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);

	give(rig, blocks[2]);
	settle(rig);
	smear(blocks[1], 0, 100);
	expect_damage(rig, FFPOOL_DAMAGE_HEADER, 2, 1);
}

static void the_check_names_a_last_block_that_overflowed(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);

	smear(blocks[BLOCKS - 1], 'x', 64);
	expect_damage(rig, FFPOOL_DAMAGE_FENCE, BLOCKS, BLOCKS - 1);
}

static void the_check_finds_a_write_below_the_first_header(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);

	smear(blocks[0] - 2 * rig->header, 'x', rig->header);
	expect_damage(rig, FFPOOL_DAMAGE_FENCE, 0, -1);
}

static void free_finds_a_write_below_its_payload(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);

	give(rig, blocks[0]);
	settle(rig);
	smear(blocks[1] - 8, 'x', 8);
	KUNIT_EXPECT_EQ(test, ffpool_free(rig->pool, blocks[1]), -EUCLEAN);
	expect_damage(rig, rig->header > 8 ? FFPOOL_DAMAGE_GUARD : FFPOOL_DAMAGE_HEADER, 1, -1);
}

static void resize_finds_a_damaged_header(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);

	smear(blocks[0] - rig->header, 0, 8);
	EXPECT_ERROR(test, ffpool_resize_ext(rig->pool, blocks[0], 8, 0, 0), -EUCLEAN);
	expect_damage(rig, FFPOOL_DAMAGE_HEADER, 0, -1);
}

static void a_live_block_that_poses_as_a_hole_is_not_swallowed(struct kunit *test)
{
	/* Its own length, none, and one that leaves the pool. */
	static const u64 lengths[] = { 64, 0, SZ_1G };
	struct ffpool_damage damage;
	size_t i;

	for (i = 0; i < 2 * ARRAY_SIZE(lengths); i++) {
		u64 word = lengths[i / 2] | FFPOOL_STATE_FREE;
		char *blocks[BLOCKS];
		struct rig *rig = doomed_rig(test, blocks);

		scribble(blocks[2] - rig->header, &word, sizeof(word));
		/* A lazy free merges nothing, and leaves the find to the next request. */
		if (i % 2)
			KUNIT_EXPECT_EQ(test, ffpool_free(rig->pool, blocks[1]),
					rig->config.layout == FFPOOL_LAYOUT_LAZY ? 0 : -EUCLEAN);
		EXPECT_ERROR(test, ffpool_resize_ext(rig->pool, blocks[1], 100, 0, 0), -EUCLEAN);
		KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, &damage), -EUCLEAN);
		KUNIT_EXPECT_EQ(test, damage.offset, 2 * 64 + rig->header);
	}
}

static void a_walk_stops_at_a_damaged_header(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);
	u64 cursor = 0;

	smear(blocks[2] - rig->header, 0xff, 8);
	KUNIT_EXPECT_EQ(test, ffpool_walk(rig->pool, &cursor, rig->blocks, 2), 2);
	KUNIT_EXPECT_EQ(test, ffpool_walk(rig->pool, &cursor, rig->blocks, 2), -EUCLEAN);
}

static void a_write_after_free_that_breaks_a_cached_link_is_found(struct kunit *test)
{
	int stray;

	/* The link leads out of the pool, or to a live block. */
	for (stray = 0; stray < 2; stray++) {
		char *blocks[BLOCKS];
		struct rig *rig = doomed_rig(test, blocks);
		u64 link = stray ? 64 : (unsigned long)blocks[3] - rig->header;

		give(rig, blocks[0]);
		give(rig, blocks[1]);
		scribble(blocks[1], &link, sizeof(link));
		EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 150, 0, 0, 0), -EUCLEAN);
	}
}

static void a_cached_block_whose_header_was_overwritten_is_not_handed_out(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks);

	give(rig, blocks[2]);
	smear(blocks[1], 'x', 64 - rig->header + 1);
	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 64 - rig->header, 0, 0, 0), -EUCLEAN);
	expect_damage(rig, FFPOOL_DAMAGE_HEADER, 2, 1);
}

static void a_marked_block_whose_link_was_overwritten_is_named(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = BLOCKS * 64, .layout = FFPOOL_LAYOUT_LAZY);
	struct ffpool_damage damage;
	char *blocks[BLOCKS];

	take_each(rig, (void **)blocks, BLOCKS, 64);
	give(rig, blocks[0]);
	give(rig, blocks[2]);
	smear(blocks[2] - 16, 'x', 8);
	rig->damaged = true;
	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 8, 0, 0, 0), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, &damage), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, damage.offset, 2 * 64 + rig->header);
}

static void a_damaged_pool_refuses_changes_for_good_and_stays_readable(struct kunit *test)
{
	char *blocks[BLOCKS];
	struct rig *rig = doomed_rig(test, blocks), *other = RIG(test, .size = 256);
	struct ffpool_damage damage;
	u64 word;

	fill(blocks[0], 64 - rig->header, 1);
	give(rig, blocks[3]);
	scribble(&word, blocks[1] - rig->header, sizeof(word));
	smear(blocks[1] - rig->header, 0xff, sizeof(word));
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, NULL), -EUCLEAN);
	scribble(blocks[1] - rig->header, &word, sizeof(word));

	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 64 - rig->header, 0, 0, 0), -EUCLEAN);
	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 8, 16, 0, 0), -EUCLEAN);
	EXPECT_ERROR(test, ffpool_resize_ext(rig->pool, blocks[0], 8, 0, 0), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, ffpool_free(rig->pool, blocks[0]), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, &damage), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, damage.offset, 64 + rig->header);
	KUNIT_EXPECT_TRUE(test, is_filled(blocks[0], 64 - rig->header, 1));
	KUNIT_EXPECT_EQ(test, stats_of(rig)->blocks, 3);
	give(other, take(other, 256));
}

DEFINE_SUITE(damage,
	     KUNIT_CASE(a_sound_pool_reports_no_damage),
	     EACH_POOL(the_check_names_a_block_that_overflowed_by_one_byte),
	     EACH_EXACT(the_check_names_a_block_that_overflowed_into_a_hole),
	     EACH_EXACT(the_check_names_a_last_block_that_overflowed),
	     EACH_EXACT(the_check_finds_a_write_below_the_first_header),
	     EACH_EXACT(free_finds_a_write_below_its_payload),
	     EACH_POOL(resize_finds_a_damaged_header),
	     EACH_EXACT(a_live_block_that_poses_as_a_hole_is_not_swallowed),
	     EACH_EXACT(a_walk_stops_at_a_damaged_header),
	     EACH_CACHED(a_write_after_free_that_breaks_a_cached_link_is_found),
	     EACH_CACHED(a_cached_block_whose_header_was_overwritten_is_not_handed_out),
	     KUNIT_CASE(a_marked_block_whose_link_was_overwritten_is_named),
	     EACH_POOL(a_damaged_pool_refuses_changes_for_good_and_stays_readable));
