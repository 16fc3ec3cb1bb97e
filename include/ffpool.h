/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _FFPOOL_H
#define _FFPOOL_H

#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/err.h>
#include <linux/overflow.h>
#include <linux/types.h>
#include <uapi/ffpool.h>

/**
 * DOC: Overview
 *
 * A pool is RAM set aside in advance and served by exact first fit: a request
 * gets the low part of the free block with the lowest address that is large
 * enough, and a freed block merges with both neighbours at once. An index
 * outside the pool bounds each call to O(log size), whatever came before.
 *
 * Each pool has one raw spinlock, taken with interrupts off. "Any context"
 * below means tasks, soft and hard interrupts and code under raw spinlocks,
 * also on PREEMPT_RT, but not NMI. Payloads are copied and zeroed outside the
 * lock, in the caller's context.
 *
 * Headers lie in the pool, so it cannot be __iomem. vmalloc memory cannot be
 * given to dma_map_single(): supply DMA-coherent memory instead.
 */

struct device;
struct ffpool;

#define FFPOOL_NAME_LEN		32

/* Flags of a pool. */
#define FFPOOL_NMI_FREE		BIT(0)	/* allow ffpool_free_nmi() */
#define FFPOOL_ON_NODE		BIT(1)	/* ffpool_config.node is set */

/* Flags of an allocation or a resize. */
#define FFPOOL_ZERO		BIT(0)	/* zero the payload, or what it gains */
#define FFPOOL_MAY_SLEEP	BIT(1)	/* the pool may grow for this request */
#define FFPOOL_IN_PLACE		BIT(2)	/* resize: fail rather than move */

/**
 * struct ffpool_region - RAM that the caller supplies
 * @memory: Its first byte, at any alignment. It must outlive the pool.
 * @len: Its length, which pays for padding and two header-sized fenceposts too.
 * @dma: The device's address of @memory.
 * @has_dma: Whether @dma is set.
 */
struct ffpool_region {
	void *memory;
	size_t len;
	dma_addr_t dma;
	bool has_dma;
};

/**
 * struct ffpool_config - how to make a pool; a zero field takes its default
 * @size: Bytes to reserve with vmalloc, headers included; rounded down to
 *	@alignment. Give either this or @region.
 * @region: RAM to use instead.
 * @max_size: The size that the pool may reach. With it, calls that may sleep
 *	add vmalloc regions, each doubling the pool. Without it, only
 *	ffpool_add_region() adds memory.
 * @cache_bytes: The bound of a per-CPU cache of small blocks, such as
 *	FFPOOL_CACHE_DEFAULT. It is faster, but placement is no longer exact, and
 *	a block may be an eighth larger than asked. Not with the lazy layout.
 * @layout: The format of the headers.
 * @alignment: Of every payload: a power of two up to PAGE_SIZE; at least 8.
 * @flags: FFPOOL_NMI_FREE, FFPOOL_ON_NODE.
 * @node: With FFPOOL_ON_NODE, the NUMA node for the pool and its index.
 */
struct ffpool_config {
	size_t size;
	struct ffpool_region region;
	size_t max_size;
	size_t cache_bytes;
	enum ffpool_layout layout;
	unsigned int alignment;
	unsigned int flags;
	int node;
};

/**
 * ffpool_create() - make a pool
 * @name: For debugfs, tracepoints and messages: up to 20 printable characters,
 *	without spaces, '/' or a leading '.'. It is copied. A name in use gets a
 *	suffix.
 * @config: The pool's memory and options.
 *
 * Context: May sleep. O(size).
 * Return: The pool, or an ERR_PTR() with the reason in the kernel log: -EINVAL
 * for a bad name or option or too small a size, -E2BIG above FFPOOL_MAX_SIZE,
 * -ENOMEM.
 */
struct ffpool *ffpool_create(const char *name, const struct ffpool_config *config);

/**
 * devm_ffpool_create() - make a pool that is destroyed when a driver unbinds
 * @dev: The device.
 * @name: As for ffpool_create().
 * @config: Likewise.
 *
 * Context: May sleep. O(size).
 * Return: As ffpool_create().
 */
struct ffpool *devm_ffpool_create(struct device *dev, const char *name,
				  const struct ffpool_config *config);

/**
 * ffpool_destroy() - release a pool that has no live blocks
 * @pool: The pool, or NULL.
 *
 * Tasks asleep in ffpool_alloc_wait() are sent away with -ESHUTDOWN. No other
 * call may be under way. If blocks are still live, they are logged and the
 * memory is kept, so that no pointer dangles. The caller may then free them
 * and call this again.
 *
 * Context: May sleep. O(size), and an RCU grace period if NMI free or waiting
 * was used.
 * Return: 0, or -EBUSY if blocks are live.
 */
int ffpool_destroy(struct ffpool *pool);

/**
 * ffpool_discard() - release a pool and drop its live blocks on purpose
 * @pool: The pool, or NULL. It may be damaged.
 *
 * Context: As ffpool_destroy().
 */
void ffpool_discard(struct ffpool *pool);

/**
 * ffpool_add_region() - give a pool more RAM
 * @pool: The pool.
 * @region: The RAM.
 *
 * A region that begins where the last supplied one ends, in DMA addresses too,
 * merges with it. Any other stays apart and takes the next offsets.
 *
 * Context: May sleep. O(size); other calls go on meanwhile.
 * Return: 0, -EINVAL if it is too small or overlaps the pool, -E2BIG past the
 * pool's maximum or FFPOOL_MAX_REGIONS, -EUCLEAN, -ENOMEM.
 */
int ffpool_add_region(struct ffpool *pool, const struct ffpool_region *region);

/**
 * ffpool_alloc_ext() - allocate a block: the general call
 * @pool: The pool.
 * @size: Payload bytes.
 * @align: Of the payload's address: a power of two, or 0 for the pool's own.
 * @flags: FFPOOL_ZERO, FFPOOL_MAY_SLEEP.
 * @tag: Any value. Layouts other than compact show it in the block list.
 *
 * Before it fails, a request merges the cached and deferred blocks.
 *
 * Context: Any, or may sleep with FFPOOL_MAY_SLEEP. O(log size); the lazy
 * layout first merges its marked blocks.
 * Return: The payload, or an ERR_PTR(): -ENOSPC if no block is large enough
 * now, -E2BIG if none ever can be, -EINVAL for a bad @align or @flags or a
 * @size of 0 in the boundary layout, -ENOMEM if the pool could not grow,
 * -EUCLEAN if it is damaged, -EINTR on a fatal signal with FFPOOL_MAY_SLEEP.
 */
void *ffpool_alloc_ext(struct ffpool *pool, size_t size, size_t align, unsigned int flags,
		       u32 tag) __must_check;

static __always_inline void *__ffpool_or_null(void *ptr)
{
	return IS_ERR(ptr) ? NULL : ptr;
}

/**
 * ffpool_alloc() - allocate a block
 * @pool: The pool.
 * @size: Payload bytes.
 *
 * Context: Any. O(log size).
 * Return: The payload, or NULL.
 */
static __always_inline void *ffpool_alloc(struct ffpool *pool, size_t size)
{
	return __ffpool_or_null(ffpool_alloc_ext(pool, size, 0, 0, 0));
}

/**
 * ffpool_zalloc() - allocate a zeroed block
 * @pool: The pool.
 * @size: Payload bytes.
 *
 * Context: Any. O(log size), and the zeroing.
 * Return: The payload, or NULL.
 */
static __always_inline void *ffpool_zalloc(struct ffpool *pool, size_t size)
{
	return __ffpool_or_null(ffpool_alloc_ext(pool, size, 0, FFPOOL_ZERO, 0));
}

/**
 * ffpool_alloc_array() - allocate a block for an array
 * @pool: The pool.
 * @n: Elements.
 * @size: Bytes in each.
 *
 * Context: Any. O(log size).
 * Return: The payload, or NULL, also if the product overflows.
 */
static __always_inline void *ffpool_alloc_array(struct ffpool *pool, size_t n, size_t size)
{
	return ffpool_alloc(pool, size_mul(n, size));
}

/**
 * ffpool_alloc_aligned() - allocate a block at an aligned address
 * @pool: The pool.
 * @size: Payload bytes.
 * @align: A power of two.
 *
 * Context: Any. O(log size): two searches at most.
 * Return: The payload, or NULL.
 */
static __always_inline void *ffpool_alloc_aligned(struct ffpool *pool, size_t size, size_t align)
{
	return __ffpool_or_null(ffpool_alloc_ext(pool, size, align, 0, 0));
}

/**
 * ffpool_alloc_wait() - allocate a block, growing the pool or waiting for room
 * @pool: The pool.
 * @size: As for ffpool_alloc_ext().
 * @align: Likewise.
 * @flags: Likewise; FFPOOL_MAY_SLEEP is implied.
 * @tag: Likewise.
 * @timeout: In jiffies, or MAX_SCHEDULE_TIMEOUT.
 *
 * Waiters form no queue: each tries again whenever room appears.
 *
 * Context: May sleep, interruptibly. O(log size) for each try.
 * Return: As ffpool_alloc_ext(), with -E2BIG at once, and in place of -ENOSPC:
 * -ETIMEDOUT, -EINTR on a signal, -ESHUTDOWN if the pool is being destroyed.
 */
void *ffpool_alloc_wait(struct ffpool *pool, size_t size, size_t align, unsigned int flags,
			u32 tag, long timeout) __must_check;

/**
 * ffpool_free() - give a block back
 * @pool: The pool.
 * @ptr: The payload, or NULL, which does nothing.
 *
 * Anything but the start of a live block is refused and logged. A stale
 * pointer to a block that was handed out again cannot be told apart.
 *
 * Context: Any. O(log size).
 * Return: 0, -EINVAL if @ptr is no live block, -EBUSY if a resize is moving it,
 * -EUCLEAN if the pool is damaged.
 */
int ffpool_free(struct ffpool *pool, void *ptr);

/**
 * ffpool_free_nmi() - give a block back without taking a lock
 * @pool: A pool made with FFPOOL_NMI_FREE.
 * @ptr: The payload, or NULL.
 *
 * The block is merged soon after, or by a request that would otherwise fail.
 *
 * Context: Any, and NMI. O(1).
 * Return: 0, -EINVAL if @ptr is no live block or is being moved, -EUCLEAN,
 * -EOPNOTSUPP without FFPOOL_NMI_FREE.
 */
int ffpool_free_nmi(struct ffpool *pool, void *ptr);

/**
 * ffpool_resize_ext() - change a block's size: the general call
 * @pool: The pool.
 * @ptr: The payload, or NULL to allocate.
 * @size: The new payload bytes. 0 is a request of 0, not a free.
 * @align: As for ffpool_alloc_ext(). The block does not remember it.
 * @flags: FFPOOL_ZERO, FFPOOL_MAY_SLEEP, FFPOOL_IN_PLACE. As with krealloc(),
 *	zeroing is complete only if every call on the block asks for it.
 *
 * The block shrinks in place, and grows in place into a free right neighbour.
 * Otherwise it moves, with its bytes and its tag. With a cache, a small block
 * may move although it had room, unless FFPOOL_IN_PLACE is given.
 *
 * Context: As ffpool_alloc_ext(), and the copy.
 * Return: The payload, or an ERR_PTR() as from ffpool_alloc_ext() and
 * ffpool_free(). The old block is then untouched.
 */
void *ffpool_resize_ext(struct ffpool *pool, void *ptr, size_t size, size_t align,
			unsigned int flags) __must_check;

/**
 * ffpool_resize() - change a block's size, moving it if need be
 * @pool: The pool.
 * @ptr: The payload, or NULL to allocate.
 * @size: The new payload bytes.
 *
 * Context: Any. O(log size), and the copy.
 * Return: The payload, or NULL, which leaves the old block untouched.
 */
static __always_inline __must_check void *ffpool_resize(struct ffpool *pool, void *ptr,
							size_t size)
{
	return __ffpool_or_null(ffpool_resize_ext(pool, ptr, size, 0, 0));
}

/**
 * ffpool_resize_in_place() - change a block's size without moving it
 * @pool: The pool.
 * @ptr: The payload.
 * @size: The new payload bytes.
 *
 * Context: Any. O(log size).
 * Return: 0, or an error of ffpool_resize_ext(); -ENOSPC if it would have to move.
 */
static __always_inline int ffpool_resize_in_place(struct ffpool *pool, void *ptr, size_t size)
{
	return PTR_ERR_OR_ZERO(ffpool_resize_ext(pool, ptr, size, 0, FFPOOL_IN_PLACE));
}

/**
 * ffpool_usable_size() - the bytes that a block really has
 * @pool: The pool.
 * @ptr: The payload.
 *
 * The caller may use them all from then on, also under KASAN.
 *
 * Context: Any, and NMI. O(1), without the lock.
 * Return: At least the requested size, or 0 if @ptr is no live block.
 */
size_t ffpool_usable_size(struct ffpool *pool, const void *ptr);

/**
 * ffpool_contains() - whether an address lies in a pool
 * @pool: The pool.
 * @ptr: Any address.
 *
 * Context: Any, and NMI. O(1), without the lock.
 * Return: True if @ptr lies in one of the pool's blocks, live or not.
 */
bool ffpool_contains(struct ffpool *pool, const void *ptr);

/**
 * ffpool_offset() - the offset that walks, checks and tracepoints give an address
 * @pool: The pool.
 * @ptr: An address in it.
 *
 * Context: Any, and NMI. O(1), without the lock.
 * Return: The distance from the first header, or 0 if @ptr is outside the pool.
 */
size_t ffpool_offset(struct ffpool *pool, const void *ptr);

/**
 * ffpool_dma_addr() - the device's address of a block
 * @pool: The pool.
 * @ptr: The payload, or any byte of it.
 *
 * Context: Any, and NMI. O(1), without the lock.
 * Return: The address, or DMA_MAPPING_ERROR if @ptr is in no region that has one.
 */
dma_addr_t ffpool_dma_addr(struct ffpool *pool, const void *ptr);

/**
 * ffpool_stats() - read a pool's figures
 * @pool: The pool.
 * @stats: Receives them.
 *
 * Context: Any. O(1), and O(CPUs) with a cache.
 */
void ffpool_stats(struct ffpool *pool, struct ffpool_stats *stats);

/**
 * ffpool_reset_peak() - restart the peak and the peak extent from the present
 * @pool: The pool.
 *
 * Context: Any. O(1).
 */
void ffpool_reset_peak(struct ffpool *pool);

/**
 * ffpool_walk() - list blocks in address order
 * @pool: The pool.
 * @cursor: List the blocks at this offset and above; start with 0. It advances.
 * @blocks: Receives them.
 * @count: The room in @blocks.
 *
 * The lock is dropped every few blocks, so the list of a busy pool is no snapshot.
 *
 * Context: May sleep. O(@count), or O(size) from a cursor inside a block.
 * Return: The blocks listed, fewer than @count only at the end; -EUCLEAN at a
 * damaged header; -EINTR on a fatal signal.
 */
int ffpool_walk(struct ffpool *pool, u64 *cursor, struct ffpool_block *blocks, int count);

/**
 * ffpool_check() - compare every header, the index and the statistics
 * @pool: The pool.
 * @damage: Receives the first damage; may be NULL.
 *
 * A damaged pool refuses all changes from then on. Its payloads stay readable.
 *
 * Context: May sleep. O(size); the lock is dropped every few blocks.
 * Return: 0, -EUCLEAN if the pool is damaged, -EINTR on a fatal signal.
 */
int ffpool_check(struct ffpool *pool, struct ffpool_damage *damage);

#endif /* _FFPOOL_H */
