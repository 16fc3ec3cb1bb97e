// SPDX-License-Identifier: GPL-2.0-only
/* Statistics. The hot paths keep a few counts; all else is derived here. */
#include "internal.h"

/* All but @stats->largest and @stats->index_bytes. Claimed blocks count as used. */
void ffh_stats(struct ffh_heap *heap, struct ffpool_stats *stats)
{
	struct ffh_region *region;

	memset(stats, 0, sizeof(*stats));
	for_each_region(region, heap) {
		stats->used += (u64)region->taken * FFH_GRANULE;
		stats->blocks += region->takes - region->gives;
		stats->holes += region->holes;
		if (region->extent)
			stats->peak_extent = region->offset + (u64)region->extent * FFH_GRANULE;
	}
	stats->size = heap->size;
	stats->overhead = (stats->blocks + stats->holes) * heap->format.header;
	stats->free = stats->size - stats->used - stats->overhead;
	stats->peak = (u64)max(heap->peak, heap->first.peak) * FFH_GRANULE;
	stats->failures = heap->failures;
	stats->regions = heap->regions;
	stats->deferred = ffh_stats_unmerge(stats, heap->marked_blocks,
					    (u64)heap->marked_len * FFH_GRANULE);
}

/*
 * Count @blocks with @bytes of payload as given back, and return the bytes. The
 * caller may have counted them at another moment, hence the bounds.
 */
u64 ffh_stats_unmerge(struct ffpool_stats *stats, u64 blocks, u64 bytes)
{
	blocks = min(blocks, stats->blocks);
	bytes = min(bytes, stats->used);
	stats->blocks -= blocks;
	stats->unmerged += blocks;
	stats->used -= bytes;
	stats->free += bytes;
	return bytes;
}

/* The largest request that a region can serve, or 0. */
u64 ffh_largest(const struct ffh_region *region)
{
	unsigned long len = max(ffh_hot_largest(&region->hot), cold_largest(region));

	return len > region->header_len ? (u64)(len - region->header_len) * FFH_GRANULE : 0;
}

void ffh_reset_peak(struct ffh_heap *heap)
{
	struct ffh_region *region;

	/* Marked blocks still count as taken, but nobody holds them. */
	heap->peak = -heap->marked_len;
	for_each_region(region, heap) {
		region->peak = 0;
		region->extent = region->end - ffh_top_hole(region) / FFH_GRANULE;
		heap->peak += region->taken;
	}
}
