/* SPDX-License-Identifier: GPL-2.0-only */
/* What the benchmark programs share. Each prints rows of bench.tsv. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <err.h>
#include <stdlib.h>

#include "trace/trace.h"

struct workload {
	const char *suite;
	char name[64];
	struct trace trace;
};

/* common.c */
void row(const char *suite, const char *workload, const char *allocator, const char *metric,
	 double value);
uint64_t clock_ns(void);
void *zeroed_array(size_t count, size_t size);

/* workload.c. @source is a trace's path, or random-SIZE-LIVE. */
void workload_load(struct workload *workload, const char *source);

#endif
