// SPDX-License-Identifier: GPL-2.0-only
/* The general allocate and free: layouts, regions and alignment around fit.c. */
#include "internal.h"

/*
 * After the block at @start changed: tell its right neighbour, and an index that
 * is about to take over. Returns the block's end.
 */
static unsigned long publish(struct ffh_region *region, unsigned long start)
{
	unsigned long len = min(word_len(word_load(region->words + start)), region->end - start);

	if (region->heap->format.keeps_left)
		field_store(region->words + start + len, FIELD_LEFT, len);
	if (unlikely(region->mirror))
		ffh_mirror_leaf(region, start / 64);
	return start + len;
}

/* Finish the block at @start, which was just cut to size, and the rest of its hole. */
void ffh_dress(struct ffh_region *region, unsigned long start, size_t size, u32 tag)
{
	struct ffh_heap *heap = region->heap;
	unsigned long end = publish(region, start), taken = 0;

	header_stamp(&heap->format, region->words + start, end - start, size, tag);
	if (heap->format.has_guard)
		word_store(region->words + start + WORD_GUARD, GUARD_WORD);
	if (end < region->end)
		publish(region, end);

	if (heap->regions > 1) {
		for_each_region(region, heap)
			taken += region->taken;
		heap->peak = max(heap->peak, taken);
	}
}

/* What must hold before any allocation or resize. */
int ffh_admit(struct ffh_heap *heap, size_t size, size_t align)
{
	if (unlikely(align & (align - 1) || (!size && heap->format.refuses_zero)))
		return -EINVAL;
	if (ffh_is_damaged(heap))
		return -EUCLEAN;
	return heap->marked_blocks ? ffh_merge_marked(heap) : 0;
}

static struct ffh_region *first_fit(struct ffh_heap *heap, u64 bytes, struct ffh_hole *hole)
{
	struct ffh_region *region;

	if (bytes > heap->size)
		return NULL;
	for_each_region(region, heap) {
		*hole = ffh_first_fit(region, bytes / FFH_GRANULE);
		if (hole->len)
			break;
	}
	return region;
}

static unsigned long gap_in(const struct ffh_region *region, struct ffh_hole hole, size_t align)
{
	return ffh_gap(&region->heap->format, region->words + hole.end - hole.len, align) /
	       FFH_GRANULE;
}

static void *alloc_aligned(struct ffh_heap *heap, size_t size, size_t align, u32 tag)
{
	u64 bytes = ffh_block_size(&heap->format, size);
	unsigned long len = bytes / FFH_GRANULE, gap, start;
	struct ffh_region *region;
	struct ffh_hole hole;
	void *ptr;

	region = first_fit(heap, bytes, &hole);
	if (region && gap_in(region, hole, align) > hole.len - len)
		region = first_fit(heap, ffh_sure_size(&heap->format, size, align), &hole);
	if (!region)
		return ERR_PTR(-ENOSPC);

	gap = gap_in(region, hole, align);
	if (unlikely(gap > hole.len - len))	/* forged headers left a misaligned hole */
		return ERR_PTR(ffh_damage(region, hole.end - hole.len, FFPOOL_DAMAGE_INDEX));
	start = hole.end - hole.len;
	ptr = ffh_take_inside(region, hole, gap, len);
	publish(region, start);
	ffh_dress(region, start + gap, size, tag);
	return ptr;
}

void *ffh_alloc_ext(struct ffh_heap *heap, size_t size, size_t align, u32 tag)
{
	int err = ffh_admit(heap, size, align);
	struct ffh_region *region;
	unsigned long len;

	if (err)
		return ERR_PTR(err);
	if (align > heap->format.alignment)
		return alloc_aligned(heap, size, align, tag);

	len = request_len(heap, size);
	for_each_region(region, heap) {
		u64 *ptr = ffh_take(region, len);

		if (!IS_ERR(ptr)) {
			ffh_dress(region, ptr - region->header_len - region->words, size, tag);
			return ptr;
		}
	}
	return ERR_PTR(-ENOSPC);
}

/* Turn a block into a hole now, in any layout. */
int ffh_merge(const struct ffh_block *block)
{
	struct ffh_region *region = block->region;
	unsigned long start = block->start, left = 0;
	int err;

	if (region->heap->format.keeps_left) {
		if (!ffh_left_is_sound(region, start))
			return ffh_damage(region, start, FFPOOL_DAMAGE_GUARD);
		left = min_t(unsigned long, field_load(block->header, FIELD_LEFT), start);
	}
	err = ffh_give(block);
	if (err)
		return err;

	if (region->heap->format.keeps_left)
		publish(region, starts_test(region->index.starts, start) ? start : start - left);
	if (unlikely(region->mirror)) {
		ffh_mirror_leaf(region, start / 64);
		ffh_mirror_leaf(region, (start + block->len) / 64);
	}
	return 0;
}

int ffh_free_ext(struct ffh_heap *heap, void *ptr, u64 status)
{
	struct ffh_block block;

	if (ffh_is_damaged(heap) || !ffh_block_find(&block, heap, ptr, status))
		return ffh_refuse(heap, ptr);
	if (!heap->format.lazy)
		return ffh_merge(&block);
	ffh_mark(&block);
	return 0;
}
