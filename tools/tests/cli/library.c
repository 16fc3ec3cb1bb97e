// SPDX-License-Identifier: GPL-2.0-only
/* libffpool passes each argument on and each result back. The device's rules have own tests. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/libffpool.h"

static int fd;

static void layouts_have_names(void **state)
{
	for (int layout = 0; layout < FFPOOL_LAYOUTS; layout++)
		assert_int_equal(ffpool_layout_by_name(ffpool_layout_name(layout)), layout);
	assert_int_equal(ffpool_layout_by_name("Boundary"), FFPOOL_LAYOUT_BOUNDARY);
	assert_int_equal(ffpool_layout_by_name("lis"), -EINVAL);
	assert_null(ffpool_layout_name(FFPOOL_LAYOUTS));
	assert_string_equal(ffpool_version(), FFPOOL_VERSION);
}

static void errors_have_words(void **state)
{
	static const int own[] = { ENOSPC, E2BIG, ENOENT, ERANGE, EDQUOT, EEXIST, EBUSY, ETIMEDOUT,
				   EUCLEAN, ENODEV, ENOTTY, EPROTO, 0 };

	for (const int *error = own; *error; error++) {
		assert_string_equal(ffpool_strerror(*error), ffpool_strerror(-*error));
		assert_string_not_equal(ffpool_strerror(*error), strerror(*error));
	}
	assert_string_equal(ffpool_strerror(-EBADF), strerror(EBADF));
	assert_non_null(ffpool_strerror(INT_MIN));
}

static void other_files_are_refused_and_closed(void **state)
{
	int next = open("/dev/null", O_RDONLY);

	assert_int_equal(ffpool_close(next), 0);
	assert_int_equal(ffpool_open("/dev/null"), -ENOTTY);
	assert_int_equal(ffpool_open("/dev/null/ffpool"), -ENOTDIR);
	assert_int_equal(ffpool_close(next), -EBADF);
}

static void errors_come_back_negative(void **state)
{
	struct ffpool_mapping mapping = {};
	uint64_t cursor = 5;

	assert_int_equal(ffpool_alloc(-1, 8), -EBADF);
	assert_int_equal(ffpool_map(-1, &mapping), -EBADF);
	assert_int_equal(ffpool_unmap(&mapping), -EINVAL);
	assert_int_equal(ffpool_walk(-1, &cursor, NULL, 1), -EBADF);
	assert_int_equal(ffpool_walk(-1, &cursor, NULL, -1), -EINVAL);
	assert_int_equal(cursor, 5);
	if (SIZE_MAX > UINT32_MAX)
		assert_int_equal(ffpool_batch(-1, NULL, (size_t)UINT32_MAX + 2), -E2BIG);
}

static int open_list_pool(void **state)
{
	struct ffpool_create config = { .size = 4096, .layout = FFPOOL_LAYOUT_LIST };

	fd = ffpool_open(NULL);
	return fd < 0 || ffpool_create(fd, &config) ? -1 : 0;
}

static int close_pool(void **state)
{
	return ffpool_close(fd);
}

static void handle_describes_its_pool(void **state)
{
	struct ffpool_info info;

	assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
	assert_int_equal(ffpool_info(fd, &info), 0);
	assert_int_equal(info.size, 4096);
	assert_int_equal(info.header, 24);
}

static void requests_carry_their_options(void **state)
{
	struct ffpool_request tagged = { .size = 61, .tag = 7 };
	struct ffpool_request stay = { .block = 24, .size = 500, .flags = FFPOOL_REQ_IN_PLACE };
	struct ffpool_block blocks[2];
	uint64_t cursor = 0;

	assert_int_equal(ffpool_alloc_ext(fd, &tagged), 24);
	assert_int_equal(ffpool_alloc(fd, 8), 112);
	assert_int_equal(ffpool_walk(fd, &cursor, blocks, 1), 1);
	assert_int_equal(blocks[0].tag, 7);
	assert_int_equal(blocks[0].requested, 61);
	assert_int_equal(ffpool_walk(fd, &cursor, blocks, 2), 2);
	assert_int_equal(blocks[0].offset, 112);

	assert_int_equal(ffpool_resize_ext(fd, &stay), -ENOSPC);
	assert_int_equal(ffpool_resize(fd, 24, 500), 144);
	assert_int_equal(ffpool_alloc_wait(fd, 4000, 10), -ETIMEDOUT);
	assert_int_equal(ffpool_free(fd, 144), 0);
	assert_int_equal(ffpool_free(fd, 144), -ENOENT);
}

static void mapping_and_copies_see_the_same_bytes(void **state)
{
	int64_t block = ffpool_alloc_aligned(fd, 16, 512);
	struct ffpool_mapping mapping;
	char bytes[4];

	assert_int_equal(ffpool_map(fd, &mapping), 0);
	assert_int_equal((uintptr_t)(mapping.base + block) % 512, 0);
	assert_int_equal(ffpool_write(fd, block, 5, "abc", 3), 0);
	assert_string_equal(mapping.base + block + 5, "abc");
	mapping.base[block + 6] = 'X';
	assert_int_equal(ffpool_read(fd, block, 5, bytes, 4), 0);
	assert_string_equal(bytes, "aXc");
	assert_int_equal(ffpool_read(fd, block, 13, bytes, 4), -ERANGE);
	assert_int_equal(ffpool_unmap(&mapping), 0);
	assert_null(mapping.base);
}

static void check_names_the_overflowed_block(void **state)
{
	int64_t block = ffpool_alloc(fd, 16);
	struct ffpool_mapping mapping;
	struct ffpool_damage damage;

	assert_int_equal(ffpool_check(fd, NULL), 0);
	assert_int_equal(ffpool_map(fd, &mapping), 0);
	memset(mapping.base + block, 0x5a, 16 + 8);
	assert_int_equal(ffpool_unmap(&mapping), 0);
	assert_int_equal(ffpool_check(fd, &damage), -EUCLEAN);
	assert_int_equal(damage.overflowed, block);
}

static void batch_runs_and_peak_resets(void **state)
{
	struct ffpool_op ops[] = {
		{ .code = FFPOOL_OP_ALLOC, .size = 1000 },
		{ .code = FFPOOL_OP_FREE, .block = 0, .flags = FFPOOL_REQ_EARLIER },
	};
	struct ffpool_stats stats;

	assert_int_equal(ffpool_batch(fd, ops, 2), 2);
	assert_int_equal(ops[0].block, 24);
	assert_int_equal(ffpool_stats(fd, &stats), 0);
	assert_int_equal(stats.peak, 1000);
	assert_int_equal(ffpool_reset_peak(fd), 0);
	assert_int_equal(ffpool_stats(fd, &stats), 0);
	assert_int_equal(stats.peak, 0);
}

static void module_pool_cannot_be_mapped(void **state)
{
	struct ffpool_mapping mapping;
	int shared = ffpool_open(FFPOOL_DEVICE);

	assert_int_equal(ffpool_map(shared, &mapping), -ENODEV);
	assert_int_equal(ffpool_close(shared), 0);
}

#define on_a_pool(test)	cmocka_unit_test_setup_teardown(test, open_list_pool, close_pool)

int main(void)
{
	const struct CMUnitTest anywhere[] = {
		cmocka_unit_test(layouts_have_names),
		cmocka_unit_test(errors_have_words),
		cmocka_unit_test(other_files_are_refused_and_closed),
		cmocka_unit_test(errors_come_back_negative),
	};
	const struct CMUnitTest in_the_vm[] = {
		on_a_pool(handle_describes_its_pool),
		on_a_pool(requests_carry_their_options),
		on_a_pool(mapping_and_copies_see_the_same_bytes),
		on_a_pool(check_names_the_overflowed_block),
		on_a_pool(batch_runs_and_peak_resets),
		cmocka_unit_test(module_pool_cannot_be_mapped),
	};
	int failed = cmocka_run_group_tests(anywhere, NULL, NULL);

	if (getenv("FFPOOL_KERNEL"))
		failed += cmocka_run_group_tests(in_the_vm, NULL, NULL);
	return failed;
}
