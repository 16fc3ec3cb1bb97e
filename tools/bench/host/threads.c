// SPDX-License-Identifier: GPL-2.0-only
/* Two threads against one. Each replays the whole trace, with blocks of its own. */
#include <math.h>
#include <pthread.h>

#include "host.h"

#define MIN_OPS		1000000		/* for each thread, so that its start is negligible */

struct worker {
	pthread_t thread;
	const struct allocator *allocator;
	const struct trace *trace;
	pthread_barrier_t *warm;
	uint64_t start, end, ops;
};

static void *work(void *arg)
{
	struct worker *worker = arg;
	const struct allocator *allocator = worker->allocator;
	const struct trace *trace = worker->trace;
	void **blocks = zeroed_array(trace->slots, sizeof(*blocks));
	size_t i;

	if (allocator->enter)
		allocator->enter();
	for (i = 0; i < trace->count; i++)
		replay_checked(allocator, &trace->ops[i], blocks);
	free_all(allocator, trace, blocks);

	pthread_barrier_wait(worker->warm);
	worker->start = clock_ns();
	for (worker->ops = 0; worker->ops < MIN_OPS; worker->ops += trace->count) {
		replay(allocator, trace->ops, trace->count, blocks);
		free_all(allocator, trace, blocks);
	}
	worker->end = clock_ns();

	if (allocator->leave)
		allocator->leave();
	free(blocks);
	return NULL;
}

/* Wall-clock ns for each operation of all threads together. */
static double run_threads(const struct allocator *allocator, const struct trace *trace, int count)
{
	double start = INFINITY, end = 0, ops = 0;
	struct worker workers[2];
	pthread_barrier_t warm;
	int i;

	pthread_barrier_init(&warm, NULL, count);
	for (i = 0; i < count; i++) {
		workers[i] = (struct worker){ .allocator = allocator, .trace = trace, .warm = &warm };
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			errx(1, "cannot start a thread");
	}
	for (i = 0; i < count; i++) {
		pthread_join(workers[i].thread, NULL);
		start = fmin(start, workers[i].start);
		end = fmax(end, workers[i].end);
		ops += workers[i].ops;
	}
	pthread_barrier_destroy(&warm);
	return (end - start) / ops;
}

void measure_threads(const struct contest *contest)
{
	const struct workload *workload = &contest->workload;
	int i, round;

	for (i = 0; i < contest->count; i++) {
		const struct allocator *allocator = &contest->allocators[i];
		double one = INFINITY, two = INFINITY;

		if (!allocator->threads)
			continue;
		for (round = 0; round < contest->rounds; round++) {
			one = fmin(one, run_threads(allocator, &workload->trace, 1));
			two = fmin(two, run_threads(allocator, &workload->trace, 2));
		}
		row("threads", workload->name, allocator->name, "ns_per_op_one_thread", one);
		row("threads", workload->name, allocator->name, "ns_per_op_two_threads", two);
		row("threads", workload->name, allocator->name, "speedup", one / two);
	}
}
