// SPDX-License-Identifier: GPL-2.0-only
/*
 * Resize. It has two halves, so that the device can copy at its own pace between
 * them, and take a move back if it cannot tell the caller.
 */
#include <linux/export.h>
#include <linux/instruction_pointer.h>

#include "cache.h"
#include "poison.h"
#include "trace.h"

static int try_in_place(struct ffpool *pool, struct ffh_resize *step, unsigned int flags)
{
	struct ffp_reclaim reclaim = { .cpu = -1 };
	int err;

	while ((err = ffp_locked(pool, ffh_resize(&pool->heap, step))) == -EAGAIN ||
	       (err == -ENOSPC && step->hemmed_in && ffp_reclaim_step(pool, &reclaim)))
		if (flags & FFPOOL_MAY_SLEEP && ffp_pause())
			return -EINTR;
	return err;
}

static int begin(struct ffpool *pool, struct ffp_resize *resize)
{
	struct ffp_request *request = &resize->request;
	struct ffh_resize step = { .ptr = resize->from, .size = request->size,
				   .align = request->align,
				   .may_move = !(request->flags & FFPOOL_IN_PLACE) };
	int err = -EAGAIN;

	if (request->flags & ~(FFPOOL_ZERO | FFPOOL_MAY_SLEEP | FFPOOL_IN_PLACE))
		return -EINVAL;
	if (pool->caches) {
		rcu_read_lock();
		err = ffh_cache_resize(&pool->heap, &step, false);
		rcu_read_unlock();
	}
	if (err == -EAGAIN)
		err = try_in_place(pool, &step, request->flags);
	resize->old_usable = step.old_usable;
	resize->to = resize->from;
	if (err != FFH_MUST_MOVE)
		return err;

	request->tag = step.tag;
	resize->to = ffp_alloc(pool, request);
	if (!IS_ERR(resize->to))
		return 0;
	ffp_locked(pool, ffh_end_move(&pool->heap, resize->from, false));
	err = PTR_ERR(resize->to);

	/* What the search merged may have been the right neighbour. */
	resize->to = resize->from;
	step.may_move = false;
	return pool->heap.claims && !try_in_place(pool, &step, request->flags) ? 0 : err;
}

/*
 * Resize in place, or pin the block and allocate its successor. Either way
 * @resize->to is the result, and a commit or an abort must follow.
 */
int ffp_resize_begin(struct ffpool *pool, struct ffp_resize *resize)
{
	size_t size = resize->request.size;
	int err;

	ffp_poison_block(pool, resize->from, size, SHADOW_FREED);
	err = begin(pool, resize);
	if (unlikely(err)) {
		ffp_poison_block(pool, resize->from, size, SHADOW_LIVE);
		ffp_failed(pool, resize->from, size, err, resize->request.caller);
	}
	return err;
}

void ffp_resize_commit(struct ffpool *pool, const struct ffp_resize *resize)
{
	const struct ffp_request *request = &resize->request;

	ffp_poison_around(pool, resize->to, request->size);
	trace_ffpool_resize(pool, resize->to, request->size, resize->from, request->caller);
	if (resize->to != resize->from) {
		if (ffp_poisons(pool))
			kasan_poison(resize->from, resize->old_usable, SHADOW_FREED, false);
		if (!(pool->caches && ffp_cache_end_move(pool, resize->from)) &&
		    ffp_locked(pool, ffh_end_move(&pool->heap, resize->from, true)) == -EUCLEAN)
			ffp_found_damage(pool);
	}
	ffp_wake_waiters(pool);
}

/* Take back a move, or growth in place. */
void ffp_resize_abort(struct ffpool *pool, const struct ffp_resize *resize)
{
	struct ffh_resize back = { .ptr = resize->from, .size = resize->old_usable };

	if (resize->to != resize->from) {
		ffp_locked(pool, ffh_end_move(&pool->heap, resize->from, false));
		ffp_free(pool, resize->to);
		return;
	}
	while (ffp_locked(pool, ffh_resize(&pool->heap, &back)) == -EAGAIN)
		cond_resched();
	ffp_wake_waiters(pool);
}

void *ffpool_resize_ext(struct ffpool *pool, void *ptr, size_t size, size_t align,
			unsigned int flags)
{
	struct ffp_resize resize = { { size, align, flags, 0, _RET_IP_ }, ptr };
	size_t kept;
	int err;

	if (!ptr)
		return ffp_alloc_general(pool, size, align, flags, 0, _RET_IP_);
	might_sleep_if(flags & FFPOOL_MAY_SLEEP);
	err = ffp_resize_begin(pool, &resize);
	if (err)
		return ERR_PTR(err);

	kept = min(size, resize.old_usable);
	if (resize.to != ptr) {
		ffp_unpoison(pool, ptr, resize.old_usable);
		ffp_poison_around(pool, resize.to, size);
		memcpy(resize.to, ptr, kept);
	}
	if (flags & FFPOOL_ZERO)
		ffp_zero(pool, resize.to, kept);
	ffp_resize_commit(pool, &resize);
	return resize.to;
}
EXPORT_SYMBOL_GPL(ffpool_resize_ext);
