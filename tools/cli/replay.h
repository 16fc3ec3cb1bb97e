/* SPDX-License-Identifier: GPL-2.0-only */
/* Running a trace on a pool, and what came of it. */
#ifndef CLI_REPLAY_H
#define CLI_REPLAY_H

#include "cli/backend.h"

struct replay {
	const struct trace *trace;
	struct ffpool_info pool;	/* its size is that at the end */
	/*
	 * For each operation, the payload's offset. It is 0 for a free, and for a
	 * request that did not fit; a resize then leaves its block as it was.
	 */
	uint64_t *offsets;
	uint64_t *slots;		/* as in struct backend_run */
	uint64_t ns;			/* in the operations alone */
	uint64_t requests;
	uint64_t failed;
	uint64_t refused;		/* the part of @failed that asked for 0 in boundary */
	uint64_t first_failed;		/* the operation's number, from 1 */
	uint64_t peak_live;		/* bytes requested */
	uint64_t peak_extent;
	uint64_t index_bytes;
};

/* player.c: runs @trace and leaves its last blocks in the pool. Dies on any error. */
void replay_run(struct replay *replay, struct backend *backend, const struct trace *trace,
		bool verify);
void replay_release(struct replay *replay);

/* As replay_run(), with no page fault in the time. What is left in the pool may differ. */
void replay_timed(struct replay *replay, struct backend *backend, const struct trace *trace);

/* verify.c: fills in the offsets one call at a time, and dies if a byte changes. */
void replay_verified(struct replay *replay, struct backend *backend);

/* svg.c: address against time. Errors show in ferror(). */
void svg_draw(FILE *file, const struct replay *replay, const char *title);

/* What a trace asks of a pool, whatever the placement. Both count whole blocks. */
struct demand {
	uint64_t peak;		/* Robson's M */
	uint64_t largest;	/* Robson's n */
};

/* bound.c. Requests for a block above @limit are left out. */
struct demand trace_demand(const struct trace *trace, const struct ffpool_info *pool,
			   uint64_t limit);
uint64_t robson_bound(struct demand demand);

#endif
