/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hot holes: recently made ones, in a small array sorted by end.
 * Programs reuse the same few holes, so most calls need nothing else.
 *
 * An emptied slot stays as a gap and keeps its end, so that an insert seldom
 * shifts anything. Each slot's length is repeated as a one-byte class, which
 * lets a search test eight slots at a time. Slots -1 and FFH_SLOTS are
 * sentinels that stop every scan.
 */
#ifndef FFH_HOT_H
#define FFH_HOT_H

#include "types.h"

#define HOT_WORDS	(FFH_SLOTS / 8)
#define HOT_STEPS	2	/* from a hint, before a binary search is quicker */
#define EACH_BYTE	0x0101010101010101ULL
#define HIGH_BITS	0x8080808080808080ULL

struct ffh_opening {
	long slot;
	struct ffh_hole evicted;	/* of length 0 if none had to go */
};

void ffh_hot_init(struct ffh_hot *hot);
struct ffh_opening ffh_hot_open(struct ffh_hot *hot, long slot, unsigned long top);
unsigned long ffh_hot_largest(const struct ffh_hot *hot);
unsigned long ffh_hot_len(const struct ffh_hot *hot, unsigned long end);
bool ffh_hot_is_sound(const struct ffh_hot *hot);

static __always_inline unsigned long hot_end(const struct ffh_hot *hot, long slot)
{
	return hot->slot[slot + 1].end;
}

static __always_inline unsigned long hot_len(const struct ffh_hot *hot, long slot)
{
	return hot->slot[slot + 1].len;
}

static __always_inline unsigned long class_of(unsigned long len)
{
	return len < FFH_LARGE ? len : FFH_LARGE;
}

static __always_inline void hot_set_end(struct ffh_hot *hot, long slot, unsigned long end)
{
	hot->slot[slot + 1].end = end;
}

static __always_inline void hot_set_len(struct ffh_hot *hot, unsigned long slot, unsigned long len)
{
	u64 change = hot->class.byte[slot] ^ class_of(len);

	hot->slot[slot + 1].len = len;
	/* A byte store would stall the next search, which loads the whole word. */
	hot->class.word[slot / 8] ^= cpu_to_le64(change << (slot * 8 % 64));
}

/* Added to a word of classes, this sets the high bit of those that are at least @class. */
static __always_inline u64 class_bias(unsigned long class)
{
	u64 bias = HIGH_BITS - class * EACH_BYTE;

	OPTIMIZER_HIDE_VAR(bias);	/* or it is taken apart again for each word */
	return bias;
}

/* A high bit for each slot of word @i that is long enough. */
static __always_inline u64 hot_fits(const struct ffh_hot *hot, unsigned long i, u64 bias)
{
	return (le64_to_cpu(hot->class.word[i]) + bias) & HIGH_BITS;
}

/* The first slot of at least @len <= FFH_LARGE, or FFH_SLOTS. */
static __always_inline long hot_first_small(const struct ffh_hot *hot, unsigned long len)
{
	u64 bias = class_bias(len);
	unsigned long i;

	_Pragma("GCC unroll 8")
	for (i = 0; i < HOT_WORDS; i++) {
		u64 fits = hot_fits(hot, i, bias);

		if (fits)
			return i * 8 + __ffs64(fits) / 8;
	}
	return FFH_SLOTS;
}

/* The first slot of at least @len, or FFH_SLOTS. */
static __always_inline long hot_first(const struct ffh_hot *hot, u32 len)
{
	u64 bias = class_bias(class_of(len));
	long i, n;

	for (i = 0; i < HOT_WORDS; i++) {
		if (!hot_fits(hot, i, bias))
			continue;
		_Pragma("GCC unroll 8")
		for (n = 0; n < 8; n++)
			if (hot_len(hot, i * 8 + n) >= len)
				return i * 8 + n;
	}
	return FFH_SLOTS;
}

/* The first slot that ends at or after @end. */
static __always_inline long hot_search(const struct ffh_hot *hot, u32 end)
{
	long slot = 0, step;

	_Pragma("GCC unroll 6")
	for (step = FFH_SLOTS / 2; step; step /= 2)
		slot += -(long)((u32)hot_end(hot, slot + step - 1) < end) & step;
	return slot + (hot_end(hot, slot) < end);
}

/* The same for an @end above 0, and quicker if @slot is near. */
static __always_inline long hot_seek(const struct ffh_hot *hot, long slot, unsigned long end)
{
	int steps;

	for (steps = 0; steps < HOT_STEPS; steps++) {
		if (hot_end(hot, slot) < end)
			slot++;
		else if (hot_end(hot, slot - 1) >= end)
			slot--;
		else
			return slot;
	}
	return hot_search(hot, end);
}

/* The slot of the hole that ends at @end, or -1. It is quick if @slot is near. */
static __always_inline long hot_ending_at(const struct ffh_hot *hot, long slot, unsigned long end)
{
	slot = hot_seek(hot, slot, end + 1) - 1;
	return hot_end(hot, slot) == end && hot_len(hot, slot) ? slot : -1;
}

/* False if no hole ends at @end, as far as a glance back from @slot can tell. */
static __always_inline bool hot_may_end_at(const struct ffh_hot *hot, long slot, u32 end)
{
	const struct ffh_hole *before = &hot->slot[slot];

	before -= before->end > end;
	before -= before->end > end;
	return ((u64)before->end << 32 | before->len) > (u64)end << 32;
}

/* The gap on either side of the point before @slot, or -1. */
static __always_inline long hot_gap_at(const struct ffh_hot *hot, long slot)
{
	if (!hot_len(hot, slot))
		return slot;
	return hot_len(hot, slot - 1) ? -1 : slot - 1;
}

#endif
