// SPDX-License-Identifier: GPL-2.0-only
/* Resize: in place, or by pinning the block while the caller moves it. */
#include "internal.h"

/* Whether the first block to the right that is no hole is an unmerged one. */
static bool is_hemmed_in(const struct ffh_block *block)
{
	long right = right_hole(block);

	return right >= 0 &&
	       word_is(word_load(block->header + block->len + right), FFPOOL_STATE_UNMERGED);
}

/*
 * Gives 0 if the block now has the size, or an error as from an allocation or a
 * free. Or, with @resize->may_move, FFH_MUST_MOVE: the block is then busy, and
 * the caller allocates, copies and calls ffh_end_move().
 */
int ffh_resize(struct ffh_heap *heap, struct ffh_resize *resize)
{
	struct ffh_block block;
	int err;

	if (resize->align || !block_find_fast(&block, heap, resize->ptr, FFPOOL_STATE_USED)) {
		err = ffh_admit(heap, resize->size, resize->align);
		if (err)
			return err;
		if (!ffh_block_find(&block, heap, resize->ptr, FFPOOL_STATE_USED))
			return ffh_refuse(heap, resize->ptr);
	}
	if (heap->claims && !block_claim(&block, WORD_MOVING, false))
		return -EINVAL;
	resize->old_usable = block_usable(&block);
	resize->tag = header_tag(&heap->format, block.header);

	if (resize->align && (unsigned long)resize->ptr & (resize->align - 1))
		err = -ENOSPC;
	else
		err = ffh_refit(&block, request_len(heap, resize->size));

	if (err == -ENOSPC && resize->may_move) {
		word_store(block.header, block.word | WORD_BUSY);
		heap->moving += !heap->claims;
		return FFH_MUST_MOVE;
	}
	if (err) {
		word_store(block.header, block.word);
		resize->hemmed_in = heap->claims && is_hemmed_in(&block);
		return err;
	}
	if (!heap->fast_end) {
		ffh_dress(block.region, block.start, resize->size, resize->tag);
		if (unlikely(block.region->mirror))
			ffh_mirror_leaf(block.region, (block.start + block.len) / 64);
	}
	return 0;
}

/* Free the busy block at @old if it was @moved, else make it live again. */
int ffh_end_move(struct ffh_heap *heap, void *old, bool moved)
{
	struct ffh_block block;
	int err;

	if (!block_find_fast(&block, heap, old, WORD_MOVING) &&
	    !ffh_block_find(&block, heap, old, WORD_MOVING)) {
		err = ffh_refuse(heap, old);
	} else if (moved && !ffh_is_damaged(heap)) {
		word_store(block.header, word_with(block.word, FFPOOL_STATE_UNMERGED));
		err = heap->fast_end ? ffh_give(&block) : ffh_release(heap, old);
	} else {
		word_store(block.header, word_with(block.word, FFPOOL_STATE_USED));
		err = moved ? -EUCLEAN : 0;
	}
	heap->moving -= !heap->claims;
	return err;
}
