// SPDX-License-Identifier: GPL-2.0-only
/*
 * Cold holes. Each has a mark in the bitmap of starts, and belongs to the word
 * that holds its mark: a leaf of 512 bytes. level[0] has each leaf's longest
 * hole, and each level above has the maximum of eight entries below. So the
 * first hole of a given length is one descent away.
 *
 * The tree is only as high as the highest cold hole so far requires:
 * level[height][0] is the root.
 */
#include "cold.h"
#include "hot.h"
#include "starts.h"

#define BOUND_STRIDE	8	/* bounds that change at once */

void ffh_cold_init(struct ffh_cold *cold)
{
	int class;

	cold->height = 0;
	for (class = 0; class <= FFH_LARGE; class++)
		cold->bound[class] = COLD_NONE;
}

static __always_inline u32 max_of_group(const u32 *group)
{
	u32 a = max(group[0], group[1]), b = max(group[2], group[3]);
	u32 c = max(group[4], group[5]), d = max(group[6], group[7]);

	a = max(a, b);
	c = max(c, d);
	return max(a, c);
}

/* The first entry of at least @len, which the group has. A branch here would be a coin toss. */
static __always_inline unsigned long first_of_group(const u32 *group, u32 len)
{
	unsigned long first = 0, i;
	u32 longest = 0;

	_Pragma("GCC unroll 8")
	for (i = 0; i < COLD_FANOUT - 1; i++) {
		longest = max(longest, group[i]);
		first += longest < len;
	}
	return first;
}

/*
 * The length of the hole whose mark is @bit of @leaf: the distance to the start
 * before it. If that is further back than the bitmap word before, then the
 * hole is longer than any other in its leaf.
 */
static __always_inline unsigned long marked_len(const struct ffh_index *index, unsigned long leaf,
						unsigned long bit)
{
	const u64 *word = index->starts + leaf;
	u64 before = word[0] << 1 << (63 - bit);

	if (!before)
		before = word[-1] >> bit;
	return before ? 66U - fls64(before) : index->level[0][leaf];
}

static __always_inline unsigned long longest_in_leaf(const struct ffh_index *index,
						     unsigned long leaf)
{
	u64 marks = starts_marks(index->starts, leaf), word = index->starts[leaf];
	unsigned long longest = marks ? marked_len(index, leaf, __ffs64(marks)) : 0;

	/* Each later hole starts within the word. */
	while (marks &= marks - 1)
		longest = max(longest, __ffs64(marks) + 2 - fls64(word & ~marks & (marks - 1)));
	return longest;
}

/* The length of the cold hole that ends at @end, or 0. */
unsigned long ffh_cold_len(const struct ffh_region *region, unsigned long end)
{
	unsigned long mark = end - 1;

	if (!starts_test(region->index.starts, mark))
		return 0;
	return min(marked_len(&region->index, mark / 64, mark % 64), end);
}

/* Copy a leaf and its path to the root into the index that will take over. */
void ffh_mirror_leaf(struct ffh_region *region, unsigned long leaf)
{
	unsigned int level;

	region->mirror->starts[leaf] = region->index.starts[leaf];
	for (level = 0; level <= region->cold.height; level++, leaf /= COLD_FANOUT)
		region->mirror->level[level][leaf] = region->index.level[level][leaf];
}

static __always_inline void set_bounds(u32 *bound, u32 end)
{
	u64 pair = (u64)end << 32 | end;
	int i;

	_Pragma("GCC unroll 4")
	for (i = 0; i < BOUND_STRIDE; i += 2)
		memcpy(bound + i, &pair, sizeof(pair));
}

/* Bounds rise with the class, so the first that holds ends a change. */
static __always_inline void lower_bounds(u32 *bound, unsigned long class, u32 end)
{
	if (bound[class] <= end)
		return;
	for (; class > BOUND_STRIDE && bound[class - BOUND_STRIDE + 1] > end; class -= BOUND_STRIDE)
		set_bounds(bound + class - BOUND_STRIDE + 1, end);
	for (; class && bound[class] > end; class--)
		bound[class] = end;
}

static __always_inline void raise_bounds(u32 *bound, unsigned long class, u32 end)
{
	for (; class + BOUND_STRIDE <= FFH_LARGE && bound[class + BOUND_STRIDE - 1] < end;
	     class += BOUND_STRIDE)
		set_bounds(bound + class, end);
	for (; class <= FFH_LARGE && bound[class] < end; class++)
		bound[class] = end;
}

void ffh_cold_add(struct ffh_region *region, struct ffh_hole hole)
{
	struct ffh_index *index = &region->index;
	struct ffh_cold *cold = &region->cold;
	unsigned long leaf = (hole.end - 1) / 64, i = leaf, level;

	for (; unlikely(leaf >= cold_leaves(region)); cold->height++)
		index->level[cold->height + 1][0] = cold_largest(region);

	starts_set(index->starts, hole.end - 1);
	for (level = 0; level <= cold->height && index->level[level][i] < hole.len; level++) {
		index->level[level][i] = hole.len;
		i /= COLD_FANOUT;
	}

	lower_bounds(cold->bound, class_of(hole.len), hole.end);

	if (unlikely(region->mirror))
		ffh_mirror_leaf(region, leaf);
}

/* Call it before the starts at either end of the hole change. */
void ffh_cold_remove(struct ffh_region *region, struct ffh_hole hole)
{
	struct ffh_index *index = &region->index;
	unsigned long leaf = (hole.end - 1) / 64, i = leaf, level, longest;

	starts_clear(index->starts, hole.end - 1);
	if (hole.len == index->level[0][leaf]) {
		longest = longest_in_leaf(index, leaf);
		for (level = 0; longest < hole.len; level++) {
			index->level[level][i] = longest;
			if (level == region->cold.height)
				break;
			longest = max_of_group(index->level[level] + round_down(i, COLD_FANOUT));
			i /= COLD_FANOUT;
		}
	}

	if (unlikely(region->mirror))
		ffh_mirror_leaf(region, leaf);
}

static __always_inline struct ffh_hole descend(const struct ffh_region *region, unsigned long len)
{
	const struct ffh_index *index = &region->index;
	unsigned long i = 0, level;
	u64 marks;

	if (cold_largest(region) < len)
		return (struct ffh_hole){ .end = COLD_NONE, .len = 0 };

	for (level = region->cold.height; level--;)
		i = i * COLD_FANOUT + first_of_group(index->level[level] + i * COLD_FANOUT, len);

	for (marks = starts_marks(index->starts, i); marks; marks &= marks - 1) {
		unsigned long bit = __ffs64(marks), end = i * 64 + bit + 1;
		unsigned long found = marked_len(index, i, bit);

		/* Forged headers can leave lengths that start before the region. */
		if (found >= len && likely(found <= end))
			return (struct ffh_hole){ .end = end, .len = found };
	}
	return (struct ffh_hole){ .end = COLD_NONE, .len = 0 };
}

/* The first cold hole of at least @len, if it ends below @limit. Else its length is 0. */
struct ffh_hole ffh_cold_first(struct ffh_region *region, unsigned long len, unsigned long limit)
{
	struct ffh_hole hole = descend(region, len);

	if (hole.len && hole.end < limit)
		return hole;
	raise_bounds(region->cold.bound, len, hole.end);	/* no second vain descent */
	return (struct ffh_hole){};
}

/* Check a leaf, and each node above it whose first leaf it is. */
bool ffh_cold_leaf_is_sound(const struct ffh_region *region, unsigned long leaf)
{
	const struct ffh_index *index = &region->index;
	unsigned int level;

	if (index->level[0][leaf] != longest_in_leaf(index, leaf))
		return false;
	for (level = 0; level < region->cold.height && !(leaf % COLD_FANOUT); level++) {
		u32 longest = max_of_group(index->level[level] + leaf);

		leaf /= COLD_FANOUT;
		if (index->level[level + 1][leaf] != longest)
			return false;
	}
	return true;
}
