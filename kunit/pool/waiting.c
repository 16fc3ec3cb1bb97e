// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "../actors.h"

struct waiter {
	struct ffpool *pool;
	struct thread *thread;
	size_t size;
	void *got;
};

static void wait_for_room(void *arg)
{
	struct waiter *waiter = arg;

	allow_signal(SIGUSR1);
	waiter->got = ffpool_alloc_wait(waiter->pool, waiter->size, 0, FFPOOL_ZERO, 7,
					MAX_SCHEDULE_TIMEOUT);
}

/* A thread that is asleep, waiting for a block of @bytes. */
static struct waiter *start_waiter(struct rig *rig, unsigned int nth, size_t bytes)
{
	struct waiter *waiter = kunit_kzalloc(rig->test, sizeof(*waiter), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(rig->test, waiter);
	waiter->pool = rig->pool;
	waiter->size = bytes - rig->header;
	waiter->thread = spawn_thread(rig->test, nth, wait_for_room, waiter);
	await_sleep(rig->test, waiter->thread);
	return waiter;
}

static void expect_outcome(struct kunit *test, struct waiter *waiter, int err)
{
	join_thread(test, waiter->thread);
	KUNIT_ASSERT_EQ(test, PTR_ERR_OR_ZERO(waiter->got), err);
	if (!err)
		KUNIT_EXPECT_NULL(test, memchr_inv(waiter->got, 0, waiter->size));
}

static void *try_waiting(struct rig *rig, size_t size, size_t align, long timeout)
{
	return ffpool_alloc_wait(rig->pool, size, align, 0, 0, timeout);
}

static void a_request_that_can_never_fit_fails_at_once(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512), *growing = RIG(test, .size = 512, .max_size = 1024);

	take(rig, 512);
	EXPECT_ERROR(test, try_waiting(rig, 512 - rig->header + 1, 0, PATIENCE), -E2BIG);
	EXPECT_ERROR(test, try_waiting(rig, SIZE_MAX, 0, PATIENCE), -E2BIG);
	EXPECT_ERROR(test, try_waiting(rig, 8, PAGE_SIZE, PATIENCE), -E2BIG);
	EXPECT_ERROR(test, try_waiting(rig, 8, 3, PATIENCE), -EINVAL);
	EXPECT_ERROR(test, try_waiting(growing, 600, 0, PATIENCE), -E2BIG);
	EXPECT_ERROR(test, ffpool_alloc_wait(rig->pool, 8, 0, FFPOOL_IN_PLACE, 0, PATIENCE), -EINVAL);
}

static void a_wait_ends_with_its_timeout_and_counts_one_failure(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512);
	unsigned long start;

	EXPECT_ERROR(test, try_waiting(rig, 504, 0, 0), 0);
	EXPECT_ERROR(test, try_waiting(rig, 8, 0, 0), -ETIMEDOUT);
	start = jiffies;
	EXPECT_ERROR(test, try_waiting(rig, 8, 0, 5), -ETIMEDOUT);
	KUNIT_EXPECT_GE(test, jiffies - start, 5);
	KUNIT_EXPECT_EQ(test, stats_of(rig)->failures, 2);
}

static void a_signal_ends_the_wait(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512);
	struct waiter *waiter;

	take(rig, 512);
	waiter = start_waiter(rig, 1, 64);
	send_sig(SIGUSR1, waiter->thread->task, 1);
	expect_outcome(test, waiter, -EINTR);
}

static void a_waiter_sleeps_on_until_the_room_is_enough(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512);
	struct waiter *waiter;
	void *blocks[2];

	take_each(rig, blocks, 2, 256);
	memset(blocks[1], 0xff, 256 - rig->header);
	waiter = start_waiter(rig, 1, 512);
	give(rig, blocks[0]);
	KUNIT_EXPECT_FALSE(test, wait_for_completion_timeout(&waiter->thread->done, 2));
	give(rig, blocks[1]);
	expect_outcome(test, waiter, 0);
	KUNIT_EXPECT_EQ(test, entry_of(rig, waiter->got)->tag, rig->header > 8 ? 7 : 0);
}

static void free_what_was_got(void *arg)
{
	struct waiter *holder = arg;

	if (in_nmi())
		ffpool_free_nmi(holder->pool, holder->got);
	else
		ffpool_free(holder->pool, holder->got);
}

static void a_free_in_any_context_wakes_the_waiter(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512, .flags = FFPOOL_NMI_FREE);
	struct waiter *holder = &(struct waiter){ .pool = rig->pool, .got = take(rig, 512) };
	enum context context;

	for (context = CONTEXT_TASK; context < CONTEXT_NMI + HAVE_NMI; context++) {
		struct waiter *waiter = start_waiter(rig, context, 512);

		act_in(test, context, free_what_was_got, holder);
		expect_outcome(test, waiter, 0);
		holder = waiter;
	}
}

static void a_resize_that_leaves_room_wakes_the_waiter(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 1024);
	void *left = take(rig, 256), *right = take(rig, 768);
	struct waiter *waiter = start_waiter(rig, 1, 256);

	refit(rig, right, 384);
	expect_outcome(test, waiter, 0);

	/* Only the alignment makes this one move, into the last 128 bytes. */
	waiter = start_waiter(rig, 1, 256);
	KUNIT_ASSERT_PTR_NE(test, ffpool_resize_ext(rig->pool, left, 8, 64, 0), left);
	expect_outcome(test, waiter, 0);
}

static void a_new_region_wakes_the_waiter(struct kunit *test)
{
	char *memory = scratch(test, SZ_16K);
	struct rig *rig = RIG(test, .region = { memory, SZ_4K });
	struct ffpool_region touching = { memory + SZ_4K, SZ_4K };
	struct ffpool_region apart = { memory + 3 * SZ_4K, SZ_4K };
	struct waiter *waiter;

	take(rig, 4000);
	waiter = start_waiter(rig, 1, 4000);
	KUNIT_EXPECT_EQ(test, ffpool_add_region(rig->pool, &touching), 0);
	expect_outcome(test, waiter, 0);
	waiter = start_waiter(rig, 1, 4000);
	KUNIT_EXPECT_EQ(test, ffpool_add_region(rig->pool, &apart), 0);
	expect_outcome(test, waiter, 0);
}

static void damage_ends_the_wait(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512);
	void *ptr = take(rig, 512);
	struct waiter *waiter = start_waiter(rig, 1, 64);

	smear(ptr - 8, 0, 8);
	rig->damaged = true;
	KUNIT_EXPECT_EQ(test, ffpool_check(rig->pool, NULL), -EUCLEAN);
	expect_outcome(test, waiter, -EUCLEAN);
}

static void one_free_serves_every_waiter_that_fits(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512);
	struct waiter *greedy, *waiters[3];
	void *ptr = take(rig, 384);
	int i;

	take(rig, 128);
	greedy = start_waiter(rig, 0, 512);
	for (i = 0; i < ARRAY_SIZE(waiters); i++)
		waiters[i] = start_waiter(rig, i + 1, 128);
	give(rig, ptr);
	for (i = 0; i < ARRAY_SIZE(waiters); i++)
		expect_outcome(test, waiters[i], 0);
	KUNIT_EXPECT_FALSE(test, completion_done(&greedy->thread->done));
}

struct relay {
	struct rig *rig;
	struct verdict verdict;
	void *baton;		/* the pool's only block, on its way to be freed */
	int laps;
};

static void ask_again_and_again(void *arg)
{
	struct relay *relay = arg;
	int lap;

	for (lap = 0; lap < relay->laps; lap++) {
		void *ptr = try_waiting(relay->rig, 64, 0, MAX_SCHEDULE_TIMEOUT);

		if (!REQUIRE(&relay->verdict, !IS_ERR(ptr)))
			return;
		/* Pairs with the xchg() that takes it. */
		smp_store_release(&relay->baton, ptr);
	}
}

/* Each free races with the next request, and no later one would make up for it. */
static void no_wake_up_is_lost(struct kunit *test)
{
	struct relay *relay = scratch(test, sizeof(*relay));
	struct thread *thread;
	int lap;

	*relay = (struct relay){ .rig = RIG(test, .size = 96), .laps = 30 * test_effort };
	move_to_cpu(test, 0);
	thread = spawn_thread(test, 1, ask_again_and_again, relay);
	for (lap = 0; lap < relay->laps; lap++) {
		unsigned long deadline = jiffies + PATIENCE;
		int spins = lap * 7 % 100;

		while (!READ_ONCE(relay->baton) && time_before(jiffies, deadline))
			cond_resched();
		KUNIT_ASSERT_NOT_NULL(test, READ_ONCE(relay->baton));
		while (spins--)
			cpu_relax();
		give(relay->rig, xchg(&relay->baton, NULL));
	}
	join_thread(test, thread);
	EXPECT_VERDICT(test, &relay->verdict);
}

static void discard_sends_the_waiters_away_before_the_pool_goes(struct kunit *test)
{
	struct waiter *waiters[4];
	unsigned int round, i;

	for (round = 0; round < test_effort; round++) {
		struct rig *rig = RIG(test, .size = 512, .flags = FFPOOL_NMI_FREE);
		void *ptr = take(rig, 64);

		take(rig, 448);
		for (i = 0; i < ARRAY_SIZE(waiters); i++)
			waiters[i] = start_waiter(rig, i, 256);
		/* So that some are awake, and trying again. */
		KUNIT_EXPECT_EQ(test, ffpool_free_nmi(rig->pool, ptr), 0);
		ffpool_discard(rig->pool);
		rig->pool = NULL;
		for (i = 0; i < ARRAY_SIZE(waiters); i++)
			expect_outcome(test, waiters[i], -ESHUTDOWN);
	}
}

struct hog {
	struct completion started;
	bool discarded, too_early;
};

static void hog_the_cpu(void *arg)
{
	struct hog *hog = arg;
	int ms;

	preempt_disable();
	complete(&hog->started);
	for (ms = 0; ms < 200 && !READ_ONCE(hog->discarded); ms++)
		udelay(1000);
	hog->too_early = READ_ONCE(hog->discarded);
	preempt_enable();
}

static void discard_waits_for_a_waiter_that_cannot_run_yet(struct kunit *test)
{
	struct hog *hog = scratch(test, sizeof(*hog));
	struct rig *rig = RIG(test, .size = 512);
	struct waiter *waiter;
	struct thread *thread;

	need_cpus(test, 2);
	move_to_cpu(test, 0);
	take(rig, 512);
	waiter = start_waiter(rig, 1, 64);
	init_completion(&hog->started);
	thread = spawn_thread(test, 1, hog_the_cpu, hog);
	wait_for_completion(&hog->started);

	ffpool_discard(rig->pool);
	rig->pool = NULL;
	WRITE_ONCE(hog->discarded, true);
	join_thread(test, thread);
	KUNIT_EXPECT_FALSE(test, hog->too_early);
	expect_outcome(test, waiter, -ESHUTDOWN);
}

static void a_refused_destroy_sends_the_waiters_away_too(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 512);
	struct waiter *waiter;

	take(rig, 512);
	waiter = start_waiter(rig, 1, 64);
	KUNIT_ASSERT_EQ(test, ffpool_destroy(rig->pool), -EBUSY);
	expect_outcome(test, waiter, -ESHUTDOWN);
}

DEFINE_SUITE(waiting,
	     EACH_POOL(a_request_that_can_never_fit_fails_at_once),
	     KUNIT_CASE(a_wait_ends_with_its_timeout_and_counts_one_failure),
	     KUNIT_CASE(a_signal_ends_the_wait),
	     EACH_POOL(a_waiter_sleeps_on_until_the_room_is_enough),
	     EACH_POOL(a_free_in_any_context_wakes_the_waiter),
	     KUNIT_CASE(a_resize_that_leaves_room_wakes_the_waiter),
	     KUNIT_CASE(a_new_region_wakes_the_waiter),
	     KUNIT_CASE(damage_ends_the_wait),
	     KUNIT_CASE(one_free_serves_every_waiter_that_fits),
	     EACH_POOL(no_wake_up_is_lost),
	     EACH_POOL(discard_sends_the_waiters_away_before_the_pool_goes),
	     KUNIT_CASE(discard_waits_for_a_waiter_that_cannot_run_yet),
	     KUNIT_CASE(a_refused_destroy_sends_the_waiters_away_too));
