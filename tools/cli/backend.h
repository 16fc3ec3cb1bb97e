/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pool behind the device or in this process, with one behaviour: that of
 * libffpool, zeroing and errors included.
 */
#ifndef CLI_BACKEND_H
#define CLI_BACKEND_H

#include <errno.h>

#include "cli/cli.h"
#include "lib/libffpool.h"

#define DEFAULT_POOL_SIZE	(64 << 20)

/* A local pool needs address space for all of itself. */
#define LARGEST_POOL		(sizeof(void *) > 4 ? FFPOOL_MAX_SIZE : 1ULL << 30)

struct pool_options {
	bool local;
	bool private;		/* some option asked for a pool of its own */
	bool have_size;
	const char *device;
	struct ffpool_create create;
};

enum {
	OPTION_LOCAL = 1000,
	OPTION_DEVICE,
	OPTION_LAYOUT,
	OPTION_SIZE,
	OPTION_ALIGN,
	OPTION_GROW,
	OPTION_CACHE
};

/* Rows for a table of struct option. */
#define OPTION_ROWS(...)	__VA_ARGS__
#define POOL_OPTIONS OPTION_ROWS(					\
	{ "local", no_argument, NULL, OPTION_LOCAL },			\
	{ "device", required_argument, NULL, OPTION_DEVICE },		\
	{ "layout", required_argument, NULL, OPTION_LAYOUT },		\
	{ "size", required_argument, NULL, OPTION_SIZE },		\
	{ "align", required_argument, NULL, OPTION_ALIGN },		\
	{ "grow", optional_argument, NULL, OPTION_GROW },		\
	{ "cache", optional_argument, NULL, OPTION_CACHE })

extern const char pool_options_help[];

/* Takes in one of POOL_OPTIONS, from next_option(). @options starts as zeroes. */
void pool_option(struct pool_options *options, int option);

struct backend {
	const struct backend_calls *call;
	struct ffpool_info info;	/* when it was opened */
	bool local;
};

/* A stretch of a trace, to be run as fast as the backend can. */
struct backend_run {
	const struct trace_op *ops;
	size_t count;
	uint64_t *slots;	/* the backend's own, from run to run; zeroes at first */
	uint64_t *offsets;	/* out: of each request, 0 if it did not fit */
	uint64_t ns;		/* the time of the operations is added */
};

struct backend_calls {
	int64_t (*alloc)(struct backend *backend, const struct ffpool_request *request);
	int64_t (*resize)(struct backend *backend, const struct ffpool_request *request);
	int (*free)(struct backend *backend, uint64_t block);
	int (*read)(struct backend *backend, uint64_t block, uint64_t at, void *buf, size_t len);
	int (*write)(struct backend *backend, uint64_t block, uint64_t at, const void *buf,
		     size_t len);
	int (*stats)(struct backend *backend, struct ffpool_stats *stats);
	int (*reset_peak)(struct backend *backend);
	int (*walk)(struct backend *backend, uint64_t *cursor, struct ffpool_block *blocks,
		    int count);
	int (*check)(struct backend *backend, struct ffpool_damage *damage);
	/* Faults in the pool's first @bytes. Returns how many are known to be present. */
	uint64_t (*touch)(struct backend *backend, uint64_t bytes);
	int (*run)(struct backend *backend, struct backend_run *run);
	/* A handle on the same pool and blocks for another thread. Close it first. */
	struct backend *(*share)(struct backend *backend);
	void (*close)(struct backend *backend);
};

/* These die, saying what to do about it. */
struct backend *backend_open(const struct pool_options *options);
struct backend *device_open(const char *path, const struct ffpool_create *private_pool);
struct backend *local_open(const struct ffpool_create *config);
struct ffpool_stats backend_stats(struct backend *backend);
void backend_each_block(struct backend *backend,
			void (*visit)(const struct ffpool_block *block, void *context),
			void *context);

/* The pool that @config gives here or in the kernel. A bad one is a usage_error(). */
struct ffpool_info describe_pool(const struct ffpool_create *config);

/* A sentence, valid until the next call. */
const char *damage_text(const struct ffpool_damage *damage);

/* Whether a request's negative errno only means that the pool would not hold it. */
static inline bool did_not_fit(int64_t error, uint64_t size)
{
	return error == -ENOSPC || error == -E2BIG || error == -EDQUOT || error == -ENOMEM ||
	       (error == -EINVAL && !size);
}

/* The bytes of the block that a request of up to TRACE_HUGE needs, header included. */
static inline uint64_t block_bytes(const struct ffpool_info *pool, uint64_t size)
{
	uint64_t bytes = (size + pool->header + pool->alignment - 1) & -(uint64_t)pool->alignment;

	return bytes > pool->min_block ? bytes : pool->min_block;
}

#endif
