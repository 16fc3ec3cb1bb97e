// SPDX-License-Identifier: GPL-2.0-only
/* Hot holes: making room in the array, and what is too slow to be inline. */
#include "hot.h"

/* Slots that an insert may shift. */
#define REACH	8

void ffh_hot_init(struct ffh_hot *hot)
{
	long slot;

	memset(hot, 0, sizeof(*hot));
	for (slot = 0; slot <= FFH_SLOTS; slot++)
		hot_set_end(hot, slot, U32_MAX - FFH_SLOTS + slot);
	hot->slot[0].len = U32_MAX;
	hot_set_len(hot, FFH_SLOTS, U32_MAX);
}

static __always_inline bool is_gap(const struct ffh_hot *hot, unsigned long slot)
{
	return slot < FFH_SLOTS && !hot_len(hot, slot);
}

/*
 * A hole that was touched since it was last asked gets a second chance. The
 * top hole always stays, so that the tree spans only what has been in use.
 */
static __always_inline bool may_evict(struct ffh_hot *hot, unsigned long slot, unsigned long top)
{
	if (slot >= FFH_SLOTS || hot_end(hot, slot) == top)
		return false;
	if (!hot->recent[slot])
		return true;
	hot->recent[slot] = false;
	return false;
}

static __always_inline long nearest_gap(const struct ffh_hot *hot, long slot)
{
	long distance;

	for (distance = 1; distance < REACH; distance++) {
		if (is_gap(hot, slot + distance))
			return slot + distance;
		if (is_gap(hot, slot - 1 - distance))
			return slot - 1 - distance;
	}
	return -1;
}

static __always_inline long nearest_victim(struct ffh_hot *hot, long slot, unsigned long top)
{
	unsigned long distance;

	for (distance = 0;; distance = (distance + 1) % REACH) {
		if (may_evict(hot, slot + distance, top))
			return slot + distance;
		if (may_evict(hot, slot - 1 - distance, top))
			return slot - 1 - distance;
	}
}

static __always_inline void move_slot(struct ffh_hot *hot, long to, long from)
{
	hot->slot[to + 1] = hot->slot[from + 1];
	hot->class.byte[CLASS_BYTE(to)] = hot->class.byte[CLASS_BYTE(from)];
	hot->recent[to] = hot->recent[from];
	barrier();	/* or these few moves become three calls of memmove() */
}

/*
 * Open a slot between @slot - 1 and @slot, which are both taken, and return it.
 * If a hole had to go for that, @evicted receives it; else its length is 0.
 */
long ffh_hot_open(struct ffh_hot *hot, long slot, unsigned long top, struct ffh_hole *evicted)
{
	long gap = nearest_gap(hot, slot);

	if (gap < 0)
		gap = nearest_victim(hot, slot, top);
	*evicted = hot->slot[gap + 1];

	for (; gap > slot; gap--)
		move_slot(hot, gap, gap - 1);
	for (; gap < slot - 1; gap++)
		move_slot(hot, gap, gap + 1);
	return gap;
}

/* As hot_seek(), with no hint. */
long ffh_hot_search(const struct ffh_hot *hot, unsigned long end)
{
	long slot = 0, step;

	for (step = FFH_SLOTS / 2; step; step /= 2)
		slot += hot_end(hot, slot + step - 1) < end ? step : 0;
	return slot + (hot_end(hot, slot) < end);
}

/* The length of the hot hole that ends at @end, or 0. */
unsigned long ffh_hot_len(const struct ffh_hot *hot, unsigned long end)
{
	long slot = ffh_hot_search(hot, end);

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
		    hot->class.byte[CLASS_BYTE(slot)] != class_of(hot_len(hot, slot)))
			return false;
	return true;
}
