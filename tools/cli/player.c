// SPDX-License-Identifier: GPL-2.0-only
/* Runs a trace, and then works out the figures, so that they cost no timed work. */
#include <string.h>

#include "cli/replay.h"

/* Between two looks at the progress. */
#define STRETCH_OPS	(1 << 18)

static void run_batched(struct replay *replay, struct backend *backend)
{
	const struct trace *trace = replay->trace;
	struct backend_run run = { .slots = must(calloc(trace->slots, sizeof(*run.slots))) };

	/* calloc() may leave its pages to fault in the timed loop. */
	explicit_bzero(run.slots, trace->slots * sizeof(*run.slots));
	for (size_t done = 0; done < trace->count; done += run.count) {
		int err;

		progress("replaying", done, trace->count);
		run.ops = trace->ops + done;
		run.offsets = replay->offsets + done;
		run.count = trace->count - done < STRETCH_OPS ? trace->count - done : STRETCH_OPS;
		err = backend->call->run(backend, &run);
		if (err)
			die("the replay stopped: %s", ffpool_strerror(err));
	}
	replay->ns = run.ns;
	free(run.slots);
}

static void count_failure(struct replay *replay, size_t index, uint64_t size)
{
	if (!size && replay->pool.layout == FFPOOL_LAYOUT_BOUNDARY)
		replay->refused++;
	if (!replay->failed++)
		replay->first_failed = index + 1;
}

static void count_requests(struct replay *replay)
{
	const struct trace *trace = replay->trace;
	uint64_t *sizes = must(calloc(trace->slots, sizeof(*sizes)));
	uint64_t live = 0, peak = 0, requests = 0;

	for (size_t i = 0; i < trace->count; i++) {
		struct trace_op op = trace->ops[i];

		requests += op.code != TRACE_FREE;
		/* One rare branch: a test of the code alone would be mispredicted. */
		if (!(replay->offsets[i] | (op.code == TRACE_FREE))) {
			count_failure(replay, i, op.size);
			continue;
		}
		/* A free has size 0. */
		live += op.size - sizes[op.slot];
		sizes[op.slot] = op.size;
		peak = live > peak ? live : peak;
	}
	replay->requests = requests;
	replay->peak_live = peak;
	free(sizes);
}

/* The statistics of the module's pool cover other users and earlier runs too. */
static uint64_t own_extent(const struct replay *replay)
{
	const struct ffpool_info *pool = &replay->pool;
	uint64_t extent = 0;

	for (size_t i = 0; i < replay->trace->count; i++) {
		uint64_t end = replay->offsets[i] - pool->header +
			       block_bytes(pool, replay->trace->ops[i].size);

		if (replay->offsets[i] && end > extent)
			extent = end;
	}
	/* A rest that is too small to split off goes with the last block. */
	return extent && pool->size - extent < pool->min_block ? pool->size : extent;
}

void replay_run(struct replay *replay, struct backend *backend, const struct trace *trace,
		bool verify)
{
	struct ffpool_stats stats;

	*replay = (struct replay){
		.trace = trace,
		.pool = backend->info,
		.offsets = must(calloc(trace->count + 1, sizeof(*replay->offsets))),
	};
	if (verify)
		replay_verified(replay, backend);
	else
		run_batched(replay, backend);
	progress_end();

	stats = backend_stats(backend);
	replay->pool.size = stats.size;
	replay->index_bytes = stats.index_bytes;
	replay->peak_extent = replay->pool.flags & FFPOOL_INFO_PRIVATE ? stats.peak_extent :
									 own_extent(replay);
	count_requests(replay);
}

void replay_release(struct replay *replay)
{
	free(replay->offsets);
}
