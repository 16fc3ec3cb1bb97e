// SPDX-License-Identifier: GPL-2.0-only
/*
 * The full check. It takes each region through four phases, a batch for each
 * call. The heap may change between calls, so each step tests what must hold at
 * any moment, and the totals are compared only if the region stood still.
 */
#include "internal.h"

#define CHECK_BATCH	6
#define NO_BLOCK	(~0UL)

enum phase { PHASE_OPEN, PHASE_BLOCKS, PHASE_TREE, PHASE_CLOSE };

static unsigned long changes_of(const struct ffh_region *region)
{
	return region->takes + region->gives;
}

static unsigned long len_at(const struct ffh_region *region, unsigned long start)
{
	return word_len(word_load(region->words + start));
}

/* Whether a sound block with this @status starts at @start and ends at @end. */
static bool lies_at(struct ffh_region *region, unsigned long start, unsigned long end, u64 status)
{
	return start != NO_BLOCK && starts_is_header(region->index.starts, start) &&
	       word_is(word_load(region->words + start), status) &&
	       len_at(region, start) == end - start;
}

/* Report the header at @start. The block at @before may have run into it. */
static int report(struct ffh_check *check, unsigned long start, unsigned long before,
		  enum ffpool_damage_kind kind)
{
	struct ffh_region *region = check->region;

	check->damage.kind = kind;
	check->damage.offset = payload_offset(region, start);
	if (lies_at(region, before, start, FFPOOL_STATE_USED))
		check->damage.overflowed = payload_offset(region, before);
	return ffh_damage(region, start, kind);
}

/* The block that was being scanned may have been merged or split meanwhile. */
static void resume(struct ffh_check *check)
{
	struct ffh_region *region = check->region;
	unsigned long len;

	if (check->phase == PHASE_OPEN || check->changes == changes_of(region))
		return;
	check->disturbed = true;
	if (check->block == NO_BLOCK)
		return;
	len = len_at(region, check->block);
	if (!starts_is_header(region->index.starts, check->block) ||
	    (len < check->at - check->block &&
	     len_is_sound(region, region->index.starts, check->block, len, region->end)))
		check->block = NO_BLOCK;
}

static int open_region(struct ffh_check *check)
{
	struct ffh_region *region = check->region;

	*check = (struct ffh_check){ .region = region, .phase = PHASE_BLOCKS,
				     .block = NO_BLOCK, .before = NO_BLOCK };
	if (!ffh_fence_is_sound(region, -region->header_len))
		return report(check, 0, NO_BLOCK, FFPOOL_DAMAGE_FENCE);
	if (!starts_is_header(region->index.starts, 0) || !ffh_hot_is_sound(&region->hot))
		return report(check, 0, NO_BLOCK, FFPOOL_DAMAGE_INDEX);
	return 0;
}

/* The bitmap says that the block ends at @end. */
static int verify_block(struct ffh_check *check, unsigned long end)
{
	struct ffh_region *region = check->region;
	unsigned long start = check->block, len = end - start;
	u64 word = word_load(region->words + start);
	enum ffpool_damage_kind fault;

	fault = word_len(word) == len ? ffh_header_fault(region, start, word) :
					FFPOOL_DAMAGE_HEADER;
	if (fault)
		return report(check, start, check->before, fault);

	if (!word_is(word, FFPOOL_STATE_FREE)) {
		check->taken += len - region->header_len;
		check->blocks++;
		return 0;
	}
	check->holes++;
	check->hot += !ffh_cold_len(region, end);
	if (lies_at(region, check->before, start, FFPOOL_STATE_FREE) ||
	    (ffh_cold_len(region, end) && end < cold_bound(region, class_of(len))))
		return report(check, start, NO_BLOCK, FFPOOL_DAMAGE_INDEX);
	return 0;
}

static int next_block(struct ffh_check *check)
{
	struct ffh_region *region = check->region;
	int err;

	if (!starts_find_header(region, &check->at))
		return 0;
	if (check->block != NO_BLOCK) {
		err = verify_block(check, check->at);
		if (err)
			return err;
	}
	if (check->at < region->end) {
		check->before = check->block;
		check->block = check->at++;
		return 0;
	}
	if (!ffh_fence_is_sound(region, region->end))
		return report(check, region->end, check->block, FFPOOL_DAMAGE_FENCE);
	check->phase = PHASE_TREE;
	check->block = NO_BLOCK;
	check->at = 0;
	return 0;
}

static int next_leaf(struct ffh_check *check)
{
	struct ffh_region *region = check->region;

	if (!ffh_cold_leaf_is_sound(region, check->at))
		return report(check, check->at * 64, NO_BLOCK, FFPOOL_DAMAGE_INDEX);
	if (++check->at == min(cold_leaves(region), region->end / 64 + 1))
		check->phase = PHASE_CLOSE;
	return 0;
}

static int close_region(struct ffh_check *check)
{
	struct ffh_region *region = check->region;
	unsigned long hot = 0;
	long slot;

	for (slot = 0; slot < FFH_SLOTS; slot++)
		hot += !!hot_len(&region->hot, slot);
	if (!check->disturbed &&
	    (check->taken != region->taken || check->holes != region->holes ||
	     check->blocks != region->takes - region->gives || check->hot != hot))
		return report(check, 0, NO_BLOCK, FFPOOL_DAMAGE_COUNTS);
	check->region = region->next;
	check->phase = PHASE_OPEN;
	return 0;
}

static int step(struct ffh_check *check)
{
	switch (check->phase) {
	case PHASE_OPEN:
		return open_region(check);
	case PHASE_BLOCKS:
		return next_block(check);
	case PHASE_TREE:
		return next_leaf(check);
	default:
		return close_region(check);
	}
}

/* Gives -EAGAIN, and in the end 0, or -EUCLEAN with @check->damage. */
int ffh_check(struct ffh_heap *heap, struct ffh_check *check)
{
	int batch, phase = check->phase, err;

	if (!check->region)
		check->region = &heap->first;
	resume(check);

	for (batch = 0; batch < CHECK_BATCH && check->phase == phase; batch++) {
		err = step(check);
		if (err)
			return err;
	}
	if (check->region) {
		check->changes = changes_of(check->region);
		return -EAGAIN;
	}
	/* Damage stands even if the bytes were put back. */
	check->damage = heap->damage;
	return heap->damage.kind ? -EUCLEAN : 0;
}
