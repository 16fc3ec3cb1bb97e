// SPDX-License-Identifier: GPL-2.0-only
/* Private pools with a per-CPU cache. */
#include "support.h"

static int last_cpu(void)
{
	return sysconf(_SC_NPROCESSORS_CONF) - 1;
}

/* Fill the pool with small blocks, and free them all. */
static void fill_the_cache(int fd)
{
	uint64_t blocks[256];
	size_t count = 0;
	int64_t block;

	while (count < ARRAY_SIZE(blocks) && (block = ffpool_alloc(fd, 56)) > 0)
		blocks[count++] = block;
	assert_int_equal(count, info_of(fd).size / 64);
	while (count)
		assert_ok(ffpool_free(fd, blocks[--count]));
	assert_int_not_equal(stats_of(fd).cached, 0);
}

static void a_freed_block_is_cached_and_served_again(void **state)
{
	int fd = private_pool(.size = 64 * KIB, .cache_bytes = FFPOOL_CACHE_DEFAULT);
	uint64_t block, cached;

	move_to_cpu(0);
	block = alloc_filled(fd, 64, 1);
	cached = stats_of(fd).cached;
	assert_ok(ffpool_free(fd, block));
	assert_int_equal(stats_of(fd).cached, cached + 64);
	assert_int_equal(block_at(fd, block).state, FFPOOL_STATE_UNMERGED);
	assert_int_equal(block_at(fd, block).flags, 0);
	assert_empty(fd);
	assert_int_equal(ffpool_alloc(fd, 64), block);
	assert_int_equal(stats_of(fd).cached, cached);
}

static void a_cache_keeps_to_its_bound(void **state)
{
	int fd = private_pool(.size = 16 * KIB, .cache_bytes = 2048);

	move_to_cpu(0);
	fill_the_cache(fd);
	assert_in_range(stats_of(fd).cached, 1, 2048);
	assert_empty(fd);
}

static void every_cache_gives_back_before_a_request_fails(void **state)
{
	int fd = private_pool(.size = 4096, .cache_bytes = FFPOOL_CACHE_DEFAULT);

	move_to_cpu(last_cpu());
	fill_the_cache(fd);
	move_to_cpu(0);
	assert_ok(ffpool_alloc(fd, 4088));
	assert_int_equal(stats_of(fd).failures, 1);
}

static void caches_give_back_before_the_pool_grows(void **state)
{
	int fd = private_pool(.size = 4096, .max_size = MIB, .cache_bytes = FFPOOL_CACHE_DEFAULT);

	assert_ok(ffpool_free(fd, alloc_filled(fd, 64, 1)));
	assert_ok(ffpool_alloc(fd, 4088));
	assert_int_equal(stats_of(fd).regions, 1);
}

static void a_block_in_one_cache_cannot_be_freed_into_another(void **state)
{
	int fd = private_pool(.size = 4096, .cache_bytes = FFPOOL_CACHE_DEFAULT);
	uint64_t block = alloc_filled(fd, 64, 1);

	move_to_cpu(0);
	assert_ok(ffpool_free(fd, block));
	move_to_cpu(last_cpu());
	assert_refused(fd, ffpool_free(fd, block), ENOENT);
	assert_empty(fd);
}

static void a_cpu_that_goes_offline_gives_its_cache_back(void **state)
{
	int fd = private_pool(.size = 4096, .cache_bytes = FFPOOL_CACHE_DEFAULT);
	struct ffpool_stats stats;
	char online[64];

	snprintf(online, sizeof(online), "/sys/devices/system/cpu/cpu%d/online", last_cpu());
	if (!last_cpu() || access(online, W_OK))
		skip();
	move_to_cpu(last_cpu());
	fill_the_cache(fd);
	move_to_cpu(0);
	write_text(online, "0");
	stats = stats_of(fd);
	write_text(online, "1");
	assert_int_equal(stats.cached, 0);
	assert_int_equal(stats.largest, 4088);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_freed_block_is_cached_and_served_again),
		TEST(a_cache_keeps_to_its_bound),
		TEST(every_cache_gives_back_before_a_request_fails),
		TEST(caches_give_back_before_the_pool_grows),
		TEST(a_block_in_one_cache_cannot_be_freed_into_another),
		TEST(a_cpu_that_goes_offline_gives_its_cache_back),
	};

	return RUN_TESTS(tests);
}
