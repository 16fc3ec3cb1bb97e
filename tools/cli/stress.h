/* SPDX-License-Identifier: GPL-2.0-only */
/* The layers of `ffpool stress`: a round on one pool, and one thread of it. */
#ifndef CLI_STRESS_H
#define CLI_STRESS_H

#include "cli/backend.h"

#define STRESS_MAX_THREADS	256

struct stress_plan {
	struct pool_options pool;
	unsigned int processes;
	unsigned int threads;	/* in each process */
	uint64_t seed;
	uint64_t ops;		/* the round ends at this limit or the next */
	uint64_t ns;
};

struct stress_result {
	struct ffpool_info pool;
	uint64_t ops;
	uint64_t full;
};

/* False, after a message, if anything went wrong. */
bool stress_round(const struct stress_plan *plan, struct stress_result *result);

/* In memory that all processes share; reached with atomic operations. */
struct stress_tally {
	uint64_t ops;
	uint64_t full;		/* requests that did not fit */
	bool stop;
};

struct stress_job {
	struct backend *backend;
	struct stress_tally *tally;
	uint64_t seed;
	unsigned int number;	/* among the threads of all processes */
	uint64_t ops;		/* to make, unless told to stop */
};

/* Leaves no block behind. Ends the process with a message if the pool is at fault. */
void stress_work(const struct stress_job *job);

/* False, after a message, if the pool is damaged or its figures do not add up. */
bool stress_audit(struct backend *backend, struct ffpool_stats *stats);

#endif
