// SPDX-License-Identifier: GPL-2.0-only
/* The part of the rig that needs the kernel. */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "rig.h"

unsigned int test_effort = 1;
module_param_named(effort, test_effort, uint, 0444);
MODULE_PARM_DESC(effort, "Make the random tests and the races this many times longer");

unsigned int test_seed = 1;
module_param_named(seed, test_seed, uint, 0444);
MODULE_PARM_DESC(seed, "The seed of the random tests");

/* Linux 6.1 has no kunit_add_action(). */
struct deferred {
	struct kunit_resource resource;
	void (*action)(void *arg);
};

static void run_deferred(struct kunit_resource *resource)
{
	struct deferred *deferred = container_of(resource, struct deferred, resource);

	deferred->action(resource->data);
}

void defer(struct kunit *test, void (*action)(void *), void *arg)
{
	struct deferred *deferred = kunit_kzalloc(test, sizeof(*deferred), GFP_KERNEL);

	if (!deferred)
		action(arg);
	KUNIT_ASSERT_NOT_NULL(test, deferred);
	deferred->action = action;
	kunit_add_resource(test, NULL, run_deferred, &deferred->resource, arg);
}

static void free_scratch(void *memory)
{
	vfree(memory);
}

void *scratch(struct kunit *test, size_t len)
{
	void *memory = vzalloc(len);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	defer(test, free_scratch, memory);
	return memory;
}

/* Each test has a thread of its own, so there is nothing to undo. */
void move_to_cpu(struct kunit *test, unsigned int cpu)
{
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(cpu)), 0);
}

MODULE_DESCRIPTION("KUnit tests of ffpool");
MODULE_LICENSE("GPL");
