// SPDX-License-Identifier: GPL-2.0-only
/*
 * Allocate, free and resize for a file. The reply is written while the call can
 * still be taken back, so a bad pointer neither leaks a block nor loses one.
 */
#include <linux/instruction_pointer.h>
#include <linux/jiffies.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "device.h"

/* Fill @len bytes at @to from @from, or with zeros. Gives 0 or -EINTR. */
static int fill(void *to, const void *from, size_t len)
{
	size_t done, part;

	for (done = 0; done < len; done += part) {
		if (done && ffp_pause())
			return -EINTR;
		part = min_t(size_t, len - done, FFD_STRIDE);
		if (from)
			memcpy(to + done, from + done, part);
		else
			memset(to + done, 0, part);
	}
	return 0;
}

static int zero_from(struct ffd_file *file, void *ptr, size_t from)
{
	size_t usable = ffd_usable(file, ptr);

	return from < usable ? fill(ptr + from, NULL, usable - from) : 0;
}

static __always_inline size_t size_of(const struct ffpool_request *request)
{
	return min_t(u64, request->size, SIZE_MAX);
}

/* Above a page, an aligned block's offset would tell bits of a kernel address. */
static __always_inline bool align_is_valid(u32 align)
{
	return align <= PAGE_SIZE && !(align & (align - 1));
}

/* Growing, and merging many marked or cached blocks, are the long jobs. */
static __always_inline unsigned int sleep_flag(const struct ffpool *pool)
{
	return pool->max_size || pool->heap.format.lazy || pool->caches ? FFPOOL_MAY_SLEEP : 0;
}

/* Give the file the fresh block at @ptr, or free it again. */
static __always_inline int deliver(struct ffd_file *file, void *ptr, u64 size,
				   struct ffd_owned *owned, u64 __user *reply)
{
	u64 offset = ffh_offset(&file->pool->heap, ptr);
	int err = zero_from(file, ptr, 0) ?: put_user(offset, reply);

	if (unlikely(err))
		ffpool_free(file->pool, ptr);
	else if (owned)
		ffd_own(file, owned, offset, size);
	return err;
}

/* What must hold before an allocation. It may leave a node in @owned. */
static __always_inline int prepare(struct ffd_file *file, const struct ffpool_request *request,
				   struct ffd_owned **owned)
{
	*owned = NULL;
	if (unlikely(!align_is_valid(request->align)))
		return -EINVAL;
	if (file->private)
		return 0;
	if (!ffd_may_hold(file, NULL, request->size))
		return -EDQUOT;
	*owned = ffd_owned_new();
	return *owned ? 0 : -ENOMEM;
}

int ffd_alloc(struct ffd_file *file, const struct ffpool_request *request, u64 __user *reply)
{
	struct ffd_owned *owned;
	int err = prepare(file, request, &owned);
	void *ptr;

	if (unlikely(err))
		return err;
	ptr = ffpool_alloc_ext(file->pool, size_of(request), request->align,
			       sleep_flag(file->pool), request->tag);
	err = IS_ERR(ptr) ? PTR_ERR(ptr) : deliver(file, ptr, request->size, owned, reply);
	if (unlikely(err))
		kfree(owned);
	return err;
}

/* The file may have gained other blocks while this one was waited for. */
static int deliver_late(struct ffd_file *file, void *ptr, u64 size, struct ffd_owned *owned,
			u64 __user *reply)
{
	if (!owned || ffd_may_hold(file, NULL, size))
		return deliver(file, ptr, size, owned, reply);
	ffpool_free(file->pool, ptr);
	return -EDQUOT;
}

/*
 * Each attempt is made under the file's lock. In a private pool every live block
 * is within reach of the file's other threads, also one that is not yet zeroed.
 */
int ffd_alloc_wait(struct ffd_file *file, const struct ffpool_request *request, u64 __user *reply)
{
	struct ffp_request wanted = { size_of(request), request->align, FFPOOL_MAY_SLEEP,
				      request->tag, _RET_IP_ };
	long timeout = MAX_SCHEDULE_TIMEOUT;
	struct ffd_owned *owned;
	void *ptr;
	int err;

	/* One more tick, because the present one is partly over. */
	if (request->timeout_ms != FFPOOL_WAIT_FOREVER)
		timeout = min_t(u64, DIV_ROUND_UP_ULL((u64)request->timeout_ms * HZ, MSEC_PER_SEC) +
				     !!request->timeout_ms, MAX_JIFFY_OFFSET);

	if (mutex_lock_killable(&file->lock))
		return -EINTR;
	err = prepare(file, request, &owned);
	if (!err)
		atomic_inc(&file->waiting);	/* keeps file->pool as it is */
	mutex_unlock(&file->lock);
	if (err)
		return err;

	ptr = ffp_alloc_wait(file->pool, &wanted, timeout, &file->lock);
	if (IS_ERR(ptr)) {
		err = PTR_ERR(ptr);
	} else {
		err = deliver_late(file, ptr, request->size, owned, reply);
		mutex_unlock(&file->lock);
	}
	if (err)
		kfree(owned);
	atomic_dec_return_release(&file->waiting);
	return err;
}

int ffd_free(struct ffd_file *file, u64 block)
{
	struct ffd_owned *owned;
	void *ptr;
	int err;

	if (!block)
		return 0;
	ptr = ffd_look_up(file, block, &owned);
	err = ptr ? ffpool_free(file->pool, ptr) : -EINVAL;
	if (unlikely(err))
		return err == -EUCLEAN ? err : -ENOENT;
	if (owned) {
		ffd_disown(file, owned);
		kfree(owned);
	}
	return 0;
}

/* Fill the resized block, and tell the caller if it moved. */
static int settle(struct ffd_file *file, const struct ffp_resize *resize, u64 __user *reply)
{
	size_t kept = min(resize->request.size, resize->old_usable);

	if (resize->to == resize->from)
		return zero_from(file, resize->to, kept);
	return fill(resize->to, resize->from, kept) ?: zero_from(file, resize->to, kept) ?:
	       put_user(ffh_offset(&file->pool->heap, resize->to), reply);
}

/* *@reply holds @request->block already. */
int ffd_resize(struct ffd_file *file, const struct ffpool_request *request, u64 __user *reply)
{
	bool in_place = request->flags & FFPOOL_REQ_IN_PLACE;
	struct ffpool *pool = file->pool;
	struct ffp_resize resize = {
		.request = { size_of(request), request->align,
			     sleep_flag(pool) | (in_place ? FFPOOL_IN_PLACE : 0), 0, _RET_IP_ },
	};
	struct ffd_owned *owned;
	int err;

	if (!request->block)
		return in_place ? -ENOENT : ffd_alloc(file, request, reply);
	if (!align_is_valid(request->align) || (!request->size && pool->heap.format.refuses_zero))
		return -EINVAL;
	resize.from = ffd_look_up(file, request->block, &owned);
	if (!resize.from)
		return -ENOENT;
	if (owned && !ffd_may_hold(file, owned, request->size))
		return -EDQUOT;

	err = ffp_resize_begin(pool, &resize);
	if (err)
		return err == -EINVAL || err == -EBUSY ? -ENOENT : err;
	err = settle(file, &resize, reply);
	if (err) {
		ffp_resize_abort(pool, &resize);
		return err;
	}
	ffp_resize_commit(pool, &resize);
	if (owned) {
		ffd_disown(file, owned);
		ffd_own(file, owned, ffh_offset(&pool->heap, resize.to), request->size);
	}
	return 0;
}
