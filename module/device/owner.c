// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which blocks of the module's pool a file holds. A node exists before its block
 * does, so nothing can fail once the heap has changed.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "device.h"

#define to_owned(rb)	rb_entry(rb, struct ffd_owned, node)

struct ffd_owned *ffd_owned_new(void)
{
	return kmalloc(sizeof(struct ffd_owned), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
}

/* A request counts with its header and rounding, which is known beforehand. */
static u64 share_of(const struct ffd_file *file, u64 size)
{
	return ffh_block_size(&file->pool->heap.format, size);
}

/* Whether the file's limit allows a request of @size, perhaps for a block that it holds. */
bool ffd_may_hold(const struct ffd_file *file, const struct ffd_owned *instead_of, u64 size)
{
	u64 limit = READ_ONCE(file->limits->file), had = instead_of ? instead_of->share : 0;

	return !limit || share_of(file, size) <= had ||
	       file->share - had + share_of(file, size) <= limit;
}

static bool is_lower(struct rb_node *a, const struct rb_node *b)
{
	return to_owned(a)->offset < to_owned(b)->offset;
}

void ffd_own(struct ffd_file *file, struct ffd_owned *owned, u64 offset, u64 size)
{
	owned->offset = offset;
	owned->share = share_of(file, size);
	file->share += owned->share;
	rb_add(&owned->node, &file->owned, is_lower);
}

void ffd_disown(struct ffd_file *file, struct ffd_owned *owned)
{
	file->share -= owned->share;
	rb_erase(&owned->node, &file->owned);
}

static int compare(const void *key, const struct rb_node *node)
{
	u64 offset = *(const u64 *)key;

	return offset < to_owned(node)->offset ? -1 : offset > to_owned(node)->offset;
}

struct ffd_owned *ffd_find_owned(const struct ffd_file *file, u64 offset)
{
	return rb_entry_safe(rb_find(&offset, &file->owned, compare), struct ffd_owned, node);
}

void ffd_free_all(struct ffd_file *file)
{
	struct ffd_owned *owned, *next;

	rbtree_postorder_for_each_entry_safe(owned, next, &file->owned, node) {
		ffpool_free(file->pool, ffh_pointer(&file->pool->heap, owned->offset));
		kfree(owned);
		cond_resched();
	}
}
