// SPDX-License-Identifier: GPL-2.0-only
#include "twin.h"

#define AGREE(twin, got, want)							\
	KUNIT_ASSERT_EQ_MSG((twin)->rig->test, got, want, "at call %lu with seed %u",	\
			    (twin)->calls, test_seed)

struct twin *twin_create(struct kunit *test, void *memory, size_t len, unsigned int alignment,
			 unsigned int slots)
{
	struct model_block *nodes = scratch(test, MODEL_NODES(slots) * sizeof(*nodes));
	struct twin *twin = scratch(test, sizeof(*twin));

	twin->slots = scratch(test, slots * sizeof(*twin->slots));
	twin->slot_count = slots;
	twin->rig = RIG(test, .region = { memory, len }, .alignment = alignment);
	prandom_seed_state(&twin->random, test_seed);
	model_init(&twin->model, twin->rig->config.layout, alignment, nodes, MODEL_NODES(slots));
	model_add_memory(&twin->model, (unsigned long)memory, len);
	return twin;
}

void twin_add_region(struct twin *twin, void *memory, size_t len, bool touching)
{
	AGREE(twin, ffpool_add_region(twin->rig->pool, &(struct ffpool_region){ memory, len }), 0);
	if (touching)
		model_extend_to(&twin->model, (unsigned long)memory + len);
	else
		model_add_memory(&twin->model, (unsigned long)memory, len);
}

static void verify(struct twin *twin, const struct twin_block *block, size_t len)
{
	AGREE(twin, (unsigned long)memchr_inv(block->ptr, (u8)block->tag, len), 0);
}

/* The pool answered @ptr, and the model @node. Returns whether they succeeded. */
static bool record(struct twin *twin, struct twin_block *block, void *ptr,
		   struct model_block *node, size_t size)
{
	twin->calls++;
	if (!node) {
		AGREE(twin, IS_ERR(ptr), true);
		return false;
	}
	AGREE(twin, PTR_ERR_OR_ZERO(ptr), 0);
	AGREE(twin, ffpool_offset(twin->rig->pool, ptr), node->offset);
	AGREE(twin, (unsigned long)ptr, node->address);
	*block = (struct twin_block){ node, ptr, size, block->tag };
	return true;
}

void twin_alloc(struct twin *twin, unsigned int slot, size_t size, size_t align)
{
	struct twin_block *block = &twin->slots[slot];
	void *ptr;

	/* Untagged requests have a faster path. */
	block->tag = twin->calls % 2 ? prandom_u32_state(&twin->random) : 0;
	ptr = ffpool_alloc_ext(twin->rig->pool, size, align, 0, block->tag);
	if (record(twin, block, ptr, model_alloc(&twin->model, size, align), size))
		memset(ptr, (u8)block->tag, size);
}

void twin_resize(struct twin *twin, unsigned int slot, size_t size, size_t align, bool in_place)
{
	struct twin_block *block = &twin->slots[slot];
	size_t old_size = block->size;
	void *ptr = ffpool_resize_ext(twin->rig->pool, block->ptr, size, align,
				      in_place ? FFPOOL_IN_PLACE : 0);

	record(twin, block, ptr, model_resize(&twin->model, block->node, size, align, in_place),
	       size);
	verify(twin, block, min(old_size, block->size));
	memset(block->ptr, (u8)block->tag, block->size);
}

void twin_free(struct twin *twin, unsigned int slot)
{
	struct twin_block *block = &twin->slots[slot];

	twin->calls++;
	verify(twin, block, block->size);
	AGREE(twin, ffpool_free(twin->rig->pool, block->ptr), 0);
	model_free(&twin->model, block->node);
	block->node = NULL;
}

/* Each power of two is as likely as the next. */
static size_t random_size(struct twin *twin)
{
	return random_below(&twin->random, 8U << random_below(&twin->random, twin->size_bits - 2));
}

static size_t random_align(struct twin *twin)
{
	if (!twin->align_bits || random_below(&twin->random, 4))
		return 0;
	return 1UL << random_below(&twin->random, twin->align_bits + 1);
}

void twin_fragment(struct twin *twin)
{
	unsigned int slot;

	for (slot = 0; slot < twin->slot_count; slot++)
		if (!twin->slots[slot].node)
			twin_alloc(twin, slot, random_size(twin), 0);
	for (slot = 0; slot < twin->slot_count; slot++)
		if (twin->slots[slot].node && random_below(&twin->random, 2))
			twin_free(twin, slot);
}

void twin_random_call(struct twin *twin)
{
	unsigned int slot = random_below(&twin->random, twin->slot_count);
	unsigned int choice = random_below(&twin->random, 16);
	size_t size = random_size(twin), align = random_align(twin);
	struct ffpool_stats stats;

	/* Requests at the edge of what fits, where a stale maximum would show. */
	if (!random_below(&twin->random, 256)) {
		model_stats(&twin->model, &stats);
		size = stats.largest + (stats.largest > SZ_16K || choice % 2);
	}
	if (!twin->slots[slot].node)
		twin_alloc(twin, slot, size, align);
	else if (choice < 5)
		twin_resize(twin, slot, size, align, !choice);
	else
		twin_free(twin, slot);
}

void twin_free_all(struct twin *twin)
{
	unsigned int slot;

	for (slot = 0; slot < twin->slot_count; slot++)
		if (twin->slots[slot].node)
			twin_free(twin, slot);
}

static void compare_stats(struct twin *twin)
{
	const struct ffpool_stats *got = stats_of(twin->rig);
	struct ffpool_stats want;

	model_stats(&twin->model, &want);
	AGREE(twin, got->size, want.size);
	AGREE(twin, got->used, want.used);
	AGREE(twin, got->free, want.free);
	AGREE(twin, got->blocks, want.blocks);
	AGREE(twin, got->holes, want.holes);
	AGREE(twin, got->deferred, want.deferred);
	AGREE(twin, got->largest, want.largest);
	AGREE(twin, got->peak, want.peak);
	AGREE(twin, got->peak_extent, want.peak_extent);
	AGREE(twin, got->failures, want.failures);
	AGREE(twin, got->regions, want.regions);
}

static void compare_blocks(struct twin *twin)
{
	struct rig *rig = twin->rig;
	const struct model_block *want;
	int count = 0, i = 0;
	u64 cursor = 0;

	model_for_each(want, &twin->model) {
		if (i == count) {
			count = ffpool_walk(rig->pool, &cursor, rig->blocks, ARRAY_SIZE(rig->blocks));
			AGREE(twin, count > 0, true);
			i = 0;
		}
		AGREE(twin, rig->blocks[i].offset, want->offset);
		AGREE(twin, rig->blocks[i].size, model_usable(&twin->model, want));
		AGREE(twin, rig->blocks[i].state, want->state);
		AGREE(twin, rig->blocks[i].region, want->region);
		i++;
	}
	AGREE(twin, i, count);
	AGREE(twin, ffpool_walk(rig->pool, &cursor, rig->blocks, 1), 0);
}

static void compare_holders(struct twin *twin)
{
	struct rig *rig = twin->rig;
	const struct twin_block *block;

	for (block = twin->slots; block < twin->slots + twin->slot_count; block++) {
		const struct ffpool_block *entry;

		if (!block->node)
			continue;
		entry = entry_of(rig, block->ptr);
		AGREE(twin, entry->tag, rig->header > 8 ? block->tag : 0);
		AGREE(twin, entry->requested, rig->header > 16 ? block->size : 0);
	}
}

void twin_compare(struct twin *twin)
{
	compare_stats(twin);
	compare_blocks(twin);
	compare_holders(twin);
	AGREE(twin, ffpool_check(twin->rig->pool, NULL), 0);
}
