// SPDX-License-Identifier: GPL-2.0-only
/* Hands traces to ffpool_bench.ko. */
#include <sys/ioctl.h>
#include <sys/param.h>

#include "guest.h"

/* gen_pool would take many minutes over whole traces. */
#define PREFIX	100000

static long count_pass(struct bench_replay replay, enum bench_allocator allocator)
{
	replay.allocator = allocator;
	if (ioctl(bench_fd, BENCH_IOC_REPLAY, &replay))
		err(1, "replay on allocator %d", allocator);
	return replay.instructions;
}

double kernel_cost(const struct trace *trace, size_t count, enum bench_allocator allocator)
{
	struct bench_op *ops = zeroed_array(count, sizeof(*ops));
	struct bench_replay replay = { .ops = (uintptr_t)ops, .count = count, .slots = trace->slots };
	long instructions;
	size_t i;

	for (i = 0; i < count; i++)
		ops[i] = (struct bench_op){ opcode_of(&trace->ops[i]), trace->ops[i].slot,
					    trace->ops[i].size };
	instructions = count_pass(replay, allocator) - count_pass(replay, BENCH_LOOP);
	free(ops);
	return (double)instructions / count;
}

void measure_kernel(const struct workload *workload)
{
	static const char * const names[BENCH_ALLOCATORS] = {
		[BENCH_EXACT] = "ffpool",
		[BENCH_CACHED] = "ffpool-cached",
		[BENCH_KMALLOC] = "kmalloc",
		[BENCH_GEN_POOL] = "gen_pool",
	};
	const struct trace *trace = &workload->trace;
	int i;

	for (i = 0; i < BENCH_ALLOCATORS; i++) {
		if (!names[i])
			continue;
		row("kernel", workload->name, names[i], "instructions_per_op",
		    kernel_cost(trace, MIN(trace->count, PREFIX), i));
		if (i != BENCH_GEN_POOL)
			row("kernel-whole", workload->name, names[i], "instructions_per_op",
			    kernel_cost(trace, trace->count, i));
	}
}
