// SPDX-License-Identifier: GPL-2.0-only
/* Private pools that grow. */
#include "support.h"

static void a_full_pool_doubles_by_a_region_apart(void **state)
{
	int fd = private_pool(.size = 4096, .max_size = MIB);
	uint64_t first = alloc_filled(fd, 4000, 1), second = alloc_filled(fd, 4000, 2);

	assert_int_equal(second, 4096 + 8);
	assert_int_equal(block_at(fd, second).region, 1);
	assert_int_equal(info_of(fd).size, 8192);
	assert_int_equal(stats_of(fd).regions, 2);
	assert_int_equal(stats_of(fd).failures, 0);
	assert_true(holds(fd, first, 4000, 1));

	assert_ok(ffpool_free(fd, first));
	assert_ok(ffpool_free(fd, second));
	assert_blocks(fd, "free 4088, free 4088");
	assert_int_equal(ffpool_alloc(fd, 8), first);
}

static void a_large_request_gets_a_region_that_holds_it(void **state)
{
	for (int layout = 0; layout < FFPOOL_LAYOUTS; layout++) {
		int fd = private_pool(.size = 4096, .max_size = MIB, .layout = layout);

		assert_true(holds(fd, alloc_filled(fd, 100000, 1), 100000, 1));
		assert_ok(ffpool_alloc_aligned(fd, 300000, PAGE));
		assert_sound(fd);
	}
}

static void a_resize_grows_the_pool_unless_it_must_stay_in_place(void **state)
{
	int fd = private_pool(.size = 4096, .max_size = MIB);
	uint64_t block = alloc_filled(fd, 4000, 1);

	assert_refused(fd, resize_with(fd, .block = block, .size = 5000,
				       .flags = FFPOOL_REQ_IN_PLACE), ENOSPC);
	assert_int_equal(info_of(fd).size, 4096);
	block = assert_ok(ffpool_resize(fd, block, 5000));
	assert_true(holds(fd, block, 4000, 1));
	assert_true(reads_zero(fd, block, 4000, 5000));
}

static void growth_ends_at_the_maximum(void **state)
{
	int fd = private_pool(.size = 4096, .max_size = 24 * KIB);

	assert_fails(ffpool_alloc(fd, 24 * KIB), E2BIG);
	assert_int_equal(info_of(fd).size, 4096);
	for (int i = 0; i < 6; i++)
		alloc_filled(fd, 4088, i);
	assert_refused(fd, ffpool_alloc(fd, 8), ENOSPC);
	assert_int_equal(info_of(fd).size, 24 * KIB);
	/* No region is that large, and none will be. */
	assert_fails(ffpool_alloc_wait(fd, 12 * KIB, FFPOOL_WAIT_FOREVER), E2BIG);
}

static void growth_counts_against_private_limit(void **state)
{
	int fd = private_pool(.size = 4096, .max_size = 16 * MIB);

	set_limit("private_limit", 3 * MIB);
	assert_ok(ffpool_alloc(fd, 2 * MIB));
	assert_refused(fd, ffpool_alloc(fd, 2 * MIB), EDQUOT);
	assert_fails(create_with(module_pool(), .size = 2 * MIB), EDQUOT);
	assert_ok(ffpool_close(fd));
	private_pool(.size = 2 * MIB);
}

static void a_batch_and_a_waiting_request_grow_the_pool(void **state)
{
	struct ffpool_op op = { .code = FFPOOL_OP_ALLOC, .size = 5000 };
	int fd = private_pool(.size = 4096, .max_size = MIB);

	assert_int_equal(ffpool_batch(fd, &op, 1), 1);
	assert_ok(-op.error);
	assert_ok(ffpool_alloc_wait(fd, 100000, FFPOOL_WAIT_FOREVER));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_full_pool_doubles_by_a_region_apart),
		TEST(a_large_request_gets_a_region_that_holds_it),
		TEST(a_resize_grows_the_pool_unless_it_must_stay_in_place),
		TEST(growth_ends_at_the_maximum),
		TEST(growth_counts_against_private_limit),
		TEST(a_batch_and_a_waiting_request_grow_the_pool),
	};

	return RUN_TESTS(tests);
}
