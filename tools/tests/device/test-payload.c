// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing payloads, and their zeroing. */
#include "support.h"

static void on_each_kind_of_pool(void (*test)(int fd))
{
	test(module_pool());
	test(private_pool(.size = MIB, .cache_bytes = FFPOOL_CACHE_DEFAULT));
	for (int layout = 0; layout < FFPOOL_LAYOUTS; layout++)
		test(private_pool(.size = MIB, .layout = layout));
}

static void write_and_read_back(int fd)
{
	uint64_t before = alloc_filled(fd, 64, 1), block = alloc_filled(fd, PATTERN_MAX, 2);
	uint64_t after = alloc_filled(fd, 64, 3);
	char bytes[16] = "................";

	assert_true(holds(fd, block, PATTERN_MAX, 2));
	assert_ok(ffpool_write(fd, block, PATTERN_MAX - 5, "hello", 5));
	assert_ok(ffpool_read(fd, block, PATTERN_MAX - 4, bytes + 1, 3));
	assert_memory_equal(bytes, ".ell.", 5);
	assert_true(holds(fd, block, PATTERN_MAX - 5, 2));
	assert_true(holds(fd, before, 64, 1));
	assert_true(holds(fd, after, 64, 3));
}

static void bytes_come_back_as_written(void **state)
{
	on_each_kind_of_pool(write_and_read_back);
}

static void pass_the_end(int fd)
{
	static const uint64_t ranges[][2] = {
		{ 0, 65 }, { 64, 1 }, { 65, 0 }, { 60, 8 }, { -1, 1 }, { -8, 16 }, { 8, -8 },
		{ 1ULL << 32, 1 }, { 0, 1ULL << 32 }, { 1ULL << 63, 1ULL << 63 },
	};
	struct ffpool_io io = { .block = alloc_filled(fd, 61, 1), .buf = (uintptr_t)scratch(PAGE) };
	char bytes[64];

	assert_ok(ffpool_read(fd, io.block, 0, bytes, 64));
	assert_ok(ffpool_write(fd, io.block, 0, bytes, 64));
	assert_ok(ffpool_read(fd, io.block, 64, NULL, 0));
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		io.at = ranges[i][0];
		io.len = ranges[i][1];
		assert_fails(raw_ioctl(fd, FFPOOL_IOC_READ, &io), ERANGE);
		assert_fails(raw_ioctl(fd, FFPOOL_IOC_WRITE, &io), ERANGE);
	}
	assert_true(holds(fd, io.block, 61, 1));
	assert_true(is_zero((void *)(uintptr_t)io.buf, PAGE));
}

static void the_whole_payload_is_in_reach_and_no_more(void **state)
{
	on_each_kind_of_pool(pass_the_end);
}

static void block_0_has_no_payload(void **state)
{
	int fd = module_pool();
	char byte = 0;

	assert_fails(ffpool_read(fd, 0, 0, &byte, 1), ENOENT);
	assert_fails(ffpool_write(fd, 0, 0, &byte, 1), ENOENT);
}

static void a_buffer_out_of_reach_is_efault(void **state)
{
	int fd = module_pool();
	uint64_t block = alloc_filled(fd, 64, 1);
	struct ffpool_io high = { .block = block, .len = 8 };

	assert_refused(fd, ffpool_read(fd, block, 0, NULL, 64), EFAULT);
	assert_refused(fd, ffpool_read(fd, block, 0, before_a_hole(63), 64), EFAULT);
	assert_refused(fd, ffpool_read(fd, block, 0, read_only_copy(pattern(2), 64), 64), EFAULT);
	assert_refused(fd, ffpool_write(fd, block, 0, NULL, 64), EFAULT);
	assert_refused(fd, ffpool_write(fd, block, 0, before_a_hole(32), 64), EFAULT);

	/* A 32-bit kernel must not drop the high half. */
	high.buf = (uintptr_t)scratch(PAGE) | 0xffffULL << 48;
	assert_refused(fd, raw_ioctl(fd, FFPOOL_IOC_READ, &high), EFAULT);
	assert_refused(fd, raw_ioctl(fd, FFPOOL_IOC_WRITE, &high), EFAULT);
}

static void reuse_dirty_memory(int fd)
{
	for (size_t size = 1; size <= PATTERN_MAX; size = size * 7 + 2) {
		uint64_t block;

		assert_ok(ffpool_free(fd, alloc_filled(fd, size + 7 - (size - 1) % 8, 1)));
		block = assert_ok(ffpool_alloc(fd, size));
		assert_true(reads_zero(fd, block, 0, block_at(fd, block).size));
		assert_ok(ffpool_free(fd, block));
	}
}

static void all_of_a_new_payload_is_zero(void **state)
{
	on_each_kind_of_pool(reuse_dirty_memory);
}

static void shrink_then_grow(int fd)
{
	uint64_t block = alloc_filled(fd, 256, 1);

	alloc_filled(fd, 8, 2);
	for (size_t kept = 255; kept > 3; kept = kept * 15 / 16) {
		assert_ok(ffpool_write(fd, block, 0, pattern(1), 256));
		block = assert_ok(ffpool_resize(fd, block, kept));
		block = assert_ok(ffpool_resize(fd, block, 256));
		assert_true(holds(fd, block, kept, 1));
		assert_true(reads_zero(fd, block, kept, 256));
	}
}

static void shrink_then_grow_shows_no_old_bytes(void **state)
{
	on_each_kind_of_pool(shrink_then_grow);
}

static void grow_over_a_neighbour_and_move(int fd)
{
	uint64_t block = alloc_filled(fd, 64, 1), neighbour = alloc_filled(fd, 10000, 2);

	alloc_filled(fd, 10000, 3);
	assert_ok(ffpool_free(fd, alloc_filled(fd, 40000, 4)));
	assert_ok(ffpool_free(fd, neighbour));
	for (size_t size = 10001; size < 40000; size += 20000) {
		block = assert_ok(ffpool_resize(fd, block, size));
		assert_true(holds(fd, block, 64, 1));
		assert_true(reads_zero(fd, block, 64, block_at(fd, block).size));
	}
}

static void all_that_a_resize_gains_is_zero(void **state)
{
	on_each_kind_of_pool(grow_over_a_neighbour_and_move);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(bytes_come_back_as_written),
		TEST(the_whole_payload_is_in_reach_and_no_more),
		TEST(block_0_has_no_payload),
		TEST(a_buffer_out_of_reach_is_efault),
		TEST(all_of_a_new_payload_is_zero),
		TEST(shrink_then_grow_shows_no_old_bytes),
		TEST(all_that_a_resize_gains_is_zero),
	};

	return RUN_TESTS(tests);
}
