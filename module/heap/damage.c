// SPDX-License-Identifier: GPL-2.0-only
/* Telling a damaged header from a caller's mistake, and recording the damage. */
#include "internal.h"

const char *ffh_damage_name(u32 kind)
{
	static const char * const names[] = {
		[FFPOOL_DAMAGE_NONE] = "no damage",
		[FFPOOL_DAMAGE_HEADER] = "a header was overwritten",
		[FFPOOL_DAMAGE_GUARD] = "a guard word was overwritten",
		[FFPOOL_DAMAGE_FENCE] = "a fencepost was overwritten",
		[FFPOOL_DAMAGE_INDEX] = "the index is inconsistent",
		[FFPOOL_DAMAGE_COUNTS] = "the statistics disagree with the blocks",
	};

	return kind <= FFPOOL_DAMAGE_COUNTS ? names[kind] : "unknown damage";
}

/* The first damage stands, and closes the fast paths. Gives -EUCLEAN. */
int ffh_damage(struct ffh_region *region, unsigned long start, enum ffpool_damage_kind kind)
{
	struct ffh_heap *heap = region->heap;

	if (!heap->damage.kind) {
		heap->damage.offset = payload_offset(region, start);
		WRITE_ONCE(heap->damage.kind, kind);
		ffh_update_fast_path(heap);
	}
	return -EUCLEAN;
}

/* In the boundary layout: whether the left length at @start leads to a block that long. */
bool ffh_left_is_sound(const struct ffh_region *region, unsigned long start)
{
	unsigned long left;

	if (!region->heap->format.keeps_left)
		return true;
	left = field_load(region->words + start, FIELD_LEFT);
	if (!start || !left || left > start)
		return !start && !left;
	return starts_test(region->index.starts, start - left) &&
	       word_len(word_load(region->words + start - left)) == left;
}

static bool status_is_possible(const struct ffh_heap *heap, u64 word)
{
	switch (word & WORD_STATUS) {
	case FFPOOL_STATE_FREE:
	case FFPOOL_STATE_USED:
		return true;
	case FFPOOL_STATE_UNMERGED:
		return heap->claims || heap->marked_blocks;
	case WORD_MOVING:
		return heap->claims || heap->moving;
	default:
		return false;
	}
}

/* What is wrong with the header at @start < end, whose first word reads @word. */
enum ffpool_damage_kind ffh_header_fault(const struct ffh_region *region, unsigned long start,
					 u64 word)
{
	unsigned long len = word_len(word), hole;

	if (word & WORD_SPARE || !status_is_possible(region->heap, word) ||
	    !len_is_sound(region, region->index.starts, start, len, region->end))
		return FFPOOL_DAMAGE_HEADER;

	hole = ffh_hot_len(&region->hot, start + len) + ffh_cold_len(region, start + len);
	if (hole != (word_is(word, FFPOOL_STATE_FREE) ? len : 0))
		return FFPOOL_DAMAGE_HEADER;

	if (!ffh_left_is_sound(region, start) || (!hole && !ffh_guard_is_sound(region, start)))
		return FFPOOL_DAMAGE_GUARD;
	return FFPOOL_DAMAGE_NONE;
}

/* Why @ptr cannot be freed or resized: -EINVAL, -EBUSY or -EUCLEAN. */
int ffh_refuse(struct ffh_heap *heap, const void *ptr)
{
	enum ffpool_damage_kind fault;
	struct ffh_block block;

	if (ffh_is_damaged(heap))
		return -EUCLEAN;
	ffh_block_find(&block, heap, ptr, FFPOOL_STATE_USED);
	if (!block.region)
		return -EINVAL;
	fault = ffh_header_fault(block.region, block.start, block.word);
	if (fault)
		return ffh_damage(block.region, block.start, fault);
	return word_is(block.word, WORD_MOVING) ? -EBUSY : -EINVAL;
}

/* The fencepost at @start, which is negative for the opening one. */
bool ffh_fence_is_sound(const struct ffh_region *region, long start)
{
	return word_load(region->words + start) ==
	       make_word(region->header_len, FFPOOL_STATE_FENCE) &&
	       (start < 0 || ffh_left_is_sound(region, start));
}
