/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hot holes: the most recently touched ones, in a small array sorted by end.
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

#define EACH_BYTE	0x0101010101010101ULL
#define HIGH_BITS	0x8080808080808080ULL

/* Slot n is always the nth lowest byte of its word. */
#define CLASS_BYTE(slot) ((slot) ^ (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 7 : 0))

void ffh_hot_init(struct ffh_hot *hot);
long ffh_hot_open(struct ffh_hot *hot, long slot, unsigned long top, struct ffh_hole *evicted);
long ffh_hot_search(const struct ffh_hot *hot, unsigned long end);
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
	u64 change = hot->class.byte[CLASS_BYTE(slot)] ^ class_of(len);

	hot->slot[slot + 1].len = len;
	/* A byte store would stall the next search, which loads the whole word. */
	hot->class.word[slot / 8] ^= change << (slot * 8 % 64);
}

static __always_inline void hot_touch(struct ffh_hot *hot, long slot)
{
	hot->recent[slot] = true;
}

/* A high bit for each slot of word @i whose class is at least @class. */
static __always_inline u64 hot_fits(const struct ffh_hot *hot, unsigned long i, unsigned long class)
{
	return (hot->class.word[i] + (HIGH_BITS - class * EACH_BYTE)) & HIGH_BITS;
}

/* The first slot of at least @len <= FFH_LARGE, or FFH_SLOTS. */
static __always_inline long hot_first_small(const struct ffh_hot *hot, unsigned long len)
{
	unsigned long i;

	_Pragma("GCC unroll 8")
	for (i = 0; i < FFH_SLOTS / 8; i++) {
		u64 fits = hot_fits(hot, i, len);

		if (fits)
			return i * 8 + __ffs64(fits) / 8;
	}
	return FFH_SLOTS;
}

/* The first slot of at least @len, or FFH_SLOTS. */
static __always_inline long hot_first(const struct ffh_hot *hot, unsigned long len)
{
	unsigned long i;
	u64 fits;

	for (i = 0;; i++)
		for (fits = hot_fits(hot, i, class_of(len)); fits; fits &= fits - 1) {
			long slot = i * 8 + __ffs64(fits) / 8;

			if (hot_len(hot, slot) >= len)
				return slot;
		}
}

/* The first slot that ends at or after @end, from @slot on. */
static __always_inline long hot_advance(const struct ffh_hot *hot, long slot, unsigned long end)
{
	while (unlikely(hot_end(hot, slot) < end))
		slot++;
	return slot;
}

/* The first slot that ends at or after @end > 0. It is quick if @hint is near. */
static __always_inline long hot_seek(const struct ffh_hot *hot, long hint, unsigned long end)
{
	long slot = hot_advance(hot, hint, end);

	while (unlikely(hot_end(hot, slot - 1) >= end))
		slot--;
	return slot;
}

/* The gap on either side of the point before @slot, or -1. */
static __always_inline long hot_gap_at(const struct ffh_hot *hot, long slot)
{
	if (!hot_len(hot, slot))
		return slot;
	return hot_len(hot, slot - 1) ? -1 : slot - 1;
}

#endif
