// SPDX-License-Identifier: GPL-2.0-only
/* Many operations in one call. */
#include "support.h"

#define ALLOC(bytes)		{ .code = FFPOOL_OP_ALLOC, .size = (bytes) }
#define EARLIER(index)		.flags = FFPOOL_REQ_EARLIER, .block = (index)
#define FREE_OF(index)		{ .code = FFPOOL_OP_FREE, EARLIER(index) }
#define RESIZE_OF(index, bytes)	{ .code = FFPOOL_OP_RESIZE, .size = (bytes), EARLIER(index) }

/* @expected has each operation's block, and its error if it failed. */
static void assert_results(int fd, struct ffpool_op *ops, size_t count, const char *expected)
{
	char text[512];
	int len = 0;

	assert_int_equal(ffpool_batch(fd, ops, count), count);
	for (size_t i = 0; i < count; i++)
		len += sprintf(text + len, "%s%llu%s%s", i ? ", " : "", ops[i].block,
			       ops[i].error ? " " : "",
			       ops[i].error ? strerrorname_np(ops[i].error) : "");
	assert_string_equal(text, expected);
}

static void a_later_operation_can_name_an_earlier_block(void **state)
{
	int fds[] = { module_pool(), private_pool(.size = 4096) };

	for (int *fd = fds; fd < fds + ARRAY_SIZE(fds); fd++) {
		struct ffpool_op ops[] = {
			ALLOC(64), ALLOC(8), RESIZE_OF(0, 200), FREE_OF(1), ALLOC(80), FREE_OF(2),
			FREE_OF(4),
		};

		assert_results(*fd, ops, ARRAY_SIZE(ops), "8, 80, 96, 0, 8, 0, 0");
		assert_empty(*fd);
	}
}

static void a_chain_carries_on_past_a_failure(void **state)
{
	struct ffpool_op ops[] = {
		ALLOC(5000), FREE_OF(0), RESIZE_OF(0, 3000), ALLOC(3000), RESIZE_OF(2, 5000),
		FREE_OF(4), FREE_OF(4),
	};
	int fd = private_pool(.size = 4096);

	assert_results(fd, ops, ARRAY_SIZE(ops), "0 E2BIG, 0, 8, 0 ENOSPC, 8 E2BIG, 0, 8 ENOENT");
	assert_empty(fd);
}

static void tag_alignment_and_in_place_work_as_in_a_single_call(void **state)
{
	struct ffpool_op ops[] = {
		{ .code = FFPOOL_OP_ALLOC, .size = 64, .tag = 7, .error = 99 },
		{ .code = FFPOOL_OP_ALLOC, .size = 8 },
		{ .code = FFPOOL_OP_RESIZE, .block = 24, .size = 99, .flags = FFPOOL_REQ_IN_PLACE },
	};
	struct ffpool_op aligned = { .code = FFPOOL_OP_ALLOC, .size = 8, .align = 512 };
	int fd = private_pool(.size = 4096, .layout = FFPOOL_LAYOUT_LIST);

	assert_results(fd, ops, ARRAY_SIZE(ops), "24, 112, 24 ENOSPC");
	assert_int_equal(block_at(fd, 24).tag, 7);
	assert_int_equal(ffpool_batch(fd, &aligned, 1), 1);
	assert_int_equal((info_of(fd).map_first + aligned.block) % 512, 0);
}

static void a_malformed_operation_fails_alone(void **state)
{
	const struct ffpool_op malformed[] = {
		{ .code = 0 },
		{ .code = FFPOOL_OP_RESIZE + 1 },
		{ .code = FFPOOL_OP_ALLOC + 0x100 },
		{ .code = FFPOOL_OP_ALLOC, .block = 8 },
		{ .code = FFPOOL_OP_ALLOC, .align = 3 },
		{ .code = FFPOOL_OP_ALLOC, .flags = FFPOOL_REQ_WAIT },
		{ .code = FFPOOL_OP_ALLOC, .flags = FFPOOL_REQ_IN_PLACE },
		{ .code = FFPOOL_OP_RESIZE, .block = 8, .flags = 1 << 15 },
		{ .code = FFPOOL_OP_FREE, .block = 8, .size = 1 },
		{ .code = FFPOOL_OP_FREE, .block = 8, .align = 8 },
		{ .code = FFPOOL_OP_FREE, .block = 8, .tag = 1 },
		{ .code = FFPOOL_OP_FREE, .block = 8, .flags = FFPOOL_REQ_IN_PLACE },
		FREE_OF(1), FREE_OF(2), FREE_OF(3), FREE_OF(1ULL << 32), RESIZE_OF(-1, 8),
	};
	int fd = module_pool();

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++) {
		struct ffpool_op ops[] = { ALLOC(64), malformed[i], FREE_OF(0) };

		assert_int_equal(ffpool_batch(fd, ops, 3), 3);
		assert_fails(-ops[1].error, EINVAL);
		assert_int_equal(ops[0].error | ops[2].error, 0);
		assert_empty(fd);
	}
}

static void a_malformed_batch_runs_nothing(void **state)
{
	struct ffpool_op op = ALLOC(64);
	struct ffpool_batch batch = { .ops = (uintptr_t)&op, .count = 1, .flags = 1 };
	int fd = module_pool();

	assert_fails(raw_ioctl(fd, FFPOOL_IOC_BATCH, &batch), EINVAL);
	batch.flags = 0;
	batch.ops |= 0xffffULL << 48;
	assert_fails(raw_ioctl(fd, FFPOOL_IOC_BATCH, &batch), EFAULT);
	assert_fails(ffpool_batch(fd, NULL, 1), EFAULT);
	assert_fails(ffpool_batch(fd, read_only_copy(&op, sizeof(op)), 1), EFAULT);
	assert_fails(ffpool_batch(fd, &op, FFPOOL_MAX_BATCH + 1), E2BIG);
	assert_fails(ffpool_batch(fd, &op, UINT32_MAX), E2BIG);
	assert_int_equal(ffpool_batch(fd, NULL, 0), 0);
	assert_empty(fd);
}

static void the_longest_batch_can_name_its_first_operation(void **state)
{
	struct ffpool_op *ops = scratch(FFPOOL_MAX_BATCH * sizeof(*ops));
	int fd = private_pool(.size = MIB), half = FFPOOL_MAX_BATCH / 2;

	for (int i = 0; i < half; i++) {
		ops[i] = (struct ffpool_op)ALLOC(8);
		ops[FFPOOL_MAX_BATCH - 1 - i] = (struct ffpool_op)FREE_OF(i);
	}
	assert_int_equal(ffpool_batch(fd, ops, FFPOOL_MAX_BATCH), FFPOOL_MAX_BATCH);
	for (int i = 0; i < half; i++)
		assert_int_equal(ops[i].block, 8 + 16 * i);
	assert_empty(fd);
}

/* The array runs into a page that has only @protection. */
static void cut_short(int protection, int reachable)
{
	char *edge = (char *)scratch(3 * PAGE) + 2 * PAGE;
	struct ffpool_op *ops = (struct ffpool_op *)edge - reachable;
	int fd = module_pool(), ran;

	for (int i = 0; i < reachable + 50; i++)
		ops[i] = (struct ffpool_op)ALLOC(8);
	assert_ok(or_errno(mprotect(edge, PAGE, protection)));
	ran = assert_ok(ffpool_batch(fd, ops, reachable + 50));
	assert_int_equal(ran, reachable);
	assert_int_equal(stats_of(fd).blocks, ran);
	for (int i = 0; i < ran; i++)
		assert_ok(ffpool_free(fd, ops[i].block));
	assert_empty(fd);
}

static void a_batch_stops_where_its_array_ends(void **state)
{
	for (int reachable = 1; reachable < 200; reachable = reachable * 4 + 1) {
		cut_short(PROT_NONE, reachable);
		cut_short(PROT_READ, reachable);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_later_operation_can_name_an_earlier_block),
		TEST(a_chain_carries_on_past_a_failure),
		TEST(tag_alignment_and_in_place_work_as_in_a_single_call),
		TEST(a_malformed_operation_fails_alone),
		TEST(a_malformed_batch_runs_nothing),
		TEST(the_longest_batch_can_name_its_first_operation),
		TEST(a_batch_stops_where_its_array_ends),
	};

	return RUN_TESTS(tests);
}
