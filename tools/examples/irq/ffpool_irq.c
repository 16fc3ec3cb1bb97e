// SPDX-License-Identifier: GPL-2.0-only
/*
 * A timer stands in for a device. Its hard interrupt allocates a packet, which
 * kmalloc() may not do on PREEMPT_RT, and a thread consumes and frees it.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/version.h>

#include <ffpool.h>

#define PERIOD		ms_to_ktime(5)
#define MAX_PACKET	1500

struct packet {
	struct llist_node node;
	unsigned int len;
	u8 data[];
};

static struct ffpool *pool;
static struct hrtimer timer;
static struct task_struct *consumer;
static LLIST_HEAD(arrived);
static unsigned int received, dropped, intact;

static enum hrtimer_restart receive(struct hrtimer *expired)
{
	unsigned int len = 1 + (received + dropped) * 97 % MAX_PACKET;
	struct packet *packet = ffpool_alloc(pool, struct_size(packet, data, len));

	if (packet) {
		packet->len = len;
		memset(packet->data, (u8)len, len);
		received++;
		llist_add(&packet->node, &arrived);
		/* Unlike wake_up(), this is legal here on PREEMPT_RT. */
		wake_up_process(consumer);
	} else {
		dropped++;
	}
	hrtimer_forward_now(expired, PERIOD);
	return HRTIMER_RESTART;
}

static void consume_arrived(void)
{
	struct llist_node *oldest = llist_reverse_order(llist_del_all(&arrived));
	struct packet *packet, *next;

	llist_for_each_entry_safe(packet, next, oldest, node) {
		if (!memchr_inv(packet->data, (u8)packet->len, packet->len))
			intact++;
		ffpool_free(pool, packet);
	}
}

static int consume(void *unused)
{
	while (!kthread_should_stop()) {
		consume_arrived();
		set_current_state(TASK_IDLE);
		if (llist_empty(&arrived) && !kthread_should_stop())
			schedule();
		__set_current_state(TASK_RUNNING);
	}
	return 0;
}

static int __init example_init(void)
{
	const struct ffpool_config config = { .size = SZ_64K };

	pool = ffpool_create(KBUILD_MODNAME, &config);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	consumer = kthread_run(consume, NULL, KBUILD_MODNAME);
	if (IS_ERR(consumer)) {
		ffpool_destroy(pool);
		return PTR_ERR(consumer);
	}

	/* Without _HARD, PREEMPT_RT would run the timer in a thread. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	timer.function = receive;
#else
	hrtimer_setup(&timer, receive, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
#endif
	hrtimer_start(&timer, PERIOD, HRTIMER_MODE_REL_HARD);
	return 0;
}
module_init(example_init);

static void __exit example_exit(void)
{
	hrtimer_cancel(&timer);
	kthread_stop(consumer);
	consume_arrived();
	if (!ffpool_destroy(pool))
		pr_info("%u received, %u intact, %u dropped\n", received, intact, dropped);
}
module_exit(example_exit);

MODULE_DESCRIPTION("ffpool example: allocate in a hard interrupt, free from a thread");
MODULE_LICENSE("GPL");
