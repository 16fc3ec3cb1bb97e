// SPDX-License-Identifier: GPL-2.0-only
/* The layouts, and the arithmetic of sizes and padding. */
#include "heap.h"

static const struct {
	const char *name;
	struct ffh_format format;
} layouts[FFPOOL_LAYOUTS] = {
	[FFPOOL_LAYOUT_COMPACT] = { "compact", { .header = 8, .min_block = 16 } },
	[FFPOOL_LAYOUT_BOUNDARY] = { "boundary", { .header = 16, .min_block = 32,
						   .keeps_left = true, .refuses_zero = true } },
	[FFPOOL_LAYOUT_LIST] = { "list", { .header = 24, .min_block = 32, .has_guard = true } },
	[FFPOOL_LAYOUT_LAZY] = { "lazy", { .header = 24, .min_block = 32, .has_guard = true,
					   .lazy = true } },
};

const char *ffh_layout_name(u32 layout)
{
	return layout < FFPOOL_LAYOUTS ? layouts[layout].name : NULL;
}

/* Gives 0, or -EINVAL with the cause in @why. An @alignment under 8 means 8. */
int ffh_format_init(struct ffh_format *format, u32 layout, u32 alignment, u32 page_size,
		    const char **why)
{
	if (layout >= FFPOOL_LAYOUTS) {
		*why = "the layout is unknown";
		return -EINVAL;
	}
	if (alignment > page_size || (alignment && !is_power_of_2(alignment))) {
		*why = "the alignment is not a power of two up to a page";
		return -EINVAL;
	}
	*format = layouts[layout].format;
	format->layout = layout;
	format->alignment = max_t(u32, alignment, FFH_GRANULE);
	format->min_block = round_up(format->min_block, format->alignment);
	return 0;
}

/* Round a heap's size down. Gives 0, or -EINVAL or -E2BIG with the cause in @why. */
int ffh_format_size(const struct ffh_format *format, u64 *size, const char **why)
{
	*size = round_down(*size, format->alignment);
	if (*size < format->min_block) {
		*why = "the size is less than one block";
		return -EINVAL;
	}
	if (*size > FFPOOL_MAX_SIZE) {
		*why = "the size is above the limit of 16 GiB";
		return -E2BIG;
	}
	return 0;
}

/* Likewise for a heap's maximum and its cache. Either may be 0. */
int ffh_check_options(const struct ffh_format *format, u64 size, u64 *max_size, u64 cache_bytes,
		      const char **why)
{
	if (cache_bytes && format->lazy) {
		*why = "the lazy layout cannot have a cache";
		return -EINVAL;
	}
	if (cache_bytes > FFPOOL_MAX_CACHE) {
		*why = "the cache is above the limit of 1 GiB";
		return -E2BIG;
	}
	if (*max_size && *max_size < size) {
		*why = "the maximum is less than the size";
		return -EINVAL;
	}
	return *max_size ? ffh_format_size(format, max_size, why) : 0;
}

/* The bytes from @memory to the first header: padding, then a fencepost. */
size_t ffh_lead(const struct ffh_format *format, const void *memory)
{
	unsigned long payload = (unsigned long)memory + 2 * format->header;

	return format->header + (-payload & (format->alignment - 1));
}

/* The size of the region that fits in @len bytes at @memory. */
u64 ffh_size_within(const struct ffh_format *format, const void *memory, size_t len)
{
	size_t around = ffh_lead(format, memory) + format->header;

	return len > around ? round_down(len - around, format->alignment) : 0;
}

/* The block that a request needs; above FFPOOL_MAX_SIZE if the request is. */
u64 ffh_block_size(const struct ffh_format *format, u64 size)
{
	size = min(size, FFPOOL_MAX_SIZE) + format->header;
	return max_t(u64, round_up(size, format->alignment), format->min_block);
}

/* The hole that serves an aligned request wherever it lies. */
u64 ffh_sure_size(const struct ffh_format *format, u64 size, u64 align)
{
	size = ffh_block_size(format, size);
	if (align <= format->alignment)
		return size;
	return size + align - format->alignment + format->min_block;
}

/* The bytes to leave free at the start of a hole, so that the payload is aligned. */
size_t ffh_gap(const struct ffh_format *format, const void *header, size_t align)
{
	unsigned long payload = (unsigned long)header + format->header;

	if (align <= format->alignment || !(payload & (align - 1)))
		return 0;
	return format->min_block + (-(payload + format->min_block) & (align - 1));
}
