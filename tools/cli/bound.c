// SPDX-License-Identifier: GPL-2.0-only
/* Robson's bound for first fit. docs/sizing.md gives its conditions. */
#include "cli/replay.h"

struct held {
	uint64_t now;
	/*
	 * A block that shrinks stays where a large block was put, and the proof
	 * needs every block up there to be large. So it counts as it once was.
	 */
	uint64_t most;
};

struct demand trace_demand(const struct trace *trace, const struct ffpool_info *pool,
			   uint64_t limit)
{
	struct held *slots = must(calloc(trace->slots, sizeof(*slots)));
	struct demand demand = {};
	uint64_t live = 0;

	for (size_t i = 0; i < trace->count; i++) {
		struct trace_op op = trace->ops[i];
		struct held *held = &slots[op.slot];
		uint64_t need = block_bytes(pool, op.size);

		if (op.code == TRACE_FREE) {
			live -= held->most;
			*held = (struct held){};
			continue;
		}
		if (need > limit)
			continue;
		/* In some order, every resize that grows has to move: both copies count. */
		if (need > held->now && live + need > demand.peak)
			demand.peak = live + need;
		if (need > demand.largest)
			demand.largest = need;
		if (need > held->most) {
			live += need - held->most;
			held->most = need;
		}
		held->now = need;
	}
	free(slots);
	return demand;
}

uint64_t robson_bound(struct demand demand)
{
	int log2_ceiling = demand.largest > 1 ? 64 - __builtin_clzll(demand.largest - 1) : 0;
	uint64_t bound;

	return __builtin_mul_overflow(demand.peak, 1 + log2_ceiling, &bound) ? UINT64_MAX : bound;
}
