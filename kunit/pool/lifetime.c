// SPDX-License-Identifier: GPL-2.0-only
/* Create, destroy, discard and devm. */
#include <linux/dcache.h>
#include <linux/debugfs.h>
#include <linux/device.h>

#include "../rig.h"

static const struct ffpool_config small = { .size = 256 };

static bool is_listed(struct kunit *test, const char *name)
{
	struct dentry *root = debugfs_lookup("ffpool", NULL), *found;

	if (IS_ERR_OR_NULL(root))
		kunit_skip(test, "needs debugfs");
	found = debugfs_lookup(name, root);
	dput(found);
	dput(root);
	return found;
}

static void a_bad_name_is_refused(struct kunit *test)
{
	static const char * const names[] = {
		NULL, "", ".", "..", "a/b", "a b", "a\n", "caf\xc3\xa9", "twenty-one-characters",
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_ERROR(test, ffpool_create(names[i], &small), -EINVAL);
}

static void a_name_is_copied_and_may_be_in_use(struct kunit *test)
{
	char name[] = "of-twenty-characters";
	struct ffpool *first = ffpool_create(name, &small), *second = ffpool_create(name, &small);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, first);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, second);
	name[0] = 'x';
	KUNIT_EXPECT_EQ(test, ffpool_destroy(second), 0);
	KUNIT_EXPECT_TRUE(test, is_listed(test, "of-twenty-characters"));
	KUNIT_EXPECT_EQ(test, ffpool_destroy(first), 0);
	KUNIT_EXPECT_FALSE(test, is_listed(test, "of-twenty-characters"));
}

static void a_bad_configuration_is_refused(struct kunit *test)
{
	static u64 memory[32];
	static const struct ffpool_config bad[] = {
		{ .size = 256, .flags = BIT(2) },
		{ .size = 256, .flags = FFPOOL_ON_NODE, .node = MAX_NUMNODES },
		{ .size = 256, .flags = FFPOOL_ON_NODE, .node = -2 },
		{ .size = 256, .region = { memory, sizeof(memory) } },
		{ .size = 256, .region = { NULL, sizeof(memory) } },
		{ .region = { memory, 31 } },
		{ .region = { memory, 0 } },
		{ .region = { memory, SIZE_MAX } },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_EQ_MSG(test, PTR_ERR_OR_ZERO(ffpool_create("bad", &bad[i])), -EINVAL,
				    "in row %d", i);
}

static void unknown_flags_of_a_call_are_refused(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 256);
	void *ptr = take(rig, 64);

	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 8, 0, FFPOOL_IN_PLACE, 0), -EINVAL);
	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 8, 0, BIT(31), 0), -EINVAL);
	EXPECT_ERROR(test, ffpool_resize_ext(rig->pool, ptr, 8, 0, BIT(3)), -EINVAL);
	KUNIT_EXPECT_EQ(test, ffpool_resize_in_place(rig->pool, NULL, 8), -EINVAL);
	EXPECT_BLOCKS(rig, "[64](192)");
	KUNIT_EXPECT_EQ(test, rig->stats.failures, 0);
}

static void destroy(struct rig *rig)
{
	KUNIT_ASSERT_EQ(rig->test, ffpool_destroy(rig->pool), 0);
	rig->pool = NULL;
}

static void destroying_null_does_nothing(struct kunit *test)
{
	ffpool_discard(NULL);
	KUNIT_EXPECT_EQ(test, ffpool_destroy(NULL), 0);
}

static void destroy_keeps_the_memory_of_live_blocks(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_64K);
	void *blocks[12];
	int i;

	take_each(rig, blocks, ARRAY_SIZE(blocks), 128);
	give(rig, blocks[0]);
	fill(blocks[1], 100, 1);
	KUNIT_ASSERT_EQ(test, ffpool_destroy(rig->pool), -EBUSY);
	KUNIT_EXPECT_TRUE(test, is_filled(blocks[1], 100, 1));
	for (i = 1; i < ARRAY_SIZE(blocks); i++)
		give(rig, blocks[i]);
	destroy(rig);
}

static void unmerged_blocks_do_not_hold_up_a_destroy(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = SZ_4K, .flags = FFPOOL_NMI_FREE);
	void *blocks[32];
	int i;

	take_each(rig, blocks, ARRAY_SIZE(blocks), 64);
	for (i = 0; i < ARRAY_SIZE(blocks); i++)
		KUNIT_EXPECT_EQ(test, (i < 8 ? ffpool_free : ffpool_free_nmi)(rig->pool, blocks[i]), 0);
	destroy(rig);
}

static void discard_drops_live_blocks_and_returns_supplied_memory(struct kunit *test)
{
	static u8 memory[SZ_4K];
	struct rig *rig = RIG(test, .region = { memory, sizeof(memory) });

	KUNIT_EXPECT_LT(test, (size_t)((u8 *)take(rig, 64) - memory), 64);
	give(rig, take(rig, 128));
	ffpool_discard(rig->pool);
	rig->pool = NULL;

	/* KASAN would object to any poison that is left. */
	fill(memory, sizeof(memory), 1);
	KUNIT_EXPECT_FALSE(test, is_listed(test, "kunit"));
}

static void a_devm_pool_goes_with_its_device(struct kunit *test)
{
	/* No owner: Linux 6.1 runs the tests before the module is in sysfs. */
	struct device *dev = __root_device_register("ffpool_kunit", NULL);
	struct ffpool *idle, *busy;
	void *ptr;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, dev);
	EXPECT_ERROR(test, devm_ffpool_create(dev, "", &small), -EINVAL);
	idle = devm_ffpool_create(dev, "idle", &small);
	busy = devm_ffpool_create(dev, "busy", &small);
	ptr = IS_ERR(busy) ? NULL : ffpool_zalloc(busy, 100);
	root_device_unregister(dev);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, idle);
	KUNIT_ASSERT_NOT_NULL(test, ptr);

	/* A block that the driver forgot does not dangle. */
	KUNIT_EXPECT_NULL(test, memchr_inv(ptr, 0, 100));
	ffpool_discard(busy);
	KUNIT_EXPECT_FALSE(test, is_listed(test, "idle"));
}

DEFINE_SUITE(lifetime,
	     KUNIT_CASE(a_bad_name_is_refused),
	     KUNIT_CASE(a_name_is_copied_and_may_be_in_use),
	     KUNIT_CASE(a_bad_configuration_is_refused),
	     KUNIT_CASE(unknown_flags_of_a_call_are_refused),
	     KUNIT_CASE(destroying_null_does_nothing),
	     EACH_POOL(destroy_keeps_the_memory_of_live_blocks),
	     EACH_POOL(unmerged_blocks_do_not_hold_up_a_destroy),
	     KUNIT_CASE(discard_drops_live_blocks_and_returns_supplied_memory),
	     KUNIT_CASE(a_devm_pool_goes_with_its_device));
