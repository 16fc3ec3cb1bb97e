// SPDX-License-Identifier: GPL-2.0-only
/* Getting the memory of pools and indexes from the kernel, and paying for it. */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "pool.h"

int ffp_charge(const struct ffp_source *source, size_t bytes)
{
	struct ffp_budget *budget = source->budget;
	unsigned long limit;
	long spent;

	if (!budget)
		return 0;
	limit = READ_ONCE(budget->limit);
	spent = atomic_long_read(&budget->spent);
	do {
		if (bytes > limit || (unsigned long)spent > limit - bytes)
			return -EDQUOT;
	} while (!atomic_long_try_cmpxchg(&budget->spent, &spent, spent + bytes));
	return 0;
}

void ffp_uncharge(const struct ffp_source *source, size_t bytes)
{
	if (source->budget)
		atomic_long_sub(bytes, &source->budget->spent);
}

/*
 * A size that cannot be had is the caller's error: no warning, and no OOM kill.
 * As in kvmalloc(), that reaches vmalloc's pages but not its page tables.
 */
gfp_t ffp_gfp(const struct ffp_source *source)
{
	return (source->budget ? GFP_KERNEL_ACCOUNT : GFP_KERNEL) | __GFP_NOWARN |
	       __GFP_RETRY_MAYFAIL;
}

/* What ffp_get_zeroed() really takes. */
size_t ffp_footprint(size_t bytes)
{
	return bytes <= PAGE_SIZE ? kmalloc_size_roundup(bytes) : PAGE_ALIGN(bytes);
}

/*
 * __vmalloc() looks for a fatal signal only once its bulk allocator fails, and a
 * user may ask for gigabytes. vfree() frees the pages and their list.
 */
static void *vmalloc_killable(size_t bytes, gfp_t gfp)
{
	unsigned int count = DIV_ROUND_UP(bytes, PAGE_SIZE), got;
	struct page **pages = kvmalloc_array(count, sizeof(*pages), gfp);
	void *memory = NULL;

	for (got = 0; pages && got < count && !ffp_pause(); got++) {
		pages[got] = alloc_page(gfp | __GFP_HIGHMEM);
		if (!pages[got])
			break;
	}
	if (got == count)
		memory = vmap(pages, count, VM_MAP | VM_MAP_PUT_PAGES, PAGE_KERNEL);
	if (memory)
		return memory;

	while (got--) {
		__free_page(pages[got]);
		cond_resched();
	}
	kvfree(pages);
	return NULL;
}

/* Not kvmalloc(), whose rounding to a power of two would double some indexes. */
static void *get(const struct ffp_source *source, size_t bytes, bool zeroed)
{
	gfp_t gfp = ffp_gfp(source) | (zeroed ? __GFP_ZERO : 0);
	void *memory;
	int err;

	err = ffp_charge(source, ffp_footprint(bytes));
	if (err)
		return ERR_PTR(err);

	if (bytes < PAGE_SIZE)
		memory = kmalloc_node(bytes, gfp, source->node);
	else if (bytes >> PAGE_SHIFT > si_mem_available())
		memory = NULL;
	else if (source->budget && bytes > SZ_4M)
		memory = vmalloc_killable(bytes, gfp);
	else if (source->node == NUMA_NO_NODE)
		memory = __vmalloc(bytes, gfp);
	else
		memory = vzalloc_node(bytes, source->node);	/* no export takes @gfp too */
	if (memory)
		return memory;

	ffp_uncharge(source, ffp_footprint(bytes));
	return ERR_PTR(-ENOMEM);
}

void *ffp_get_zeroed(const struct ffp_source *source, size_t bytes)
{
	return get(source, bytes, true);
}

void ffp_put(const struct ffp_source *source, void *memory, size_t bytes)
{
	kvfree(memory);
	ffp_uncharge(source, ffp_footprint(bytes));
}

int ffp_get_index(const struct ffp_source *source, struct ffh_index *index, u64 capacity)
{
	void *memory = ffp_get_zeroed(source, ffh_index_bytes(capacity));

	if (IS_ERR(memory))
		return PTR_ERR(memory);
	ffh_index_init(index, memory, capacity);
	return 0;
}

void ffp_put_index(const struct ffp_source *source, struct ffh_index *index)
{
	ffp_put(source, index->memory, ffh_index_bytes(index->capacity));
}

/* Whole vmalloc pages for a region of @size. Those of a private pool may be mapped. */
int ffp_get_backing(const struct ffp_source *source, struct ffp_backing *backing,
		    const struct ffh_format *format, u64 size)
{
	u64 len = round_up(ffh_lead(format, NULL) + size + format->header, PAGE_SIZE);
	void *memory = len <= LONG_MAX ? get(source, len, source->budget) : ERR_PTR(-ENOMEM);

	if (IS_ERR(memory))
		return PTR_ERR(memory);
	*backing = (struct ffp_backing){ .ram = { memory, len }, .vmalloced = true };
	return 0;
}

void ffp_put_backing(const struct ffp_source *source, struct ffp_backing *backing)
{
	if (backing->vmalloced)
		ffp_put(source, backing->ram.memory, backing->ram.len);
}
