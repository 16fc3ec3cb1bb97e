// SPDX-License-Identifier: GPL-2.0-only
/* Adding memory to a pool: the caller's RAM, or vmalloc regions on demand. */
#include <linux/export.h>

#include "poison.h"

/* The heap's size and its regions change only with both locks held. */
static u64 room_left(const struct ffpool *pool)
{
	return (pool->max_size ?: FFPOOL_MAX_SIZE) - pool->heap.size;
}

static bool may_grow_by(const struct ffpool *pool, u64 bytes)
{
	return pool->max_size && bytes <= room_left(pool) &&
	       pool->heap.regions < FFPOOL_MAX_REGIONS;
}

/* Whether the request would succeed in the empty pool, or in a region yet to come. */
bool ffp_could_fit_locked(struct ffpool *pool, const struct ffp_request *request)
{
	return ffh_could_hold(&pool->heap, request->size, request->align) ||
	       may_grow_by(pool, ffh_sure_size(&pool->heap.format, request->size, request->align));
}

static int add_apart(struct ffpool *pool, const struct ffp_backing *backing, u64 size)
{
	struct ffp_region *added;
	struct ffh_index index;
	int err;

	err = ffp_get_index(&pool->source, &index, size);
	if (err)
		return err;
	added = ffp_get_zeroed(&pool->source, sizeof(*added));
	if (IS_ERR(added)) {
		ffp_put_index(&pool->source, &index);
		return PTR_ERR(added);
	}
	added->backing = *backing;
	ffh_region_init(&added->region, &pool->heap, backing->ram.memory, size, &index);
	ffp_poison_ram(pool, &backing->ram, SHADOW_REDZONE);

	raw_spin_lock_irq(&pool->lock);
	ffh_add_region(&pool->heap, &added->region);
	raw_spin_unlock_irq(&pool->lock);
	return 0;
}

static int add_vmalloced(struct ffpool *pool, u64 size)
{
	struct ffp_backing backing;
	int err;

	err = ffp_get_backing(&pool->source, &backing, &pool->heap.format, size);
	if (err)
		return err;
	err = add_apart(pool, &backing, size);
	if (err)
		ffp_put_backing(&pool->source, &backing);
	return err;
}

/* Double the pool, or come as near to that as memory and the budget allow. */
static int grow(struct ffpool *pool, u64 need)
{
	u64 size = clamp(pool->heap.size, need, room_left(pool));
	int err;

	while ((err = add_vmalloced(pool, size)) && size > need)
		size = max(round_down(size / 2, pool->heap.format.alignment), need);
	return err;
}

/* The request failed when the pool had @seen_size. Gives 0 if it is worth another try. */
int ffp_grow(struct ffpool *pool, const struct ffp_request *request, u64 seen_size)
{
	u64 need = ffh_sure_size(&pool->heap.format, request->size, request->align);
	int err = 0;

	if (!pool->max_size)
		return -ENOSPC;
	if (mutex_lock_killable(&pool->grow_lock))
		return -EINTR;
	if (pool->heap.size == seen_size)
		err = may_grow_by(pool, need) ? grow(pool, need) : -ENOSPC;
	mutex_unlock(&pool->grow_lock);
	if (!err)
		ffp_wake_waiters(pool);
	return err;
}

/* Give the last region an index for @size, with spare for further additions. */
static int enlarge_index(struct ffpool *pool, u64 size)
{
	u64 capacity = pool->heap.last->index.capacity;
	unsigned long cursor = 0;
	struct ffh_index index;
	int err;

	if (size <= capacity)
		return 0;
	capacity = clamp_t(u64, capacity + capacity / 2, size, FFPOOL_MAX_SIZE);
	err = ffp_get_index(&pool->source, &index, capacity);
	if (err)
		return err;
	while (ffp_locked(pool, ffh_move_index(&pool->heap, &index, &cursor)))
		cond_resched();
	synchronize_rcu();
	ffp_put_index(&pool->source, &index);
	return 0;
}

static int add_touching(struct ffpool *pool, struct ffpool_region *last,
			const struct ffpool_region *ram)
{
	u64 size = ffh_size_within(&pool->heap.format, last->memory, last->len + ram->len);
	u64 gain = size - (u64)pool->heap.last->end * FFH_GRANULE;
	/* A granule that the two share was of use to neither. */
	struct ffpool_region fresh = { PTR_ALIGN_DOWN(ram->memory, SHADOW_GRANULE) };
	int err;

	if (gain < pool->heap.format.min_block)
		return -EINVAL;
	if (gain > room_left(pool))
		return -E2BIG;
	err = enlarge_index(pool, size);
	if (err)
		return err;

	fresh.len = ram->memory + ram->len - fresh.memory;
	ffp_poison_ram(pool, &fresh, SHADOW_REDZONE);
	err = ffp_locked(pool, ffh_extend(&pool->heap, gain));
	if (err)
		ffp_poison_ram(pool, &fresh, SHADOW_LIVE);
	else
		last->len += ram->len;
	return err;
}

static bool overlaps_pool(struct ffpool *pool, const struct ffpool_region *ram)
{
	struct ffh_region *region;

	for (region = &pool->heap.first; region; region = region->next) {
		const struct ffpool_region *has = &ffp_backing_of(pool, region)->ram;

		if ((size_t)(ram->memory - has->memory) < has->len ||
		    (size_t)(has->memory - ram->memory) < ram->len)
			return true;
	}
	return false;
}

static bool touches(const struct ffp_backing *last, const struct ffpool_region *ram)
{
	return !last->vmalloced && last->ram.memory + last->ram.len == ram->memory &&
	       last->ram.has_dma == ram->has_dma &&
	       (!ram->has_dma || last->ram.dma + last->ram.len == ram->dma);
}

static int add_supplied(struct ffpool *pool, const struct ffpool_region *ram)
{
	struct ffp_backing *last = ffp_backing_of(pool, pool->heap.last);
	u64 size = ffh_size_within(&pool->heap.format, ram->memory, ram->len);

	if (ffh_is_damaged(&pool->heap))
		return -EUCLEAN;
	if (size > FFPOOL_MAX_SIZE)
		return -E2BIG;
	if (!ram->memory || ram->len > -(unsigned long)ram->memory || overlaps_pool(pool, ram))
		return -EINVAL;
	if (touches(last, ram))
		return add_touching(pool, &last->ram, ram);

	if (size < pool->heap.format.min_block)
		return -EINVAL;
	if (size > room_left(pool) || pool->heap.regions == FFPOOL_MAX_REGIONS)
		return -E2BIG;
	return add_apart(pool, &(struct ffp_backing){ .ram = *ram }, size);
}

int ffpool_add_region(struct ffpool *pool, const struct ffpool_region *region)
{
	int err;

	mutex_lock(&pool->grow_lock);
	err = add_supplied(pool, region);
	mutex_unlock(&pool->grow_lock);
	ffp_wake_waiters(pool);
	return err;
}
EXPORT_SYMBOL_GPL(ffpool_add_region);
