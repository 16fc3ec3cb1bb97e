// SPDX-License-Identifier: GPL-2.0-only
/* Regions: setting one up, adding one, and extending the last. */
#include "cache.h"
#include "internal.h"

#define MOVE_BATCH	16	/* leaves */

/* The closing fencepost has a bit too. */
static size_t leaves_for(u64 capacity)
{
	return capacity / FFH_GRANULE / 64 + 1;
}

/* Lay the bitmap and the tree's levels out from @memory. Returns their bytes. */
static size_t lay_out(struct ffh_index *index, unsigned long memory, u64 capacity)
{
	size_t entries = leaves_for(capacity), bytes = (entries + 2) * sizeof(u64);
	int level;

	index->starts = (u64 *)(memory + sizeof(u64));
	for (level = 0;; level++) {
		index->level[level] = (u32 *)(memory + bytes);
		if (entries == 1)
			return bytes + sizeof(u32);
		entries = round_up(entries, COLD_FANOUT);
		bytes += entries * sizeof(u32);
		entries /= COLD_FANOUT;
	}
}

size_t ffh_index_bytes(u64 capacity)
{
	struct ffh_index index;

	return lay_out(&index, 0, capacity);
}

void ffh_index_init(struct ffh_index *index, void *zeroed, u64 capacity)
{
	memset(index, 0, sizeof(*index));
	lay_out(index, (unsigned long)zeroed, capacity);
	index->memory = zeroed;
	index->capacity = capacity;
}

void ffh_update_fast_path(struct ffh_heap *heap)
{
	bool fast = heap->format.header == FFH_GRANULE && heap->regions == 1 &&
		    !heap->first.mirror && !heap->damage.kind;
	size_t cached = round_down(FFH_CACHE_MAX_BLOCK, heap->format.alignment) - FFH_GRANULE;

	WRITE_ONCE(heap->fast_size, fast ? heap->size : 0);
	WRITE_ONCE(heap->fast_cached_size, fast ? cached : 0);
	/* Pairs with heap_fast_end(). */
	smp_store_release(&heap->fast_end, fast ? heap->first.end : 0);
}

static void put_fence(const struct ffh_format *format, u64 *header, unsigned long left)
{
	unsigned long i;

	for (i = 0; i < format->header / FFH_GRANULE; i++)
		word_store(header + i, 0);
	word_store(header, make_word(format->header / FFH_GRANULE, FFPOOL_STATE_FENCE));
	if (format->keeps_left)
		field_store(header, FIELD_LEFT, left);
}

/* Move the closing fencepost up by @len, and free what lies between. */
static int push_fence(struct ffh_region *region, unsigned long len)
{
	struct ffh_block block = { .region = region, .start = region->end, .len = len };

	put_fence(&region->heap->format, region->words + block.start + len, len);
	starts_set(region->index.starts, block.start + len);
	/* Pairs with region_end(). */
	smp_store_release(&region->end, block.start + len);

	block.header = region->words + block.start;
	block.around = starts_around(region->index.starts, block.start);
	region->taken += len - region->header_len;
	region->takes++;
	return ffh_merge(&block);
}

/* @memory has room for ffh_lead(), @size and one more header. */
void ffh_region_init(struct ffh_region *region, struct ffh_heap *heap, void *memory, u64 size,
		     const struct ffh_index *index)
{
	const struct ffh_format *format = &heap->format;

	memset(region, 0, sizeof(*region));
	region->heap = heap;
	region->words = (u64 *)((char *)memory + ffh_lead(format, memory));
	region->header_len = format->header / FFH_GRANULE;
	region->min_len = format->min_block / FFH_GRANULE;
	region->index = *index;
	ffh_hot_init(&region->hot);
	ffh_cold_init(&region->cold);

	put_fence(format, region->words - region->header_len, 0);
	put_fence(format, region->words, 0);
	starts_set(region->index.starts, 0);
	push_fence(region, size / FFH_GRANULE);
}

void ffh_init(struct ffh_heap *heap, const struct ffh_format *format, bool claims, void *memory,
	      u64 size, const struct ffh_index *index)
{
	memset(heap, 0, sizeof(*heap));
	heap->format = *format;
	heap->claims = claims;
	heap->round = format->header + format->alignment - 1;
	heap->mask = -(size_t)(format->alignment / FFH_GRANULE);
	ffh_region_init(&heap->first, heap, memory, size, index);
	heap->last = &heap->first;
	heap->regions = 1;
	heap->size = size;
	ffh_update_fast_path(heap);
}

/* The caller keeps to FFPOOL_MAX_REGIONS and FFPOOL_MAX_SIZE. */
void ffh_add_region(struct ffh_heap *heap, struct ffh_region *region)
{
	region->offset = heap->size;
	/* Pairs with for_each_region(). */
	smp_store_release(&heap->last->next, region);
	heap->last = region;
	heap->regions++;
	heap->size += (u64)region->end * FFH_GRANULE;
	ffh_update_fast_path(heap);
}

/*
 * Copy the last region's index into the @larger one, a batch for each call, from
 * a *@cursor of 0. Changes in between reach both. Gives -EAGAIN, then 0: the two
 * are now swapped, and lock-free readers may still be in the old one.
 */
int ffh_move_index(struct ffh_heap *heap, struct ffh_index *larger, unsigned long *cursor)
{
	struct ffh_region *region = heap->last;
	unsigned long leaves = region->end / 64 + 1, stop = min(*cursor + MOVE_BATCH, leaves);
	struct ffh_index *index = &region->index;
	struct ffh_index old;

	region->mirror = larger;
	while (*cursor < stop)
		ffh_mirror_leaf(region, (*cursor)++);

	if (stop == leaves) {
		/* A tree that gained height has new nodes on the first leaf's path. */
		ffh_mirror_leaf(region, 0);
		old = *index;
		memcpy(index->level, larger->level, sizeof(index->level));
		index->memory = larger->memory;
		index->capacity = larger->capacity;
		/* Pairs with region_starts(). */
		smp_store_release(&index->starts, larger->starts);
		*larger = old;
		region->mirror = NULL;
	}
	ffh_update_fast_path(heap);
	return region->mirror ? -EAGAIN : 0;
}

/*
 * Grow the last region into the memory after it. @bytes is a multiple of the
 * alignment, at least one block, and within the index's capacity.
 */
int ffh_extend(struct ffh_heap *heap, u64 bytes)
{
	struct ffh_region *region = heap->last;
	int err;

	if (ffh_is_damaged(heap))
		return -EUCLEAN;
	if (!ffh_fence_is_sound(region, region->end))
		return ffh_damage(region, region->end, FFPOOL_DAMAGE_FENCE);
	err = push_fence(region, bytes / FFH_GRANULE);
	heap->size += bytes;
	ffh_update_fast_path(heap);
	return err;
}

/* The bytes in the hole before a region's closing fencepost, or 0. */
u64 ffh_top_hole(const struct ffh_region *region)
{
	return (u64)ffh_hot_len(&region->hot, region->end) * FFH_GRANULE;
}

/* Whether the request would succeed if every block were free. */
bool ffh_could_hold(struct ffh_heap *heap, u64 size, u64 align)
{
	u64 bytes = ffh_block_size(&heap->format, size);
	struct ffh_region *region;

	for_each_region(region, heap)
		if (bytes + ffh_gap(&heap->format, region->words, align) <=
		    (u64)region->end * FFH_GRANULE)
			return true;
	return false;
}
