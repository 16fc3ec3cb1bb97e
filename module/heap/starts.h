/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bitmap of block starts: a bit for each granule, outside the pool. It is
 * what makes the refusal of a bad free exact.
 *
 * A block has at least two granules, so two starts are never neighbours. That
 * leaves room for a mark on the last granule of each cold hole, right before
 * the next start:
 *
 *   used      cold hole     used    hot hole  used  cold  used
 *   1 0 0 0   1 0 0 0 0 1   1 0 0   1 0 0 0   1 0   1 1   1 0 0
 *
 * A set bit with a clear bit after it is therefore always a header. There is a
 * spare word on either side. Claims read the bitmap without the lock.
 */
#ifndef FFH_STARTS_H
#define FFH_STARTS_H

#include "types.h"

static __always_inline u64 starts_word(const u64 *starts, long i)
{
	return READ_ONCE(starts[i]);
}

static __always_inline bool starts_test(const u64 *starts, unsigned long at)
{
	return starts_word(starts, at / 64) >> at % 64 & 1;
}

static __always_inline void starts_set(u64 *starts, unsigned long at)
{
	WRITE_ONCE(starts[at / 64], starts[at / 64] | BIT_ULL(at % 64));
}

static __always_inline void starts_clear(u64 *starts, unsigned long at)
{
	WRITE_ONCE(starts[at / 64], starts[at / 64] & ~BIT_ULL(at % 64));
}

#define AROUND_COLD_LEFT	1	/* a cold hole ends here */
#define AROUND_HERE		2
#define AROUND_NEXT		4

/* The bits before, at and after @at, and above them others to ignore. */
static __always_inline u64 starts_around(const u64 *starts, unsigned long at)
{
	u64 word = starts_word(starts, at / 64);
	unsigned int before = at % 64 - 1;

	if (likely(before < 62))
		return word >> before;
	OPTIMIZER_HIDE_VAR(at);		/* or the common case pays for these addresses */
	if (at % 64)
		return word >> 62 | starts_word(starts, at / 64 + 1) << 2;
	return word << 1 | starts_word(starts, (long)(at / 64) - 1) >> 63;
}

/* True at every header but that of a cold hole of two granules. */
static __always_inline bool around_is_header(u64 around)
{
	return (around & (AROUND_HERE | AROUND_NEXT)) == AROUND_HERE;
}

/* The marks in word @i: the last bit but one of each run. */
static __always_inline u64 starts_marks(const u64 *starts, unsigned long i)
{
	u64 word = starts[i], next = starts[i + 1];

	return word & (word >> 1 | next << 63) & ~(word >> 2 | next << 62);
}

/* The headers in word @i. */
static inline u64 starts_headers(const u64 *starts, unsigned long i)
{
	return starts[i] & ~starts_marks(starts, i);
}

static inline bool starts_is_header(const u64 *starts, unsigned long at)
{
	return starts_headers(starts, at / 64) & BIT_ULL(at % 64);
}

/*
 * Look for the first header at or after *@at, in a bounded stretch. *@at ends
 * on the header, or where to look on. The closing fencepost always stops it.
 */
static inline bool starts_find_header(const struct ffh_region *region, unsigned long *at)
{
	const u64 *starts = region->index.starts;
	unsigned long i = *at / 64, stop = min(i + 8, region->end / 64);
	u64 headers = starts_headers(starts, i) & ~0ULL << (*at % 64);

	while (!headers && i < stop)
		if (starts[++i])
			headers = starts_headers(starts, i);
	*at = min(i * 64 + (headers ? __ffs64(headers) : 64), region->end);
	return headers || *at == region->end;
}

#endif
