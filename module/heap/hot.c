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

/* A bit for each slot that is a gap. */
static __always_inline u64 all_gaps(const struct ffh_hot *hot)
{
	u64 bias = class_bias(1), holes = 0;
	long i;

	/* The product gathers the high bits of eight bytes in the top one. */
	_Pragma("GCC unroll 8")
	for (i = 0; i < HOT_WORDS; i++)
		holes = holes >> 8 | (hot_fits(hot, i, bias) * 0x0002040810204081ULL & 0xffULL << 56);
	return ~holes;
}

/* Of @gaps, the nearest to the point before @slot. */
static __always_inline long nearest_gap(u64 gaps, long slot)
{
	u64 above = slot < FFH_SLOTS ? gaps >> slot << slot : 0, below = gaps ^ above;
	long up = above ? (long)__ffs64(above) : 3 * FFH_SLOTS;
	long down = below ? fls64(below) - 1 : -2 * FFH_SLOTS;

	return up - slot < slot - down ? up : down;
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
	u64 gaps = all_gaps(hot);
	long gap = gaps ? nearest_gap(gaps, slot) : choose_victim(hot, top);
	struct ffh_hole evicted = hot->slot[gap + 1];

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
