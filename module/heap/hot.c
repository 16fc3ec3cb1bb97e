// SPDX-License-Identifier: GPL-2.0-only
/* Hot holes: making room in the array, and what is too slow to be inline. */
#include "hot.h"

void ffh_hot_init(struct ffh_hot *hot)
{
	long slot;

	memset(hot, 0, sizeof(*hot));
	for (slot = 0; slot <= FFH_SLOTS; slot++)
		hot_set_end(hot, slot, U32_MAX - FFH_SLOTS + slot);
	hot->slot[0].len = U32_MAX;
	hot_set_len(hot, FFH_SLOTS, U32_MAX);
}

/* A gap near @slot, or -1 if there is none at all. */
static __always_inline long find_gap(const struct ffh_hot *hot, long slot)
{
	long up = slot / 8, down = up - 1;
	u64 bias = class_bias(1), gaps;

	for (; up < HOT_WORDS || down >= 0; up++, down--) {
		gaps = up < HOT_WORDS ? hot_fits(hot, up, bias) ^ HIGH_BITS : 0;
		if (gaps)
			return up * 8 + __ffs64(gaps) / 8;
		gaps = down >= 0 ? hot_fits(hot, down, bias) ^ HIGH_BITS : 0;
		if (gaps)
			return down * 8 + (fls64(gaps) - 1U) / 8;
	}
	return -1;
}

/*
 * The shortest of eight holes, since first fit is least likely to want that one.
 * The groups take turns, so that a burst in one place can claim the whole array.
 * The hole at @top always stays: then the tree spans only what has been in use.
 */
static __always_inline long choose_victim(struct ffh_hot *hot, unsigned long top)
{
	unsigned long first = (hot->evictions++ * 3 % HOT_WORDS) * 8, i;
	u64 shortest = ~0ULL;

	_Pragma("GCC unroll 8")
	for (i = 0; i < 8; i++)
		shortest = min(shortest, (u64)hot_len(hot, first + i) * 8 + i);
	i = first + shortest % 8;
	return hot_end(hot, i) == top ? i ^ 1 : i;
}

static __always_inline void move_slots(struct ffh_hot *hot, long to, long from, size_t count)
{
	memmove(&hot->slot[to + 1], &hot->slot[from + 1], count * sizeof(*hot->slot));
	memmove(&hot->class.byte[to], &hot->class.byte[from], count);
}

/* Open a slot between @slot - 1 and @slot, by moving a gap there. */
struct ffh_opening ffh_hot_open(struct ffh_hot *hot, long slot, unsigned long top)
{
	long gap = find_gap(hot, slot);
	struct ffh_hole evicted;

	if (gap < 0)
		gap = choose_victim(hot, top);
	evicted = hot->slot[gap + 1];

	if (gap >= slot)
		move_slots(hot, slot + 1, slot, gap - slot);
	else
		move_slots(hot, gap, gap + 1, --slot - gap);
	return (struct ffh_opening){ slot, evicted };
}

/* The length of the hot hole that ends at @end, or 0. */
unsigned long ffh_hot_len(const struct ffh_hot *hot, unsigned long end)
{
	long slot = hot_search(hot, end);

	return hot_end(hot, slot) == end ? hot_len(hot, slot) : 0;
}

unsigned long ffh_hot_largest(const struct ffh_hot *hot)
{
	unsigned long largest = 0;
	long slot;

	for (slot = 0; slot < FFH_SLOTS; slot++)
		largest = max(largest, hot_len(hot, slot));
	return largest;
}

bool ffh_hot_is_sound(const struct ffh_hot *hot)
{
	long slot;

	for (slot = 0; slot < FFH_SLOTS; slot++)
		if (hot_end(hot, slot) <= hot_end(hot, slot - 1) ||
		    hot->class.byte[slot] != class_of(hot_len(hot, slot)))
			return false;
	return true;
}
