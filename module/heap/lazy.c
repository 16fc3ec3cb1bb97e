// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lazy layout: a free only marks its block. The marked blocks form a stack,
 * linked by offsets in their headers, which each step verifies.
 */
#include "internal.h"

#define MERGE_BATCH	4

void ffh_mark(const struct ffh_block *block)
{
	struct ffh_heap *heap = block->region->heap;

	word_store(block->header, word_with(block->word, FFPOOL_STATE_UNMERGED));
	word_store(block->header + WORD_NEXT_MARKED, heap->marked);
	heap->marked = payload_offset(block->region, block->start);
	heap->marked_blocks++;
	heap->marked_len += block->len - block->region->header_len;
}

/* Gives 0 when none is left, else -EAGAIN or -EUCLEAN. */
int ffh_merge_marked(struct ffh_heap *heap)
{
	struct ffh_block block;
	int batch, err;

	for (batch = 0; batch < MERGE_BATCH && heap->marked_blocks; batch++) {
		void *ptr = ffh_pointer(heap, heap->marked);

		if (!ffh_block_find(&block, heap, ptr, FFPOOL_STATE_UNMERGED))
			return block.region ?
			       ffh_damage(block.region, block.start, FFPOOL_DAMAGE_HEADER) :
			       ffh_damage(&heap->first, 0, FFPOOL_DAMAGE_COUNTS);
		heap->marked = word_load(block.header + WORD_NEXT_MARKED);
		/* Blame a bad link on the header that holds it. */
		if (heap->marked_blocks > 1 && !ffh_salvageable(heap, ffh_pointer(heap, heap->marked)))
			return ffh_damage(block.region, block.start, FFPOOL_DAMAGE_HEADER);
		err = ffh_merge(&block);
		if (err)
			return err;
		heap->marked_blocks--;
		heap->marked_len -= block.len - block.region->header_len;
	}
	return heap->marked_blocks ? -EAGAIN : 0;
}
