/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Large blocks, a page at a time: pages that hold nothing go back to the
 * kernel, and come back as zeroes when touched. No call here changes errno.
 */
#ifndef MALLOC_PAGES_H
#define MALLOC_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* No smaller block counts as large. A huge one does, unless the program says otherwise. */
#define PAGES_LARGE	((size_t)128 << 10)
#define PAGES_HUGE	((size_t)32 << 20)

/* Give back the whole pages in this range; true if there were any. */
bool pages_release(void *start, size_t len);

/* The same, for bytes that are being freed, if they are enough to pay for it. */
void pages_release_if_large(void *start, size_t len);

/* Fix what counts as large. Until then it follows the program's habits. */
void pages_set_large(size_t len);

/* memset() to 0, which leaves a large range with no memory behind it. */
void pages_zero(void *start, size_t len);

/* memcpy() from a block that is about to be freed, without holding both in memory. */
void pages_move(void *to, void *from, size_t len);

#endif
