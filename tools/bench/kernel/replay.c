// SPDX-License-Identifier: GPL-2.0-only
/* A trace on ffpool, kmalloc or gen_pool, through one loop. */
#include <linux/genalloc.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "bench.h"

struct block {
	void *ptr;
	size_t size;
};

struct allocator {
	void *(*alloc)(size_t size);
	void (*free)(void *ptr, size_t size);
	void *(*resize)(void *ptr, size_t size, size_t old_size);
};

static struct ffpool *pool;
static struct gen_pool *gen_pool;

static void *loop_alloc(size_t size)
{
	return (void *)size;
}

static void loop_free(void *ptr, size_t size)
{
}

static void *loop_resize(void *ptr, size_t size, size_t old_size)
{
	return ptr;
}

static void *pool_alloc(size_t size)
{
	return ffpool_alloc(pool, size);
}

static void pool_free(void *ptr, size_t size)
{
	ffpool_free(pool, ptr);
}

static void *pool_resize(void *ptr, size_t size, size_t old_size)
{
	return ffpool_resize(pool, ptr, size);
}

static void *zeroing_alloc(size_t size)
{
	return ffpool_zalloc(pool, size);
}

static void *zeroing_resize(void *ptr, size_t size, size_t old_size)
{
	ptr = ffpool_resize_ext(pool, ptr, size, 0, FFPOOL_ZERO);
	return IS_ERR(ptr) ? NULL : ptr;
}

static void *slab_alloc(size_t size)
{
	return kmalloc(size, GFP_KERNEL);
}

static void slab_free(void *ptr, size_t size)
{
	kfree(ptr);
}

static void *slab_resize(void *ptr, size_t size, size_t old_size)
{
	return krealloc(ptr, size, GFP_KERNEL);
}

static void *gen_alloc(size_t size)
{
	return (void *)gen_pool_alloc(gen_pool, size);
}

static void gen_free(void *ptr, size_t size)
{
	if (ptr)
		gen_pool_free(gen_pool, (unsigned long)ptr, size);
}

static void *gen_resize(void *ptr, size_t size, size_t old_size)
{
	void *moved = gen_alloc(size);

	if (moved) {
		memcpy(moved, ptr, min(size, old_size));
		gen_free(ptr, old_size);
	}
	return moved;
}

static const struct allocator allocators[BENCH_ALLOCATORS] = {
	[BENCH_LOOP] = { loop_alloc, loop_free, loop_resize },
	[BENCH_EXACT] = { pool_alloc, pool_free, pool_resize },
	[BENCH_ZEROING] = { zeroing_alloc, pool_free, zeroing_resize },
	[BENCH_CACHED] = { pool_alloc, pool_free, pool_resize },
	[BENCH_KMALLOC] = { slab_alloc, slab_free, slab_resize },
	[BENCH_GEN_POOL] = { gen_alloc, gen_free, gen_resize },
};

static noinline bool play(const struct allocator *allocator, const struct bench_op *op, u32 count,
			  struct block *blocks)
{
	for (; count--; op++) {
		struct block *block = blocks + op->slot;
		void *ptr = NULL;

		if (op->code == FFPOOL_OP_ALLOC)
			ptr = allocator->alloc(op->size);
		else if (op->code == FFPOOL_OP_FREE)
			allocator->free(block->ptr, block->size);
		else
			ptr = allocator->resize(block->ptr, op->size, block->size);
		if (!ptr && op->code != FFPOOL_OP_FREE)
			return false;
		*block = (struct block){ ptr, op->size };
	}
	return true;
}

static long count_pass(const struct bench_replay *replay, const struct bench_op *ops)
{
	const struct allocator *allocator = &allocators[replay->allocator];
	struct block *blocks = vcalloc(replay->slots, sizeof(*blocks));
	long instructions;
	bool served;
	u32 slot;

	if (!blocks)
		return -ENOMEM;
	instructions = COUNT(served = play(allocator, ops, replay->count, blocks));
	for (slot = 0; slot < replay->slots; slot++)
		allocator->free(blocks[slot].ptr, blocks[slot].size);
	vfree(blocks);
	return served ? instructions : -ENOSPC;
}

static long count_warm_pass(const struct bench_replay *replay, const struct bench_op *ops)
{
	count_pass(replay, ops);
	return count_pass(replay, ops);
}

static long on_ffpool(const struct bench_replay *replay, const struct bench_op *ops)
{
	struct ffpool_config config = { .size = BENCH_POOL_SIZE };
	long result;

	if (replay->allocator == BENCH_CACHED)
		config.cache_bytes = FFPOOL_CACHE_DEFAULT;
	pool = ffpool_create("bench", &config);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	result = count_warm_pass(replay, ops);
	return ffpool_destroy(pool) ?: result;
}

/* gen_pool keeps nothing that a first pass could warm. */
static long on_gen_pool(const struct bench_replay *replay, const struct bench_op *ops)
{
	void *memory = vmalloc(BENCH_POOL_SIZE);
	long result = -ENOMEM;

	gen_pool = gen_pool_create(ilog2(8), NUMA_NO_NODE);
	if (gen_pool) {
		if (memory &&
		    !gen_pool_add(gen_pool, (unsigned long)memory, BENCH_POOL_SIZE, NUMA_NO_NODE))
			result = count_pass(replay, ops);
		gen_pool_destroy(gen_pool);
	}
	vfree(memory);
	return result;
}

/* This runs as root in a VM of its own, so the operations are taken on trust. */
long bench_replay(const struct bench_replay *replay)
{
	struct bench_op *ops;
	long result;

	if (replay->allocator >= BENCH_ALLOCATORS)
		return -EINVAL;
	ops = vmemdup_user(u64_to_user_ptr(replay->ops), array_size(replay->count, sizeof(*ops)));
	if (IS_ERR(ops))
		return PTR_ERR(ops);

	if (replay->allocator == BENCH_GEN_POOL)
		result = on_gen_pool(replay, ops);
	else if (replay->allocator == BENCH_LOOP || replay->allocator == BENCH_KMALLOC)
		result = count_warm_pass(replay, ops);
	else
		result = on_ffpool(replay, ops);
	kvfree(ops);
	return result;
}
