// SPDX-License-Identifier: GPL-2.0-only
/* Who owns a block of the module's pool, and how much one file may have. */
#include "support.h"

static void another_files_block_is_enoent(void **state)
{
	int owner = module_pool(), other = module_pool();
	uint64_t block = alloc_filled(owner, 64, 1);
	struct ffpool_op op = { .code = FFPOOL_OP_FREE, .block = block };
	char byte = 0;

	alloc_filled(other, 64, 2);
	assert_refused(owner, ffpool_read(other, block, 0, &byte, 1), ENOENT);
	assert_refused(owner, ffpool_write(other, block, 0, &byte, 1), ENOENT);
	assert_refused(owner, ffpool_resize(other, block, 8), ENOENT);
	assert_refused(owner, ffpool_free(other, block), ENOENT);
	assert_refused(owner, ffpool_batch(other, &op, 1) == 1 ? -op.error : 0, ENOENT);
	assert_int_equal(byte, 0);
}

static void a_stale_offset_does_not_reach_the_next_owner(void **state)
{
	int old = module_pool(), new = module_pool();
	uint64_t block = alloc_filled(old, 64, 1);

	alloc_filled(old, 8, 2);
	assert_int_not_equal(assert_ok(ffpool_resize(old, block, 1000)), block);
	assert_int_equal(alloc_filled(new, 64, 3), block);
	assert_refused(new, ffpool_free(old, block), ENOENT);
}

static void a_walk_marks_the_callers_own_blocks(void **state)
{
	int owner = module_pool(), other = module_pool();
	uint64_t block = alloc_filled(owner, 64, 1);

	assert_int_equal(block_at(owner, block).flags, FFPOOL_BLOCK_MINE);
	assert_int_equal(block_at(other, block).flags, 0);
	assert_int_equal(block_at(other, block).state, FFPOOL_STATE_USED);
}

static void close_frees_that_files_blocks_alone(void **state)
{
	int staying = module_pool(), leaving = module_pool();
	uint64_t blocks[100];

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		blocks[i] = alloc_filled(staying, 64, i);
		assert_ok(ffpool_alloc(leaving, 200));
	}
	assert_ok(ffpool_close(leaving));
	assert_int_equal(stats_of(staying).blocks, ARRAY_SIZE(blocks));
	assert_int_equal(stats_of(staying).used, ARRAY_SIZE(blocks) * 64);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		assert_true(holds(staying, blocks[i], 64, i));
}

static void allocate_the_second_block(void *fd)
{
	assert_true(holds(*(int *)fd, 8, 64, 1));
	assert_int_equal(alloc_filled(*(int *)fd, 64, 2), 80);
}

static void blocks_belong_to_the_file_through_dup_and_fork(void **state)
{
	int fd = module_pool(), copy = dup(fd);

	alloc_filled(fd, 64, 1);
	assert_ok(ffpool_close(fd));
	join_child(start_child(allocate_the_second_block, &copy));
	assert_true(holds(copy, 80, 64, 2));
}

static void file_limit_caps_each_file_by_itself(void **state)
{
	int fd = module_pool(), other = module_pool();
	uint64_t block;

	set_limit("file_limit", 10000);
	block = alloc_filled(fd, 6000, 1);
	assert_refused(fd, ffpool_alloc(fd, 6000), EDQUOT);
	assert_ok(ffpool_alloc(other, 6000));
	assert_ok(ffpool_free(fd, block));
	assert_ok(ffpool_alloc(fd, 9000));
	assert_ok(ffpool_alloc(private_pool(.size = MIB), 20000));
}

static void file_limit_follows_resizes(void **state)
{
	int fd = module_pool();
	uint64_t block;

	set_limit("file_limit", 10000);
	block = alloc_filled(fd, 6000, 1);
	alloc_filled(fd, 8, 2);
	assert_refused(fd, ffpool_resize(fd, block, 10001), EDQUOT);
	block = assert_ok(ffpool_resize(fd, block, 9000));
	assert_refused(fd, ffpool_alloc(fd, 2000), EDQUOT);
	assert_ok(ffpool_resize(fd, block, 100));
	assert_ok(ffpool_alloc(fd, 9000));
}

static void file_limit_counts_headers_too(void **state)
{
	int fd = module_pool();

	set_limit("file_limit", 1024);
	for (int i = 0; i < 64; i++)
		assert_ok(ffpool_alloc(fd, 0));
	assert_fails(ffpool_alloc(fd, 0), EDQUOT);
}

static void a_file_above_a_lowered_limit_can_still_give_back(void **state)
{
	int fd = module_pool();
	uint64_t block = alloc_filled(fd, 6000, 1);

	set_limit("file_limit", 1000);
	assert_refused(fd, ffpool_alloc(fd, 8), EDQUOT);
	assert_ok(ffpool_resize(fd, block, 5000));
	assert_ok(ffpool_free(fd, block));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(another_files_block_is_enoent),
		TEST(a_stale_offset_does_not_reach_the_next_owner),
		TEST(a_walk_marks_the_callers_own_blocks),
		TEST(close_frees_that_files_blocks_alone),
		TEST(blocks_belong_to_the_file_through_dup_and_fork),
		TEST(file_limit_caps_each_file_by_itself),
		TEST(file_limit_follows_resizes),
		TEST(file_limit_counts_headers_too),
		TEST(a_file_above_a_lowered_limit_can_still_give_back),
	};

	return RUN_TESTS(tests);
}
