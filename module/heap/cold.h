/* SPDX-License-Identifier: GPL-2.0-only */
/* Cold holes: all that are not hot, under a tree of maxima. */
#ifndef FFH_COLD_H
#define FFH_COLD_H

#include "types.h"

#define COLD_FANOUT	8
#define COLD_NONE	(U32_MAX - FFH_SLOTS - 1)	/* an end above every hole's */

void ffh_cold_init(struct ffh_cold *cold);
void ffh_cold_add(struct ffh_region *region, struct ffh_hole hole);
void ffh_cold_remove(struct ffh_region *region, struct ffh_hole hole);
struct ffh_hole ffh_cold_first(struct ffh_region *region, unsigned long len, unsigned long limit);
unsigned long ffh_cold_len(const struct ffh_region *region, unsigned long end);
bool ffh_cold_leaf_is_sound(const struct ffh_region *region, unsigned long leaf);
void ffh_mirror_leaf(struct ffh_region *region, unsigned long leaf);

/* No cold hole of this class or above ends below the bound. */
static __always_inline unsigned long cold_bound(const struct ffh_region *region,
						unsigned long class)
{
	return region->cold.bound[class];
}

static __always_inline unsigned long cold_largest(const struct ffh_region *region)
{
	return region->index.level[region->cold.height][0];
}

/* The leaves that the tree covers at its present height. */
static __always_inline unsigned long cold_leaves(const struct ffh_region *region)
{
	return 1UL << (3 * region->cold.height);
}

#endif
