// SPDX-License-Identifier: GPL-2.0-only
/*
 * First fit in one region: search, split and merge. This knows a header's first
 * word only, so for a heap of one compact region it is the whole allocator.
 *
 * The rare cases are separate functions that are called last. That keeps the
 * common ones free of stack frames.
 */
#include "internal.h"

static __always_inline void count_take(struct ffh_region *region, unsigned long start,
				       unsigned long len)
{
	unsigned long taken = region->taken + len - region->header_len;

	region->taken = taken;
	region->takes++;
	if (unlikely(taken > region->peak))
		region->peak = taken;
	if (unlikely(start + len > region->extent))
		region->extent = start + len;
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
	count_take(region, start, len);
	return header + region->header_len;
}

/* Make the hole in @slot begin at @start. */
static __always_inline void set_hole(struct ffh_region *region, long slot, unsigned long start,
				     unsigned long len)
{
	word_store(region->words + start, make_word(len, FFPOOL_STATE_FREE));
	hot_set_len(&region->hot, slot, len);
	hot_touch(&region->hot, slot);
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
	starts_set(region->index.starts, start + len);
	set_hole(region, slot, start + len, have - len);
	return hand_out(region, start, len, slot);
}

static __always_inline void *take_hot(struct ffh_region *region, long slot, unsigned long len)
{
	return split(region, slot, hot_len(&region->hot, slot), len);
}

/* Find a slot for a hole that ends at @end, between @slot - 1 and @slot. */
static long new_slot(struct ffh_region *region, long slot, unsigned long end)
{
	long gap = hot_gap_at(&region->hot, slot);
	struct ffh_hole evicted;

	if (gap < 0) {
		gap = ffh_hot_open(&region->hot, slot, region->end, &evicted);
		if (evicted.len)
			ffh_cold_add(region, evicted);
	}
	hot_set_end(&region->hot, gap, end);
	return gap;
}

/* The hot hole in @slot fits, or there is none. A cold one may lie below it. */
static noinline void *take_hot_or_cold(struct ffh_region *region, long slot, unsigned long len)
{
	struct ffh_hole cold = ffh_cold_first(region, len);

	if (!cold.len || cold.end > hot_end(&region->hot, slot))
		return slot == FFH_SLOTS ? ERR_PTR(-ENOSPC) : take_hot(region, slot, len);

	ffh_cold_remove(region, cold);
	slot = hot_seek(&region->hot, slot, cold.end);
	if (cold.len - len < region->min_len) {
		region->holes--;
		return hand_out(region, cold.end - cold.len, cold.len, slot);
	}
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
	return take(&heap->first, (size + heap->round) / FFH_GRANULE & heap->mask);
}

/* The first hole of at least @len. If there is none, its length is 0. */
struct ffh_hole ffh_first_fit(struct ffh_region *region, unsigned long len)
{
	long slot = hot_first(&region->hot, len);
	struct ffh_hole hot = { hot_end(&region->hot, slot), hot_len(&region->hot, slot) };
	struct ffh_hole cold;

	if (hot.end < cold_bound(region, class_of(len)))
		return hot;
	cold = ffh_cold_first(region, len);
	return hot.end < cold.end ? hot : cold;
}

/* Hand out @len granules of @hole after its first @gap, which stay free. */
void *ffh_take_inside(struct ffh_region *region, struct ffh_hole hole, unsigned long gap,
		      unsigned long len)
{
	unsigned long start = hole.end - hole.len;
	long slot = ffh_hot_search(&region->hot, hole.end);
	void *ptr;

	if (hot_end(&region->hot, slot) != hole.end || !hot_len(&region->hot, slot)) {
		ffh_cold_remove(region, hole);
		slot = new_slot(region, slot, hole.end);
	}
	ptr = split(region, slot, hole.len - gap, len);
	if (gap) {
		starts_set(region->index.starts, start + gap);
		slot = new_slot(region, hot_seek(&region->hot, slot, start + gap), start + gap);
		set_hole(region, slot, start, gap);
		region->holes++;
	}
	return ptr;
}

/*
 * Dissolve the hole at @start, whose header gives @len, if the index knows it.
 * *@slot moves up to its end, and is a gap afterwards if the hole was hot.
 */
static __always_inline bool absorb_right(struct ffh_region *region, unsigned long start,
					 unsigned long len, long *slot)
{
	struct ffh_hole hole = { start + len, len };

	if (unlikely(!len || len > region->end - start))
		return false;
	*slot = hot_advance(&region->hot, *slot, hole.end);
	if (hot_end(&region->hot, *slot) == hole.end && hot_len(&region->hot, *slot) == len)
		hot_set_len(&region->hot, *slot, 0);
	else if (likely(ffh_cold_len(region, hole.end) == len))
		ffh_cold_remove(region, hole);
	else
		return false;
	starts_clear(region->index.starts, start);
	region->holes--;
	return true;
}

/* Dissolve the hole that ends at @end and return its length, or 0. If hot, it is in @slot. */
static __always_inline unsigned long absorb_left(struct ffh_region *region, unsigned long end,
						 long slot, bool cold)
{
	unsigned long len;

	if (cold) {
		len = ffh_cold_len(region, end);
		ffh_cold_remove(region, (struct ffh_hole){ end, len });
	} else if (hot_end(&region->hot, slot) == end && end && hot_len(&region->hot, slot)) {
		len = hot_len(&region->hot, slot);
		hot_set_len(&region->hot, slot, 0);
	} else {
		return 0;
	}
	starts_clear(region->index.starts, end);
	region->holes--;
	return len;
}

/* Every case of give(). @slot is the first that ends after @start. */
static noinline int give_and_merge(struct ffh_region *region, unsigned long start,
				   unsigned long end, long slot, bool cold_left)
{
	u64 right = word_load(region->words + end);
	unsigned long len = end - start;
	long left = slot - 1;

	if (word_is(right, FFPOOL_STATE_FREE)) {
		if (unlikely(!absorb_right(region, end, word_len(right), &slot)))
			return ffh_damage(region, end, FFPOOL_DAMAGE_HEADER);
		end += word_len(right);
	}
	start -= absorb_left(region, start, left, cold_left);
	slot = new_slot(region, hot_advance(&region->hot, slot, end), end);
	set_hole(region, slot, start, end - start);
	region->holes++;
	count_give(region, len);
	return 0;
}

static __always_inline int give(const struct ffh_block *block)
{
	struct ffh_region *region = block->region;
	struct ffh_hot *hot = &region->hot;
	unsigned long start = block->start, end = start + block->len;
	long slot = hot_seek(hot, word_hint(block->word), start + 1), gap;

	if (unlikely(block->around & AROUND_COLD_LEFT))
		return give_and_merge(region, start, end, slot, true);
	if (unlikely(hot_end(hot, slot - 1) == start))
		return give_and_merge(region, start, end, slot, false);

	/* The two common cases: a hot hole on the right, or no hole and a gap at hand. */
	if (hot_end(hot, slot) - hot_len(hot, slot) == end && hot_len(hot, slot)) {
		starts_clear(region->index.starts, end);
		count_give(region, block->len);
		set_hole(region, slot, start, hot_end(hot, slot) - start);
		return 0;
	}
	gap = hot_gap_at(hot, hot_advance(hot, slot, end));
	if (unlikely(gap < 0 || word_is(word_load(region->words + end), FFPOOL_STATE_FREE)))
		return give_and_merge(region, start, end, slot, false);
	hot_set_end(hot, gap, end);
	count_give(region, block->len);
	set_hole(region, gap, start, block->len);
	region->holes++;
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
	u64 word = word_load(region->words + end);
	unsigned long right = word_is(word, FFPOOL_STATE_FREE) ? word_len(word) : 0;
	long slot;

	if (len > block->len && len - block->len > right)
		return -ENOSPC;
	if (len == block->len || (!right && block->len - len < region->min_len)) {
		word_store(block_header(block), block->word);	/* ends a claim */
		return 0;
	}

	slot = hot_seek(&region->hot, word_hint(block->word), end);
	if (right && unlikely(!absorb_right(region, end, right, &slot)))
		return ffh_damage(region, end, FFPOOL_DAMAGE_HEADER);
	region->holes++;
	count_give(region, block->len);
	split(region, new_slot(region, slot, end + right), block->len + right, len);
	return 0;
}
