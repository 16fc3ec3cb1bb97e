// SPDX-License-Identifier: GPL-2.0-only
/* Misbehaves as it loads, to show that the test runner notices. */

#include <linux/irqflags.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

static char *fault = "";
module_param(fault, charp, 0);
MODULE_PARM_DESC(fault, "warn, oops, hang, overflow or leak");

static void overflow(void)
{
	char *bytes = kmalloc(8, GFP_KERNEL);

	if (!bytes)
		return;
	OPTIMIZER_HIDE_VAR(bytes);
	READ_ONCE(bytes[8]);
	kfree(bytes);
}

/* Many, since a stale copy of a pointer hides an object from kmemleak. */
static void leak(void)
{
	int i;

	for (i = 0; i < 16; i++) {
		void *lost = kzalloc(64, GFP_KERNEL);

		OPTIMIZER_HIDE_VAR(lost);
	}
}

static void hang(void)
{
	local_irq_disable();
	for (;;)
		cpu_relax();
}

static int __init faulty_init(void)
{
	int *nowhere = NULL;

	OPTIMIZER_HIDE_VAR(nowhere);
	WARN_ON(!strcmp(fault, "warn"));
	if (!strcmp(fault, "oops"))
		WRITE_ONCE(*nowhere, 0);
	if (!strcmp(fault, "overflow"))
		overflow();
	if (!strcmp(fault, "leak"))
		leak();
	if (!strcmp(fault, "hang"))
		hang();

	/* Never stay loaded, so that it can be loaded again. */
	return -ECANCELED;
}
module_init(faulty_init);

MODULE_DESCRIPTION("Faults for testing ffpool's test runner");
MODULE_LICENSE("GPL");
