// SPDX-License-Identifier: GPL-2.0-only
/* A pool that grows and shrinks at its end, as it does in a process. */
#include "pool/internal.h"
#include "rig.h"

static void the_last_block_of_a_growing_pool_grows_in_place(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_4K, .max_size = SZ_8M);
	void *ptr = ffpool_alloc(rig->pool, 600000);

	KUNIT_ASSERT_NOT_NULL(test, ptr);
	fill(ptr, 600000, 1);
	KUNIT_EXPECT_PTR_EQ(test, ffpool_resize(rig->pool, ptr, 1500000), ptr);
	KUNIT_EXPECT_TRUE(test, is_filled(ptr, 600000, 1));
	KUNIT_EXPECT_EQ(test, stats_of(rig)->regions, 1);
	KUNIT_EXPECT_LT(test, rig->stats.size, 600000 + 1500000);

	KUNIT_EXPECT_EQ(test, ffpool_resize_in_place(rig->pool, ptr, SZ_8M - rig->header), 0);
	KUNIT_EXPECT_LT(test, ffpool_resize_in_place(rig->pool, ptr, SZ_8M + 1), 0);
	EXPECT_BLOCKS(rig, "[8388608]");
}

/* Also if the bytes that went are as many as the calls that came. */
static void a_check_is_not_misled_by_a_pool_that_shrinks_meanwhile(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_4K);
	struct ffh_heap *heap = &rig->pool->heap;
	struct ffh_check check = {};
	void *blocks[16];
	int i;

	take_each(rig, blocks, 16, 64);
	KUNIT_ASSERT_EQ(test, ffh_check(heap, &check), -EAGAIN);
	for (i = 0; i < 8; i++)
		give(rig, blocks[i]);
	ffh_retract(heap, 8);
	while (ffh_check(heap, &check))
		;
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, NULL), 0);
}

/* The first holes to turn cold lie low, so the tree is short until the high ones do. */
static void a_tree_may_gain_height_while_its_tables_move(struct kunit *test)
{
	enum { BLOCKS = 400 };
	void *memory = scratch(test, SZ_64K), *blocks[2][BLOCKS], *longer[BLOCKS];
	struct rig *rig = RIG(test, .size = SZ_512K);
	struct ffh_heap *heap = &rig->pool->heap;
	struct ffx_tables larger;
	ffx_pos_t cursor = 0;
	unsigned int height;
	int i;

	take_each(rig, blocks[0], BLOCKS, 16);
	take_each(rig, longer, BLOCKS, 32);
	take(rig, SZ_512K - BLOCKS * 64);
	take_each(rig, blocks[1], BLOCKS, 16);
	for (i = 0; i < BLOCKS; i += 2)
		give(rig, blocks[0][i]);
	/* These make all the low holes cold, so that no later call has a reason to copy their path. */
	for (i = 0; i < BLOCKS; i += 2)
		give(rig, longer[i]);
	take_each(rig, longer, BLOCKS / 2, 32);
	height = heap->first->index.height;

	KUNIT_ASSERT_LE(test, ffh_table_bytes(ffh_format(heap), SZ_1M), SZ_64K);
	ffh_tables_init(ffh_format(heap), &larger, memory, SZ_1M);
	while (cursor < SZ_512K / FFH_WORD / 4 * 3)
		ffh_move_tables(heap, &larger, &cursor);
	for (i = 0; i < BLOCKS; i += 2)
		give(rig, blocks[1][i]);
	KUNIT_ASSERT_GT(test, heap->first->index.height, height);
	while (!ffh_move_tables(heap, &larger, &cursor))
		;
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, NULL), 0);
	for (i = 0; i < 2 * BLOCKS; i += 2)
		KUNIT_ASSERT_PTR_EQ(test, take(rig, 16), blocks[i / BLOCKS][i % BLOCKS]);
}

struct visits {
	void *payload[4];
	size_t size[4];
	int count;
};

static u64 note_visit(void *payload, size_t size, void *context)
{
	struct visits *visits = context;

	visits->payload[visits->count] = payload;
	visits->size[visits->count] = size;
	return ++visits->count < ARRAY_SIZE(visits->size) ? 0 : U64_MAX;
}

/* A process gives the pages of these holes back, so none may reach into a live block. */
static void the_holes_that_could_serve_a_size_are_visited_in_order(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_4K);
	void *low = take(rig, 512), *first_wall = take(rig, 64), *small = take(rig, 128);
	void *second_wall = take(rig, 64), *high = take(rig, 1024);
	struct visits all = {}, above = {};

	take(rig, SZ_4K - 1792);
	give(rig, low);
	give(rig, small);
	give(rig, high);

	ffp_each_hole(rig->pool, 512 - rig->header, 0, note_visit, &all);
	KUNIT_ASSERT_EQ(test, all.count, 2);
	KUNIT_EXPECT_PTR_EQ(test, all.payload[0], low);
	KUNIT_EXPECT_EQ(test, all.size[0], first_wall - low - rig->header);
	KUNIT_EXPECT_PTR_EQ(test, all.payload[1], high);
	KUNIT_EXPECT_EQ(test, all.size[1], 1024 - rig->header);

	ffp_each_hole(rig->pool, 8, ffpool_offset(rig->pool, second_wall), note_visit, &above);
	KUNIT_ASSERT_EQ(test, above.count, 1);
	KUNIT_EXPECT_PTR_EQ(test, above.payload[0], high);
}

DEFINE_SUITE(growth,
	     EACH_POOL(the_last_block_of_a_growing_pool_grows_in_place),
	     KUNIT_CASE(the_holes_that_could_serve_a_size_are_visited_in_order),
	     KUNIT_CASE(a_check_is_not_misled_by_a_pool_that_shrinks_meanwhile),
	     KUNIT_CASE(a_tree_may_gain_height_while_its_tables_move));
