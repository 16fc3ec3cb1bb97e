// SPDX-License-Identifier: GPL-2.0-only
/* A hundred million operations in batches, with every byte of every block verified. */
#include "support.h"

#define CLIENTS		2
#define SLOTS		2048
#define MILLION		1000000UL

static unsigned long total;

/* Threads share the pool, and it is checked after each million operations. */
static void soak(int fd, unsigned long millions)
{
	char *base = info_of(fd).map_size ? map_pool(fd) : NULL;
	struct thread threads[CLIENTS];
	struct churn clients[CLIENTS];
	static unsigned int stream;

	for (unsigned long goal = total + millions * MILLION; total < goal;) {
		for (int i = 0; i < CLIENTS; i++) {
			clients[i] = (struct churn){ .fd = fd, .stream = stream++, .base = base,
						     .ops = MILLION / CLIENTS, .batch = 512,
						     .slots = SLOTS };
			start_thread(&threads[i], churn, &clients[i]);
		}
		for (int i = 0; i < CLIENTS; i++) {
			join_thread(&threads[i]);
			total += clients[i].served;
		}
		assert_empty(fd);
	}
	print_message("# %lu operations so far\n", total);
}

static void the_compact_layout_holds(void **state)
{
	soak(private_pool(.size = MIB), 76);
}

static void each_wider_layout_holds(void **state)
{
	for (int layout = FFPOOL_LAYOUT_BOUNDARY; layout < FFPOOL_LAYOUTS; layout++)
		soak(private_pool(.size = MIB, .layout = layout), 7);
}

/* These cannot be mapped, so each operation costs further ioctls. */
static void the_module_pool_a_cache_and_growth_hold(void **state)
{
	soak(module_pool(), 1);
	soak(private_pool(.size = MIB, .cache_bytes = 64 * KIB), 1);
	soak(private_pool(.size = 4096, .max_size = 4 * MIB), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_compact_layout_holds),
		TEST(each_wider_layout_holds),
		TEST(the_module_pool_a_cache_and_growth_hold),
	};

	reload("pool_size=1M");
	return RUN_TESTS(tests);
}
