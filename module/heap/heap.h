/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The heap: exact first fit over memory that it is handed. It takes no lock and
 * allocates nothing, and the same files build for the kernel and for a host.
 *
 * The caller serialises every call that is not listed as lock-free. No call does
 * more than a fixed amount of work and O(log size) steps: longer jobs return
 * -EAGAIN, to be called again after the lock was dropped.
 */
#ifndef FFH_HEAP_H
#define FFH_HEAP_H

#include "types.h"

/* format.c: lock-free. */
int ffh_format_init(struct ffh_format *format, u32 layout, u32 alignment, u32 page_size,
		    const char **why);
int ffh_format_size(const struct ffh_format *format, u64 *size, const char **why);
int ffh_check_options(const struct ffh_format *format, u64 size, u64 *max_size, u64 cache_bytes,
		      const char **why);
size_t ffh_lead(const struct ffh_format *format, const void *memory);
u64 ffh_size_within(const struct ffh_format *format, const void *memory, size_t len);
u64 ffh_block_size(const struct ffh_format *format, u64 size);
u64 ffh_sure_size(const struct ffh_format *format, u64 size, u64 align);
size_t ffh_gap(const struct ffh_format *format, const void *header, size_t align);
const char *ffh_layout_name(u32 layout);

/* region.c. The first four prepare what no one else can see yet. */
size_t ffh_index_bytes(u64 capacity);
void ffh_index_init(struct ffh_index *index, void *zeroed, u64 capacity);
void ffh_init(struct ffh_heap *heap, const struct ffh_format *format, bool claims, void *memory,
	      u64 size, const struct ffh_index *index);
void ffh_region_init(struct ffh_region *region, struct ffh_heap *heap, void *memory, u64 size,
		     const struct ffh_index *index);
void ffh_add_region(struct ffh_heap *heap, struct ffh_region *region);
int ffh_move_index(struct ffh_heap *heap, struct ffh_index *larger, unsigned long *cursor);
int ffh_extend(struct ffh_heap *heap, u64 bytes);
u64 ffh_top_hole(const struct ffh_region *region);
bool ffh_could_hold(struct ffh_heap *heap, u64 size, u64 align);

/* block.c: lock-free. */
struct ffh_region *ffh_region_of(struct ffh_heap *heap, const void *ptr);
struct ffh_region *ffh_region_at(struct ffh_heap *heap, u64 offset);
u64 ffh_offset(struct ffh_heap *heap, const void *ptr);
size_t ffh_usable(struct ffh_heap *heap, const void *ptr);
size_t ffh_claimed_size(struct ffh_heap *heap, const void *ptr);
size_t ffh_salvageable(struct ffh_heap *heap, const void *ptr);
size_t ffh_claim(struct ffh_heap *heap, void *ptr);

/* The byte at @offset, or NULL if it is outside. Lock-free. */
static __always_inline void *ffh_pointer(struct ffh_heap *heap, u64 offset)
{
	struct ffh_region *region = &heap->first;

	if (unlikely(offset / FFH_GRANULE >= READ_ONCE(region->end))) {
		region = ffh_region_at(heap, offset);
		if (!region)
			return NULL;
		offset -= region->offset;
	}
	return (char *)region->words + offset;
}

static __always_inline bool ffh_is_damaged(const struct ffh_heap *heap)
{
	return unlikely(READ_ONCE(heap->damage.kind));
}

/*
 * Allocation gives the payload, or an ERR_PTR(): -ENOSPC, -EINVAL, -EUCLEAN or
 * -EAGAIN. A free gives 0, -EINVAL, -EBUSY or -EUCLEAN.
 *
 * In a heap with claims, ffh_claim() and ffh_release() replace ffh_free().
 */
void *ffh_alloc(struct ffh_heap *heap, size_t size);
void *ffh_alloc_ext(struct ffh_heap *heap, size_t size, size_t align, u32 tag);
int ffh_free(struct ffh_heap *heap, void *ptr);
int ffh_release(struct ffh_heap *heap, void *ptr);
int ffh_refuse(struct ffh_heap *heap, const void *ptr);

static inline int ffh_claim_and_release(struct ffh_heap *heap, void *ptr)
{
	return ffh_claim(heap, ptr) ? ffh_release(heap, ptr) : ffh_refuse(heap, ptr);
}

/* resize.c */
struct ffh_resize {
	void *ptr;
	size_t size;
	size_t align;
	bool may_move;

	size_t old_usable;	/* out */
	u32 tag;		/* out */
	bool hemmed_in;		/* out, with -ENOSPC: by a cached or deferred block */
};

#define FFH_MUST_MOVE	1

int ffh_resize(struct ffh_heap *heap, struct ffh_resize *resize);
int ffh_end_move(struct ffh_heap *heap, void *old, bool moved);

/* stats.c */
void ffh_stats(struct ffh_heap *heap, struct ffpool_stats *stats);
u64 ffh_largest(const struct ffh_region *region);
u64 ffh_stats_unmerge(struct ffpool_stats *stats, u64 blocks, u64 bytes);
void ffh_reset_peak(struct ffh_heap *heap);

/* walk.c */
struct ffh_walk {
	u64 cursor;
	struct ffpool_block *blocks;
	int room;
	int count;
};

int ffh_walk(struct ffh_heap *heap, struct ffh_walk *walk);

/* check.c. Start with a zeroed struct ffh_check. */
struct ffh_check {
	struct ffh_region *region;
	int phase;
	unsigned long at;
	unsigned long block;	/* the header to verify once the next one is found */
	unsigned long before;	/* the header before that */
	unsigned long changes;	/* of the region, when the lock was last held */
	bool disturbed;
	unsigned long taken;
	unsigned long blocks;
	unsigned long holes;
	unsigned long hot;
	struct ffpool_damage damage;
};

int ffh_check(struct ffh_heap *heap, struct ffh_check *check);
const char *ffh_damage_name(u32 kind);

#endif
