/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * KASAN: all of a pool is poisoned but the requested bytes of live blocks.
 *
 * The shadow changes outside the pool's lock, so only a block's holder may
 * change it: after it gets the block, and before it gives any part back.
 */
#ifndef FFP_POISON_H
#define FFP_POISON_H

#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "pool.h"

/* Exported, but declared only in mm/kasan/kasan.h, as are these values. */
void kasan_poison(const void *addr, size_t size, u8 value, bool init);

#define SHADOW_GRANULE	8
#define SHADOW_LIVE	0x00
#define SHADOW_FREED	0xfb	/* KASAN_SLAB_FREE: "use-after-free" */
#define SHADOW_REDZONE	0xfc	/* KASAN_SLAB_REDZONE: "out-of-bounds" */

static __always_inline bool ffp_poisons(const struct ffpool *pool)
{
	return IS_ENABLED(CONFIG_KASAN_GENERIC) && IS_ENABLED(CONFIG_KASAN_VMALLOC) &&
	       !pool->for_device;
}

/* ffpool_usable_size(), with no effect on the shadow. */
static inline size_t ffp_usable(struct ffpool *pool, const void *ptr)
{
	size_t usable;

	rcu_read_lock();
	usable = ffh_usable(&pool->heap, ptr);
	rcu_read_unlock();
	return usable;
}

/* Set the shadow of a live block's payload from byte @from on. */
static __always_inline void ffp_poison_block(struct ffpool *pool, const void *ptr, size_t from,
					     u8 shadow)
{
	size_t usable = ffp_poisons(pool) ? ffp_usable(pool, ptr) : 0;

	if (from < usable) {
		from = round_up(from, SHADOW_GRANULE);
		kasan_poison(ptr + from, usable - from, shadow, false);
	}
}

static __always_inline void ffp_unpoison(struct ffpool *pool, const void *ptr, size_t bytes)
{
	if (ffp_poisons(pool))
		kasan_poison(ptr, bytes, SHADOW_LIVE, false);
}

/* Open the first @size bytes of a live block, between its header and the next. */
static __always_inline void ffp_poison_around(struct ffpool *pool, const void *ptr, size_t size)
{
	size_t header = pool->heap.format.header, whole = round_down(size, SHADOW_GRANULE);
	size_t usable = ffp_poisons(pool) ? ffp_usable(pool, ptr) : 0;

	if (!usable)
		return;
	kasan_poison(ptr - header, header, SHADOW_REDZONE, false);
	kasan_poison(ptr, whole, SHADOW_LIVE, false);
	kasan_poison(ptr + whole, usable - whole + header, SHADOW_REDZONE, false);
	if (size > whole)
		kasan_poison(ptr + whole, SHADOW_GRANULE, size - whole, false);
}

/* Set the shadow of RAM that holds no live block. May sleep. */
static __always_inline void ffp_poison_ram(struct ffpool *pool, const struct ffpool_region *ram,
					   u8 shadow)
{
	unsigned long at = round_up((unsigned long)ram->memory, SHADOW_GRANULE);
	unsigned long end = round_down((unsigned long)ram->memory + ram->len, SHADOW_GRANULE);
	size_t len;

	for (; ffp_poisons(pool) && at < end; at += len) {
		len = min_t(size_t, end - at, SZ_16M);
		kasan_poison((void *)at, len, shadow, false);
		cond_resched();
	}
}

#endif
