// SPDX-License-Identifier: GPL-2.0-only
/* Every order of allocating and freeing a few blocks, against the model. */
#include "../twin.h"

#define MOST_BLOCKS	4

struct orders {
	struct twin *twin;
	int blocks;
	u8 calls[2 * MOST_BLOCKS];	/* a block's first call allocates, its second frees */
	u8 seen[MOST_BLOCKS];
	unsigned int count;
};

static void play(struct orders *orders)
{
	/* In each other's holes these fit exactly, leave too little to split, or split. */
	static const size_t bytes[MOST_BLOCKS] = { 32, 72, 40, 104 };
	struct twin *twin = orders->twin;
	int i;

	for (i = 0; i < 2 * orders->blocks; i++) {
		unsigned int slot = orders->calls[i];

		if (twin->slots[slot].node)
			twin_free(twin, slot);
		else
			twin_alloc(twin, slot, bytes[slot] - twin->rig->header, 0);
		twin_compare(twin);
	}
	orders->count++;
}

static void extend(struct orders *orders, int depth)
{
	int block;

	if (depth == 2 * orders->blocks)
		play(orders);
	for (block = 0; block < orders->blocks; block++) {
		if (orders->seen[block] == 2)
			continue;
		orders->calls[depth] = block;
		orders->seen[block]++;
		extend(orders, depth + 1);
		orders->seen[block]--;
	}
}

static void every_order_of_a_few_blocks_matches_the_model(struct kunit *test)
{
	struct orders orders = {
		.twin = twin_create(test, scratch(test, 512), 512, 0, MOST_BLOCKS),
		.blocks = test_effort > 1 ? 4 : 3,
	};

	extend(&orders, 0);
	KUNIT_EXPECT_EQ(test, orders.count, orders.blocks == 4 ? 2520 : 90);
}

/* Five neighbours that fill the pool, so that both fenceposts take part. */
static void every_order_of_freeing_five_blocks_leaves_one_hole(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 5 * 64);
	unsigned int order, digits, left;
	void *blocks[5];

	for (order = 0; order < 120; order++) {
		take_each(rig, blocks, 5, 64);
		for (left = 5, digits = order; left; digits /= left--) {
			give(rig, blocks[digits % left]);
			blocks[digits % left] = blocks[left - 1];
		}
		EXPECT_BLOCKS(rig, "(320)");
	}
}

DEFINE_SUITE(orders,
	     EACH_EXACT(every_order_of_a_few_blocks_matches_the_model),
	     EACH_EXACT(every_order_of_freeing_five_blocks_leaves_one_hole));
