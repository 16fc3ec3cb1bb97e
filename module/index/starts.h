/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bitmap of starts: a bit for each granule, set where a block or hole begins,
 * and at the index's end. Each of its words is called a leaf.
 *
 * A block has at least two granules, so two starts are never neighbours. That
 * leaves room for a mark on the last granule of each cold hole:
 *
 *   taken     cold hole     taken   hot hole  taken cold  taken
 *   1 0 0 0   1 0 0 0 0 1   1 0 0   1 0 0 0   1 0   1 1   1 0 0
 *
 * Two holes never touch, so the ones come in rows of at most three, and a mark is
 * the last but one of its row: a mark and the two bits after it read 1 1 0.
 *
 * A block ends at the next start. If that is far away, the block covers whole
 * leaves. They hold no mark, so their entries in the tree are unused, and the
 * first and the last keep the block's length, negated: the tree takes that for no
 * hole. A long cold hole keeps its length likewise. Such an entry is never
 * cleared, so it means something only while its block or cold hole exists.
 */
#ifndef FFX_STARTS_H
#define FFX_STARTS_H

#include "types.h"

#define LEAF_LEN	64
#define MARK_PATTERN	3	/* 1 1 0, read from the low bit */

/* What begins at a start. A hot hole looks like a taken block, and may have any end. */
struct ffx_extent {
	ffx_pos_t end;
	bool cold;
};

static __always_inline bool starts_test(const u64 *starts, ffx_pos_t at)
{
	return READ_ONCE(starts[at / LEAF_LEN]) >> at % LEAF_LEN & 1;
}

static __always_inline void starts_set(struct ffx_index *index, ffx_pos_t at)
{
	u64 *leaf = index->tables.starts + at / LEAF_LEN;

	WRITE_ONCE(*leaf, *leaf | BIT_ULL(at % LEAF_LEN));
}

static __always_inline void starts_clear(struct ffx_index *index, ffx_pos_t at)
{
	u64 *leaf = index->tables.starts + at / LEAF_LEN;

	WRITE_ONCE(*leaf, *leaf & ~BIT_ULL(at % LEAF_LEN));
}

/* The 64 bits from @at on. There is a spare leaf at either end, so @at may be -1. */
static __always_inline u64 starts_window(const struct ffx_index *index, ffx_pos_t at)
{
	const u64 *next = index->tables.starts + (at + LEAF_LEN) / LEAF_LEN;
	unsigned int shift = at % LEAF_LEN;

#ifdef __x86_64__
	return ((__uint128_t)next[0] << 64 | next[-1]) >> shift;	/* one instruction */
#else
	return next[-1] >> shift | next[0] << 1 << (63 - shift);
#endif
}

/* The marks in a leaf: the bits that are set, with the next set and the one after it clear. */
static __always_inline u64 starts_marks(const struct ffx_index *index, unsigned long leaf)
{
	u64 word = index->tables.starts[leaf], next = index->tables.starts[leaf + 1];

	return word & (word >> 1 | next << 63) & ~(word >> 2 | next << 62);
}

/* Keep the length of the taken block at @start, if it covers a leaf. */
static __always_inline void starts_keep_len(struct ffx_index *index, ffx_pos_t start, ffx_len_t len)
{
	unsigned long first, after;

	if (likely(len <= LEAF_LEN))
		return;
	OPTIMIZER_HIDE_VAR(start);	/* or a short block pays for these too */
	first = start / LEAF_LEN + 1;
	after = (start + len) / LEAF_LEN;
	if (first < after) {
		WRITE_ONCE(index->tables.level[0][first], -len);
		WRITE_ONCE(index->tables.level[0][after - 1], -len);
	}
}

/* The length that a covered leaf keeps. A stale entry still gives one that a block could have. */
static __always_inline ffx_len_t starts_kept_len(const s32 *entry)
{
	return max_t(u32, -(u32)READ_ONCE(*entry), FFX_MIN_LEN);
}

/* The distance from @at to the next set bit, or 0 if that lies past the next leaf. */
static __always_inline ffx_len_t starts_distance(const u64 *starts, ffx_pos_t at)
{
	const u64 *leaf = starts + at / LEAF_LEN;
	u64 bits = READ_ONCE(leaf[0]) >> 1 >> at % LEAF_LEN;

	if (bits)
		return __ffs64(bits) + 1;
	bits = READ_ONCE(leaf[1]);
	return bits ? LEAF_LEN - at % LEAF_LEN + __ffs64(bits) : 0;
}

static __always_inline struct ffx_extent starts_long_extent(const struct ffx_index *index,
							    ffx_pos_t start)
{
	ffx_pos_t end = start + starts_distance(index->tables.starts, start);
	bool cold;

	if (end != start) {
		cold = (starts_window(index, end) & 7) == MARK_PATTERN;
		return (struct ffx_extent){ end + cold, cold };
	}
	end += starts_kept_len(&index->tables.level[0][start / LEAF_LEN + 1]);
	/* A stale length may lead anywhere, but then a hot hole begins here. */
	cold = end <= index->end && starts_test(index->tables.starts, end - 1);
	return (struct ffx_extent){ end, cold };
}

/* What begins at @start, given at least 62 of the bits @after it. */
static __always_inline struct ffx_extent starts_extent(const struct ffx_index *index,
						       ffx_pos_t start, u64 after)
{
	unsigned long next;

	/* The pattern takes three bits, so the next set bit must be among the first 60. */
	if (unlikely(!(after << 4)))
		return starts_long_extent(index, start);
	next = __ffs64(after);
	if (unlikely((after >> next & 7) == MARK_PATTERN))
		return (struct ffx_extent){ start + next + 2, true };
	return (struct ffx_extent){ start + next + 1, false };
}

#endif
