// SPDX-License-Identifier: GPL-2.0-only
/*
 * First fit in one region: search, split and merge. This knows a header's first
 * word only, so for a heap of one compact region it is the whole allocator.
 *
 * The rare cases are separate functions that are called last. That keeps the
 * common ones free of stack frames.
 */
#include "internal.h"

/* @blocks of @len each were taken, and the last ends at @end. */
static __always_inline void count_take(struct ffh_region *region, unsigned long blocks,
				       unsigned long len, unsigned long end)
{
	unsigned long taken = region->taken + blocks * (len - region->header_len);

	region->taken = taken;
	region->takes += blocks;
	if (unlikely(taken > region->peak))
		region->peak = taken;
	if (unlikely(end > region->extent))
		region->extent = end;
}

static __always_inline void count_give(struct ffh_region *region, unsigned long len)
{
	region->taken -= len - region->header_len;
	region->gives++;
}

static __always_inline void *hand_out(struct ffh_region *region, unsigned long start,
				      unsigned long len, long hint)
{
	u64 *header = region->words + start;

	word_store(header, make_word(len, FFPOOL_STATE_USED) | (u64)hint << WORD_HINT_SHIFT);
	count_take(region, 1, len, start + len);
	return header + region->header_len;
}

/* Make the hole in @slot begin at @start. */
static __always_inline void set_hole(struct ffh_region *region, long slot, unsigned long start,
				     unsigned long len)
{
	word_store(region->words + start, make_word(len, FFPOOL_STATE_FREE));
	hot_set_len(&region->hot, slot, len);
}

/* Hand out the low @len of the @have granules that end where @slot does. */
static __always_inline void *split(struct ffh_region *region, long slot, unsigned long have,
				   unsigned long len)
{
	unsigned long start = hot_end(&region->hot, slot) - have;

	if (have - len < region->min_len) {
		hot_set_len(&region->hot, slot, 0);
		region->holes--;
		return hand_out(region, start, have, slot);
	}
	set_hole(region, slot, start + len, have - len);
	starts_set(region->index.starts, start + len);
	return hand_out(region, start, len, slot);
}

static __always_inline void *take_hot(struct ffh_region *region, long slot, unsigned long len)
{
	return split(region, slot, hot_len(&region->hot, slot), len);
}

/* Count a new hole that ends at @end, and find it a slot between @slot - 1 and @slot. */
static __always_inline long new_slot(struct ffh_region *region, long slot, unsigned long end)
{
	long gap = hot_gap_at(&region->hot, slot);

	if (gap < 0) {
		struct ffh_opening opening = ffh_hot_open(&region->hot, slot, region->end);

		if (opening.evicted.len)
			ffh_cold_add(region, opening.evicted);
		gap = opening.slot;
	}
	hot_set_end(&region->hot, gap, end);
	region->holes++;
	return gap;
}

/* The hot hole in @slot fits, or there is none. A cold one may lie below it. */
static noinline void *take_hot_or_cold(struct ffh_region *region, long slot, unsigned long len)
{
	struct ffh_hole cold = ffh_cold_first(region, len, hot_end(&region->hot, slot));

	if (!cold.len)
		return slot == FFH_SLOTS ? ERR_PTR(-ENOSPC) : take_hot(region, slot, len);

	ffh_cold_remove(region, cold);
	region->holes--;
	slot = hot_search(&region->hot, cold.end);
	if (cold.len - len < region->min_len)
		return hand_out(region, cold.end - cold.len, cold.len, slot);
	return split(region, new_slot(region, slot, cold.end), cold.len, len);
}

static __always_inline void *take_from(struct ffh_region *region, long slot, unsigned long len,
				       unsigned long class)
{
	if (likely(hot_end(&region->hot, slot) < cold_bound(region, class)))
		return take_hot(region, slot, len);
	return take_hot_or_cold(region, slot, len);
}

static noinline void *take_large(struct ffh_region *region, unsigned long len)
{
	return take_from(region, hot_first(&region->hot, len), len, FFH_LARGE);
}

static __always_inline void *take(struct ffh_region *region, unsigned long len)
{
	if (unlikely(len > FFH_LARGE))
		return take_large(region, len);
	return take_from(region, hot_first_small(&region->hot, len), len, len);
}

/* Hand out @len granules of the first hole that has them, or give -ENOSPC. */
void *ffh_take(struct ffh_region *region, unsigned long len)
{
	return take(region, len);
}

void *ffh_alloc(struct ffh_heap *heap, size_t size)
{
	if (unlikely(size - 1 >= heap->fast_size))
		return ffh_alloc_ext(heap, size, 0, 0);
	return take(&heap->first, fast_len(heap, size));
}

/*
 * The block at @header was just handed out. Cut up to @count more like it from
 * the rest of its hole, as unmerged blocks. Returns how many.
 */
unsigned long ffh_take_run(struct ffh_region *region, const u64 *header, unsigned long count)
{
	u64 word = word_load(header);
	long slot = word_hint(word);
	unsigned long len = word_len(word), have = hot_len(&region->hot, slot), i;
	unsigned long start = header - region->words + len;

	if (hot_end(&region->hot, slot) - have != start)
		return 0;
	for (i = 0; i < count && have >= len + region->min_len; i++) {
		word_store(region->words + start, word_with(word, FFPOOL_STATE_UNMERGED));
		starts_set(region->index.starts, start);
		start += len;
		have -= len;
	}
	if (i) {
		set_hole(region, slot, start, have);
		starts_set(region->index.starts, start);
		count_take(region, i, len, start);
	}
	return i;
}

/* The first hole of at least @len. If there is none, its length is 0. */
struct ffh_hole ffh_first_fit(struct ffh_region *region, unsigned long len)
{
	long slot = hot_first(&region->hot, len);
	struct ffh_hole hot = { .end = hot_end(&region->hot, slot), .len = hot_len(&region->hot, slot) };
	struct ffh_hole cold;

	if (hot.end < cold_bound(region, class_of(len)))
		return hot;
	cold = ffh_cold_first(region, len, hot.end);
	return cold.len || slot == FFH_SLOTS ? cold : hot;
}

/* Hand out @len granules of @hole after its first @gap, which stay free. */
void *ffh_take_inside(struct ffh_region *region, struct ffh_hole hole, unsigned long gap,
		      unsigned long len)
{
	unsigned long start = hole.end - hole.len;
	long slot = hot_search(&region->hot, hole.end);
	void *ptr;

	if (hot_end(&region->hot, slot) != hole.end || !hot_len(&region->hot, slot)) {
		ffh_cold_remove(region, hole);
		region->holes--;
		slot = new_slot(region, slot, hole.end);
	}
	ptr = split(region, slot, hole.len - gap, len);
	if (gap) {
		starts_set(region->index.starts, start + gap);
		slot = new_slot(region, hot_seek(&region->hot, slot, start + gap), start + gap);
		set_hole(region, slot, start, gap);
	}
	return ptr;
}

/*
 * Dissolve the hole from @start to @end, if the index knows it. @slot is the first
 * that ends at or after @end, and is a gap afterwards if the hole was hot.
 */
static __always_inline bool absorb_right(struct ffh_region *region, unsigned long start,
					 unsigned long end, long slot)
{
	struct ffh_hole hole = { .end = end, .len = end - start };

	if (hot_end(&region->hot, slot) == end && hot_len(&region->hot, slot) == hole.len)
		hot_set_len(&region->hot, slot, 0);
	else if (likely(ffh_cold_len(region, end) == hole.len))
		ffh_cold_remove(region, hole);
	else
		return false;
	starts_clear(region->index.starts, start);
	region->holes--;
	return true;
}

/* Dissolve the hole that ends at @end and return its length, or 0. @slot ends later. */
static __always_inline unsigned long absorb_left(struct ffh_region *region, unsigned long end,
						 long slot)
{
	unsigned long len;

	if (end && starts_test(region->index.starts, end - 1)) {
		len = ffh_cold_len(region, end);
		ffh_cold_remove(region, (struct ffh_hole){ .end = end, .len = len });
	} else {
		slot = hot_ending_at(&region->hot, slot, end);
		if (slot < 0)
			return 0;
		len = hot_len(&region->hot, slot);
		hot_set_len(&region->hot, slot, 0);
	}
	starts_clear(region->index.starts, end);
	region->holes--;
	return len;
}

/*
 * Every case of give(). The block ends at @end and its right hole, if any, at
 * @stop. @slot is the first that ends at or after @stop.
 */
static noinline int give_and_merge(struct ffh_region *region, unsigned long start,
				   unsigned long end, unsigned long stop, long slot)
{
	if (stop != end && unlikely(!absorb_right(region, end, stop, slot)))
		return ffh_damage(region, end, FFPOOL_DAMAGE_HEADER);
	count_give(region, end - start);
	start -= absorb_left(region, start, slot);
	set_hole(region, new_slot(region, slot, stop), start, stop - start);
	return 0;
}

static __always_inline int give(const struct ffh_block *block)
{
	struct ffh_region *region = block->region;
	struct ffh_hot *hot = &region->hot;
	long right = right_hole(block), slot = word_hint(block->word);
	unsigned long start = block->start, end = start + block->len, stop = end + right;

	if (unlikely(right < 0))
		return ffh_damage(region, end, FFPOOL_DAMAGE_HEADER);
	if (unlikely(hot_end(hot, slot) != stop))
		slot = hot_seek(hot, slot, stop);
	if (unlikely(block->around & AROUND_COLD_LEFT || hot_may_end_at(hot, slot, start)))
		return give_and_merge(region, start, end, stop, slot);

	/* The two common cases: a hot hole on the right, or no hole and a gap at hand. */
	if (stop != end) {
		if (unlikely(hot_end(hot, slot) != stop || hot_len(hot, slot) != stop - end))
			return give_and_merge(region, start, end, stop, slot);
		starts_clear(region->index.starts, end);
	} else {
		long gap = hot_gap_at(hot, slot);

		if (unlikely(gap < 0))
			return give_and_merge(region, start, end, stop, slot);
		slot = gap;
		hot_set_end(hot, slot, end);
		region->holes++;
	}
	count_give(region, end - start);
	set_hole(region, slot, start, stop - start);
	return 0;
}

/* Turn a block into a hole, merged with both neighbours. Gives 0 or -EUCLEAN. */
int ffh_give(const struct ffh_block *block)
{
	return give(block);
}

static __always_inline int free_block(struct ffh_heap *heap, void *ptr, u64 status)
{
	struct ffh_block block;

	if (unlikely(!block_find_fast(&block, heap, ptr, status)))
		return ffh_free_ext(heap, ptr, status);
	return give(&block);
}

int ffh_free(struct ffh_heap *heap, void *ptr)
{
	return free_block(heap, ptr, FFPOOL_STATE_USED);
}

int ffh_release(struct ffh_heap *heap, void *ptr)
{
	return free_block(heap, ptr, FFPOOL_STATE_UNMERGED);
}

/*
 * Give a block the length @len where it is: join it with a free right neighbour,
 * and split again. Gives 0, -ENOSPC or -EUCLEAN.
 */
int ffh_refit(const struct ffh_block *block, unsigned long len)
{
	struct ffh_region *region = block->region;
	unsigned long end = block->start + block->len;
	long right = right_hole(block), slot;

	if (unlikely(right < 0))
		return ffh_damage(region, end, FFPOOL_DAMAGE_HEADER);
	if (len > block->len + (unsigned long)right)
		return -ENOSPC;
	if (len == block->len || (!right && block->len - len < region->min_len)) {
		word_store(block->header, block->word);		/* ends a claim */
		return 0;
	}

	slot = hot_seek(&region->hot, word_hint(block->word), end + right);
	if (right && unlikely(!absorb_right(region, end, end + right, slot)))
		return ffh_damage(region, end, FFPOOL_DAMAGE_HEADER);
	count_give(region, block->len);
	split(region, new_slot(region, slot, end + right), block->len + right, len);
	return 0;
}
