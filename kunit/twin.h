/* SPDX-License-Identifier: GPL-2.0-only */
/* A pool and the naive model side by side: each call goes to both, and they must agree. */
#ifndef FFPOOL_KUNIT_TWIN_H
#define FFPOOL_KUNIT_TWIN_H

#include "../tools/model/model.h"
#include "rig.h"

/* The payload is full of one byte, which the tag gives. */
struct twin_block {
	struct model_block *node;	/* NULL while the slot is empty */
	void *ptr;
	size_t size;
	u32 tag;
};

struct twin {
	struct rig *rig;
	struct model model;
	struct twin_block *slots;
	unsigned int slot_count;
	unsigned long calls;

	/* For random calls. */
	struct rnd_state random;
	unsigned int size_bits;		/* requests are below 2^size_bits */
	unsigned int align_bits;	/* some have an alignment up to 2^align_bits */
};

/* A pool over @len bytes at @memory, for up to @slots live blocks. */
struct twin *twin_create(struct kunit *test, void *memory, size_t len, unsigned int alignment,
			 unsigned int slots);
void twin_add_region(struct twin *twin, void *memory, size_t len, bool touching);

void twin_alloc(struct twin *twin, unsigned int slot, size_t size, size_t align);
void twin_resize(struct twin *twin, unsigned int slot, size_t size, size_t align, bool in_place);
void twin_free(struct twin *twin, unsigned int slot);

/* Fill every slot, then free about half of them. */
void twin_fragment(struct twin *twin);
void twin_random_call(struct twin *twin);
void twin_free_all(struct twin *twin);

/* Compare the statistics and every block, and run the pool's check. */
void twin_compare(struct twin *twin);

#endif
