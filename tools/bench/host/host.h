/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BENCH_HOST_H
#define BENCH_HOST_H

#include "bench/common.h"

#define MAX_ALLOCATORS	16

struct allocator {
	const char *name;
	void *(*malloc)(size_t size);
	void (*free)(void *ptr);
	void *(*realloc)(void *ptr, size_t size);

	/* Optional: before a thread's first call, and after its last. */
	void (*enter)(void);
	void (*leave)(void);

	bool indexed;		/* it is ffpool, whose index lies outside the extent */
	bool threads;		/* it takes part in the threads suite */
	bool slow;		/* it gets one pass, cut short */
};

struct contest {
	struct workload workload;
	struct allocator allocators[MAX_ALLOCATORS];
	int count;
	int rounds;
};

/* allocators.c. @spec is a built-in name, or NAME=LIBRARY. */
void allocator_open(struct allocator *allocator, const char *spec, const struct trace *trace);
uint64_t index_bytes(uint64_t pool_size);

/* replay.c. @blocks has a pointer for each slot, all NULL at a trace's start. */
void replay(const struct allocator *allocator, const struct trace_op *ops, size_t count,
	    void **blocks);
void replay_checked(const struct allocator *allocator, const struct trace_op *op, void **blocks);
void free_all(const struct allocator *allocator, const struct trace *trace, void **blocks);

/* The suites. */
void measure_speed(const struct contest *contest);
void measure_threads(const struct contest *contest);
void measure_memory(const struct contest *contest);
void measure_index(void);

#endif
