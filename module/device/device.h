/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/ffpool */
#ifndef FFD_DEVICE_H
#define FFD_DEVICE_H

#include <linux/fs.h>
#include <linux/rbtree.h>
#include <linux/sizes.h>

#include "pool/pool.h"

/* Bytes to copy or zero between two chances to be killed or preempted. */
#define FFD_STRIDE	SZ_256K

struct ffd_limits {
	struct ffp_budget private;	/* all private pools together */
	unsigned long file;		/* one file's share of the module's pool, or 0 */
};

/*
 * The lock keeps a block alive from its look-up to the end of a copy, free or
 * resize. A user copy under it may fault on this very file, so mmap and faults
 * never take it.
 */
struct ffd_file {
	struct mutex lock;	/* see above */
	struct ffpool *pool;	/* changes once at most, to a private one */
	bool private;
	struct ffd_limits *limits;

	/* In the module's pool only: a private one is all the file's own. */
	struct rb_root owned;
	u64 share;
	atomic_t waiting;
};

/* A block of the module's pool that a file holds. */
struct ffd_owned {
	struct rb_node node;
	u64 offset;
	u64 share;
};

/* For callers without the file's lock. */
static inline struct ffpool *ffd_pool(struct ffd_file *file)
{
	/* Pairs with ffd_create(). */
	return smp_load_acquire(&file->pool);
}

/* A 32-bit kernel must not take the low half of an address for the whole. */
static inline void __user *ffd_user_ptr(u64 address)
{
	return (void __user *)(unsigned long)min_t(u64, address, ULONG_MAX);
}

/* file.c */
int ffd_register(size_t pool_size, enum ffpool_layout layout, struct ffd_limits *limits);
void ffd_unregister(void);
int ffd_create(struct ffd_file *file, const struct ffpool_create *create);

/* ioctl.c */
long ffd_ioctl(struct file *filp, unsigned int cmd, unsigned long arg);

/* blocks.c. These need the file's lock, but for ffd_alloc_wait(), which takes it. */
int ffd_alloc(struct ffd_file *file, const struct ffpool_request *request, u64 __user *reply);
int ffd_alloc_wait(struct ffd_file *file, const struct ffpool_request *request, u64 __user *reply);
int ffd_free(struct ffd_file *file, u64 block);
int ffd_resize(struct ffd_file *file, const struct ffpool_request *request, u64 __user *reply);

/* transfer.c */
int ffd_transfer(struct ffd_file *file, const struct ffpool_io *io, bool write);

/* batch.c */
long ffd_batch(struct ffd_file *file, const struct ffpool_batch *batch);

/* owner.c */
struct ffd_owned *ffd_owned_new(void);
bool ffd_may_hold(const struct ffd_file *file, const struct ffd_owned *instead_of, u64 size);
void ffd_own(struct ffd_file *file, struct ffd_owned *owned, u64 offset, u64 size);
void ffd_disown(struct ffd_file *file, struct ffd_owned *owned);
struct ffd_owned *ffd_find_owned(const struct ffd_file *file, u64 offset);
void ffd_free_all(struct ffd_file *file);

/* mmap.c */
size_t ffd_map_size(struct ffpool *pool);
int ffd_mmap(struct file *filp, struct vm_area_struct *vma);

/* The device's pools have no supplied regions, so their indexes stay put without RCU. */
static inline size_t ffd_usable(struct ffd_file *file, const void *ptr)
{
	return ffh_usable(&file->pool->heap, ptr);
}

/* Where @block would be, or NULL if it cannot be this file's. The heap has the last word. */
static __always_inline void *ffd_look_up(struct ffd_file *file, u64 block, struct ffd_owned **owned)
{
	*owned = file->private ? NULL : ffd_find_owned(file, block);
	return file->private || *owned ? ffh_pointer(&file->pool->heap, block) : NULL;
}

#endif
