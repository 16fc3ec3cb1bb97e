// SPDX-License-Identifier: GPL-2.0-only
/* Listing blocks. The bitmap leads the way, so any offset is a place to resume. */
#include "internal.h"

#define WALK_BATCH	8

static void describe(struct ffpool_block *out, const struct ffh_block *block, unsigned int region)
{
	const struct ffh_format *format = &block->region->heap->format;

	*out = (struct ffpool_block){
		.offset = payload_offset(block->region, block->start),
		.size = block_usable(block),
		.region = region,
		.state = block->word & WORD_STATE,
	};
	if (out->state != FFPOOL_STATE_USED)
		return;
	out->tag = header_tag(format, block->header);
	if (format->has_guard)
		out->requested = out->size -
				 min(out->size, (u64)field_load(block->header, FIELD_SLACK));
}

/* Add blocks to @walk. Gives 0 when it is full or at the end, else -EAGAIN or -EUCLEAN. */
int ffh_walk(struct ffh_heap *heap, struct ffh_walk *walk)
{
	u64 from = max_t(u64, walk->cursor, heap->format.header) - heap->format.header;
	struct ffh_block block = { .region = &heap->first };
	unsigned int number = 0, batch;

	if (from >= heap->size)
		return 0;
	for (; block.region->next && block.region->next->offset <= from; number++)
		block.region = block.region->next;
	block.start = round_up(from - block.region->offset, FFH_GRANULE) / FFH_GRANULE;

	for (batch = 0; batch < WALK_BATCH && walk->count < walk->room; batch++) {
		struct ffh_region *region = block.region;

		if (starts_find_header(region, &block.start) && block.start < region->end) {
			enum ffpool_damage_kind fault;

			block.header = region->words + block.start;
			block.word = word_load(block.header);
			block.len = word_len(block.word);
			fault = ffh_header_fault(region, block.start, block.word);
			if (fault)
				return ffh_damage(region, block.start, fault);
			describe(&walk->blocks[walk->count++], &block, number);
			block.start += block.len;
		}
		walk->cursor = payload_offset(region, block.start);
		if (block.start == region->end)
			break;
	}
	return walk->count < walk->room ? -EAGAIN : 0;
}
