// SPDX-License-Identifier: GPL-2.0-only
/* Waiting for room. */
#include <linux/export.h>
#include <linux/instruction_pointer.h>
#include <linux/jiffies.h>
#include <linux/sched/signal.h>
#include <linux/wait_bit.h>

#include "pool.h"

/* Where a wake-up is legal. Elsewhere there is ffp_wake_waiters(). */
void ffp_wake_now(struct ffpool *pool)
{
	atomic_inc(&pool->wakeups);
	wake_up_all(&pool->wait);
}

void ffp_dismiss_waiters(struct ffpool *pool)
{
	WRITE_ONCE(pool->closed, true);
	ffp_wake_now(pool);
	/* Acquire pairs with the last waiter's atomic_dec_and_test(). */
	wait_var_event(&pool->waiters, !atomic_read_acquire(&pool->waiters));
}

static bool woken_since(struct ffpool *pool, int wakeups)
{
	return atomic_read(&pool->wakeups) != wakeups || READ_ONCE(pool->closed);
}

static void *attempt(struct ffpool *pool, const struct ffp_request *request, struct mutex *guard)
{
	void *ptr;

	if (guard && mutex_lock_killable(guard))
		return ERR_PTR(-EINTR);
	ptr = ffp_alloc(pool, request);
	if (guard && IS_ERR(ptr))
		mutex_unlock(guard);
	return ptr;
}

static void *alloc_or_wait(struct ffpool *pool, const struct ffp_request *request, long timeout,
			   struct mutex *guard)
{
	/* A deadline, since a stream of wake-ups would keep a remainder from running out. */
	unsigned long deadline = jiffies + timeout;

	for (;;) {
		/* Acquire: read it before the try, so that a later wake-up counts. */
		int wakeups = atomic_read_acquire(&pool->wakeups);
		void *ptr;

		if (READ_ONCE(pool->closed))
			return ERR_PTR(-ESHUTDOWN);
		ptr = attempt(pool, request, guard);
		if (ptr != ERR_PTR(-ENOSPC))
			return ptr;
		if (timeout != MAX_SCHEDULE_TIMEOUT)
			timeout = deadline - jiffies;
		if (timeout <= 0)
			return ERR_PTR(-ETIMEDOUT);
		if (signal_pending(current))
			return ERR_PTR(-EINTR);
		wait_event_interruptible_timeout(pool->wait, woken_since(pool, wakeups), timeout);
		cond_resched();
	}
}

/* @guard, if any, is held for each attempt, and is still held if the result is a block. */
void *ffp_alloc_wait(struct ffpool *pool, const struct ffp_request *request, long timeout,
		     struct mutex *guard)
{
	void *ptr = ERR_PTR(-EINVAL);

	atomic_inc(&pool->waiters);
	might_sleep();
	if (!(request->flags & ~(FFPOOL_ZERO | FFPOOL_MAY_SLEEP)))
		ptr = alloc_or_wait(pool, request, timeout, guard);
	ptr = ffp_finish_alloc(pool, ptr, request);

	/* The pool may be gone after this. wake_up_var() only hashes the address. */
	if (atomic_dec_and_test(&pool->waiters))
		wake_up_var(&pool->waiters);
	return ptr;
}

void *ffpool_alloc_wait(struct ffpool *pool, size_t size, size_t align, unsigned int flags,
			u32 tag, long timeout)
{
	struct ffp_request request = { size, align, flags | FFPOOL_MAY_SLEEP, tag, _RET_IP_ };

	return ffp_alloc_wait(pool, &request, timeout, NULL);
}
EXPORT_SYMBOL_GPL(ffpool_alloc_wait);
