// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many operations in one call. Results go straight to the caller's array, and an
 * operation that names an earlier one reads that result back from there: it is
 * no more trusted than any other offset.
 */
#include <linux/uaccess.h>

#include "device.h"

#define OPS_AT_ONCE	16

static __always_inline int put_result(struct ffpool_op __user *op, u64 block, int error)
{
	if (!user_write_access_begin(op, sizeof(*op)))
		return -EFAULT;
	unsafe_put_user(block, &op->block, fault);
	unsafe_put_user(error, &op->error, fault);
	user_write_access_end();
	return 0;
fault:
	user_write_access_end();
	return -EFAULT;
}

static __always_inline bool is_valid(const struct ffpool_op *op)
{
	switch (op->code) {
	case FFPOOL_OP_ALLOC:
		return !op->block && !op->flags;
	case FFPOOL_OP_FREE:
		return !op->size && !op->align && !op->tag && !(op->flags & ~FFPOOL_REQ_EARLIER);
	case FFPOOL_OP_RESIZE:
		return !(op->flags & ~(FFPOOL_REQ_EARLIER | FFPOOL_REQ_IN_PLACE));
	default:
		return false;
	}
}

/* Run @op, which is @ops[@index]. An error here ends the batch; the op's own does not. */
static __always_inline int run(struct ffd_file *file, const struct ffpool_op *op,
			       struct ffpool_op __user *ops, u32 index)
{
	struct ffpool_request request = { op->block, op->size, op->align, op->tag, op->flags };
	struct ffpool_op __user *out = ops + index;
	int err;

	if (op->flags & FFPOOL_REQ_EARLIER) {
		if (unlikely(op->block >= index))
			return put_result(out, 0, EINVAL);
		if (get_user(request.block, &ops[op->block].block))
			return -EFAULT;
	}
	if (unlikely(!is_valid(op)))
		return put_result(out, request.block, EINVAL);

	/* A free cannot be taken back, so success is written first and corrected after. */
	if (put_result(out, op->code == FFPOOL_OP_FREE ? 0 : request.block, 0))
		return -EFAULT;
	if (op->code == FFPOOL_OP_FREE)
		err = ffd_free(file, request.block);
	else if (op->code == FFPOOL_OP_ALLOC)
		err = ffd_alloc(file, &request, &out->block);
	else
		err = ffd_resize(file, &request, &out->block);

	if (likely(!err) || err == -EFAULT || err == -EINTR)
		return err;
	return put_result(out, request.block, -err);
}

/* Needs the file's lock. Returns the operations that ran, or an error if none did. */
long ffd_batch(struct ffd_file *file, const struct ffpool_batch *batch)
{
	struct ffpool_op __user *ops = ffd_user_ptr(batch->ops);
	struct ffpool_op copied[OPS_AT_ONCE];
	u32 done = 0, count, i;
	int err = 0;

	if (batch->flags)
		return -EINVAL;
	if (batch->count > FFPOOL_MAX_BATCH)
		return -E2BIG;

	while (!err && done < batch->count) {
		count = min_t(u32, batch->count - done, OPS_AT_ONCE);
		if (unlikely(copy_from_user(copied, ops + done, count * sizeof(*ops)))) {
			/* The copy may have stopped well short of the fault. */
			count = 1;
			if (copy_from_user(copied, ops + done, sizeof(*ops)))
				return done ? (long)done : -EFAULT;
		}
		for (i = 0; i < count; i++, done++) {
			err = run(file, &copied[i], ops, done);
			if (unlikely(err))
				break;
		}
		if (!err)
			err = ffp_pause();
	}
	return done ? (long)done : err;
}
