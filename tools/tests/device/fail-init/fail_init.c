// SPDX-License-Identifier: GPL-2.0-only
/*
 * /proc/self/fail-nth for a module's init function alone. Set from user space, it
 * would strike the hundreds of allocations of the kernel's loader first.
 */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

static unsigned int nth;
module_param(nth, uint, 0644);
MODULE_PARM_DESC(nth, "The allocation to fail in the next init function; 0 once it has failed");

#ifdef CONFIG_FAULT_INJECTION
static struct tracepoint *start, *finish;

static void arm(void *unused, initcall_t init)
{
	current->fail_nth = nth;
}

static void disarm(void *unused, initcall_t init, int result)
{
	nth = current->fail_nth;
	current->fail_nth = 0;
}

static void look_at(struct tracepoint *point, void *unused)
{
	if (!strcmp(point->name, "initcall_start"))
		start = point;
	else if (!strcmp(point->name, "initcall_finish"))
		finish = point;
}

static void remove_probes(void)
{
	tracepoint_probe_unregister(start, arm, NULL);
	tracepoint_probe_unregister(finish, disarm, NULL);
	tracepoint_synchronize_unregister();
}
module_exit(remove_probes);

static int __init add_probes(void)
{
	int err;

	for_each_kernel_tracepoint(look_at, NULL);
	if (!start || !finish)
		return -ENODEV;
	err = tracepoint_probe_register(finish, disarm, NULL);
	if (err)
		return err;
	err = tracepoint_probe_register(start, arm, NULL);
	if (err) {
		tracepoint_probe_unregister(finish, disarm, NULL);
		tracepoint_synchronize_unregister();
	}
	return err;
}
module_init(add_probes);
#endif

MODULE_DESCRIPTION("Fail one allocation in the init function of the next module");
MODULE_LICENSE("GPL");
