// SPDX-License-Identifier: GPL-2.0-only
/* Each call of libffpool on a small and a large private pool, zeroing and copying included. */
#include <string.h>
#include <unistd.h>

#include "guest.h"

#define SMALL	8
#define LARGE	(16 << 20)
#define BATCH	64

static const char *pool_name;
static uint64_t clock_cost;

static void report(const char *call, size_t size, uint64_t instructions)
{
	char name[64];

	snprintf(name, sizeof(name), "%s%s", call, size == LARGE ? ", 16M" : "");
	row("library", name, pool_name, "instructions", instructions - clock_cost);
}

/* Gives the call's result. After a sleep, the next tick is far off. */
#define COUNTED(call, size, expression) ({	\
	uint64_t _start;			\
	int64_t _result;			\
						\
	usleep(1);				\
	_start = clock_ns();			\
	_result = (expression);			\
	report(call, size, clock_ns() - _start);	\
	succeeded(_result, call);		\
})

static void block_calls(int fd, size_t size, char *buffer)
{
	int64_t block = COUNTED("alloc", size, ffpool_alloc(fd, size));
	int64_t wall = COUNTED("alloc_wait", size, ffpool_alloc_wait(fd, size, 1000));

	COUNTED("write", size, ffpool_write(fd, block, 0, buffer, size));
	COUNTED("read", size, ffpool_read(fd, block, 0, buffer, size));
	block = COUNTED("resize, moving", size, ffpool_resize(fd, block, size + 64));
	COUNTED("free", size, ffpool_free(fd, block));
	block = COUNTED("alloc_aligned", size, ffpool_alloc_aligned(fd, size, 256));
	ffpool_free(fd, block);
	ffpool_free(fd, wall);
}

static void pool_calls(int fd)
{
	struct ffpool_block blocks[BATCH];
	struct ffpool_mapping mapping;
	struct ffpool_op ops[BATCH];
	struct ffpool_damage damage;
	struct ffpool_stats stats;
	struct ffpool_info info;
	uint64_t cursor = 0;
	int i;

	memset(blocks, 0, sizeof(blocks));
	for (i = 0; i < BATCH; i++)
		ops[i] = (struct ffpool_op){ .code = FFPOOL_OP_ALLOC, .size = SMALL };
	COUNTED("batch of 64", 0, ffpool_batch(fd, ops, BATCH));
	COUNTED("walk of 64", 0, ffpool_walk(fd, &cursor, blocks, BATCH));
	COUNTED("info", 0, ffpool_info(fd, &info));
	COUNTED("stats", 0, ffpool_stats(fd, &stats));
	COUNTED("reset_peak", 0, ffpool_reset_peak(fd));
	COUNTED("check", 0, ffpool_check(fd, &damage));
	COUNTED("map", 0, ffpool_map(fd, &mapping));
	COUNTED("unmap", 0, ffpool_unmap(&mapping));
}

static void measure_pool(const char *name, uint64_t size, char *buffer)
{
	struct ffpool_create config = { .size = size };
	int fd;

	pool_name = name;
	fd = COUNTED("open", 0, ffpool_open(FFPOOL_DEVICE));
	COUNTED("create", 0, ffpool_create(fd, &config));
	block_calls(fd, SMALL, buffer);
	if (size > 8 * LARGE)
		block_calls(fd, LARGE, buffer);
	pool_calls(fd);
	COUNTED("close", 0, ffpool_close(fd));
}

void measure_library(void)
{
	char *buffer = memset(zeroed_array(1, LARGE), 1, LARGE);
	uint64_t start;

	/* So that no count includes the first use of the clock or the device. */
	ffpool_close(open_pool(4096));
	clock_ns();
	start = clock_ns();
	clock_cost = clock_ns() - start;

	measure_pool("4G pool", 4ULL << 30, buffer);
	measure_pool("4K pool", 4 << 10, buffer);
	free(buffer);
}
