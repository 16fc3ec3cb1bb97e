// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing a block's payload. */
#include <linux/nospec.h>
#include <linux/pagemap.h>
#include <linux/uaccess.h>

#include "device.h"

/* So that a bad buffer is refused before any byte of the block has changed. */
static int probe(const char __user *buf, size_t len)
{
	size_t done, part;

	for (done = 0; done < len; done += part) {
		if (done && ffp_pause())
			return -EINTR;
		part = min_t(size_t, len - done, FFD_STRIDE);
		if (fault_in_readable(buf + done, part))
			return -EFAULT;
	}
	return 0;
}

static int copy(void *ptr, char __user *buf, size_t len, bool write)
{
	size_t done, part;

	if (!access_ok(buf, len))
		return -EFAULT;
	for (done = 0; done < len; done += part) {
		if (done && ffp_pause())
			return -EINTR;
		part = min_t(size_t, len - done, FFD_STRIDE);
		/* copy_from_user() would zero the rest after a fault. */
		if (write ? __copy_from_user(ptr + done, buf + done, part) :
			    copy_to_user(buf + done, ptr + done, part))
			return -EFAULT;
	}
	return 0;
}

int ffd_transfer(struct ffd_file *file, const struct ffpool_io *io, bool write)
{
	struct ffh_heap *heap = &file->pool->heap;
	char __user *buf = ffd_user_ptr(io->buf);
	struct ffd_owned *owned;
	void *ptr = ffd_look_up(file, io->block, &owned);
	size_t usable;

	if (!ptr)
		return -ENOENT;
	usable = ffd_usable(file, ptr);
	if (!usable && ffp_locked(file->pool, ffh_refuse(heap, ptr)) == -EUCLEAN)
		ffp_found_damage(file->pool);
	if (ffh_is_damaged(heap) && write)
		return -EUCLEAN;
	if (ffh_is_damaged(heap) && !usable) {
		usable = ffh_salvageable(heap, ptr);
		if (owned)
			usable = min_t(u64, usable, owned->share - heap->format.header);
	}
	if (!usable)
		return -ENOENT;
	if (io->at > usable || io->len > usable - io->at)
		return -ERANGE;

	barrier_nospec();
	return (write ? probe(buf, io->len) : 0) ?: copy(ptr + io->at, buf, io->len, write);
}
