// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every allocator behind malloc's signatures. ffpool's adaptors are one jump,
 * so its failures stay ERR_PTR()s, which replay_checked() knows.
 */
#include <dlfcn.h>

#include "host.h"
#include "host/pool.h"
#include "model/model.h"

#define POOL_SIZE	(1ULL << 30)

static struct hostpool exact, cached;
static __thread struct ffh_cache cache;
static struct model model;

static void *exact_malloc(size_t size)
{
	return hostpool_alloc(&exact, NULL, size);
}

static void exact_free(void *ptr)
{
	hostpool_free(&exact, NULL, ptr);
}

static void *exact_realloc(void *ptr, size_t size)
{
	return hostpool_resize(&exact, NULL, ptr, size, 0, false);
}

static void *cached_malloc(size_t size)
{
	return hostpool_alloc(&cached, &cache, size);
}

static void cached_free(void *ptr)
{
	hostpool_free(&cached, &cache, ptr);
}

static void *cached_realloc(void *ptr, size_t size)
{
	return hostpool_resize(&cached, &cache, ptr, size, 0, false);
}

static void cached_enter(void)
{
	hostpool_cache_init(&cached, &cache);
}

static void cached_leave(void)
{
	hostpool_cache_flush(&cached, &cache);
}

static void *naive_malloc(size_t size)
{
	return model_alloc(&model, size, 0);
}

static void naive_free(void *node)
{
	if (node)
		model_free(&model, node);
}

static void *naive_realloc(void *node, size_t size)
{
	return model_resize(&model, node, size, 0, false);
}

static void make_model(size_t live)
{
	size_t nodes = MODEL_NODES(live);

	model_init(&model, FFPOOL_LAYOUT_COMPACT, 0, zeroed_array(nodes, sizeof(struct model_block)),
		   nodes);
	model_add_region(&model, FFH_GRANULE, POOL_SIZE);
}

static void make_pool(struct hostpool *pool, u64 size, u64 cache_bytes)
{
	struct hostpool_config config = { .size = size, .cache_bytes = cache_bytes };
	const char *why;

	if (hostpool_init(pool, &config, &why))
		errx(1, "no pool: %s", why);
}

uint64_t index_bytes(uint64_t pool_size)
{
	struct ffpool_stats stats;
	struct hostpool pool;

	make_pool(&pool, pool_size, 0);
	hostpool_stats(&pool, NULL, &stats);
	hostpool_destroy(&pool);
	return stats.index_bytes;
}

/* dlsym() also searches what a library depends on, so it may find glibc's. */
static void *own_symbol(void *library, const char *path, const char *name)
{
	void *symbol = dlsym(library, name);

	if (!symbol || symbol == dlsym(RTLD_DEFAULT, name))
		errx(1, "%s has no %s of its own", path, name);
	return symbol;
}

static void open_library(struct allocator *allocator, const char *path)
{
	void *library = dlopen(path, RTLD_NOW | RTLD_DEEPBIND);

	if (!library)
		errx(1, "%s", dlerror());
	allocator->malloc = own_symbol(library, path, "malloc");
	allocator->free = own_symbol(library, path, "free");
	allocator->realloc = own_symbol(library, path, "realloc");
}

void allocator_open(struct allocator *allocator, const char *spec, const struct trace *trace)
{
	const char *path = strchr(spec, '=');

	if (path) {
		*allocator = (struct allocator){ .name = strndup(spec, path - spec) };
		open_library(allocator, path + 1);
	} else if (!strcmp(spec, "ffpool")) {
		make_pool(&exact, POOL_SIZE, 0);
		*allocator = (struct allocator){ spec, exact_malloc, exact_free, exact_realloc,
						 .indexed = true };
	} else if (!strcmp(spec, "ffpool-cached")) {
		make_pool(&cached, POOL_SIZE, FFPOOL_CACHE_DEFAULT);
		*allocator = (struct allocator){ spec, cached_malloc, cached_free, cached_realloc,
						 cached_enter, cached_leave, .indexed = true,
						 .threads = true };
		cached_enter();
	} else if (!strcmp(spec, "glibc")) {
		*allocator = (struct allocator){ spec, malloc, free, realloc, .threads = true };
	} else if (!strcmp(spec, "mimalloc")) {
		*allocator = (struct allocator){ .name = spec, .threads = true };
		open_library(allocator, "libmimalloc.so");
	} else if (!strcmp(spec, "jemalloc")) {
		*allocator = (struct allocator){ .name = spec, .threads = true };
		open_library(allocator, "libjemalloc.so");
	} else if (!strcmp(spec, "naive")) {
		make_model(trace->slots);
		*allocator = (struct allocator){ spec, naive_malloc, naive_free, naive_realloc,
						 .slow = true };
	} else {
		errx(2, "no allocator is named '%s': give a further one as NAME=LIBRARY", spec);
	}
}
