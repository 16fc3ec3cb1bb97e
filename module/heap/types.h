/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The heap's data. Inside a region, positions and lengths count granules of 8
 * bytes from its first header. A hole is named by its end, which neither a
 * split nor a merge from the left changes.
 */
#ifndef FFH_TYPES_H
#define FFH_TYPES_H

#include "env.h"

#define FFH_GRANULE	8
#define FFH_SLOTS	64	/* hot holes */
#define FFH_LARGE	127	/* lengths from here on are one class to the shortcuts */
#define FFH_LEVELS	10	/* of the tree over FFPOOL_MAX_SIZE */

/* A layout and an alignment, in bytes. */
struct ffh_format {
	u32 layout;
	u32 header;
	u32 min_block;		/* a multiple of the alignment */
	u32 alignment;
	bool refuses_zero;
	bool keeps_left;
	bool has_guard;
	bool lazy;
};

/* In this order, a little-endian load of both fields sorts by end. */
struct ffh_hole {
	u32 len;
	u32 end;
};

/* See hot.h. */
struct ffh_hot {
	union {
		__le64 word[FFH_SLOTS / 8 + 1];
		u8 byte[FFH_SLOTS + 8];
	} class;
	struct ffh_hole slot[FFH_SLOTS + 2];
	unsigned long evictions;
};

/* See cold.c. */
struct ffh_cold {
	unsigned long height;
	u32 bound[FFH_LARGE + 1];
};

/* The part of the index that grows with the region. See starts.h and cold.c. */
struct ffh_index {
	u64 *starts;
	u32 *level[FFH_LEVELS];
	void *memory;
	u64 capacity;		/* the largest region that it can serve, in bytes */
};

struct ffh_region {
	struct ffh_hot hot;

	/* Unmerged blocks count as taken. */
	unsigned long taken;	/* payload granules */
	unsigned long peak;
	unsigned long extent;
	unsigned long holes;
	unsigned long takes;	/* takes - gives is the number of taken blocks */
	unsigned long gives;
	struct ffh_cold cold;

	/* The rest seldom changes, and the caches read it from every CPU. */
	struct ffh_index *mirror;	/* a larger index that is being filled, or NULL */
	struct ffh_region *next;
	struct ffh_heap *heap;
	u64 offset;		/* of the first header in the heap */
	struct ffh_index index;
	u64 *words;		/* the first header */
	unsigned long end;	/* the closing fencepost */
	unsigned long header_len;
	unsigned long min_len;
};

struct ffh_heap {
	struct ffh_region first;

	/*
	 * The largest requests and the region's end, while the heap is one sound
	 * compact region. Else 0, so that the range checks of the fast paths
	 * also turn away all that needs the general ones.
	 */
	size_t fast_size;
	size_t fast_cached_size;
	unsigned long fast_end;
	size_t round;		/* header + alignment - 1 */
	size_t mask;		/* turns a rounded size in granules into a length */

	struct ffh_format format;
	bool claims;		/* blocks are claimed without the lock */
	unsigned int regions;
	struct ffh_region *last;
	u64 size;

	u64 marked;		/* lazy: the offset of the latest marked block */
	unsigned long marked_blocks;
	unsigned long marked_len;
	unsigned long moving;	/* busy blocks, unless there are claims */
	unsigned long peak;	/* of all regions together */
	u64 failures;		/* counted by the caller, who knows when to give up */
	struct ffpool_damage damage;
};

#endif
