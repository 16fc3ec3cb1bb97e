/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A block is a header, then the payload.
 *
 *   compact     | word | payload ...
 *   boundary    | word | tag  left  | payload ...
 *   list, lazy  | word | tag  slack | guard | payload ...
 *
 *               63    56 55    35 34            3    2    1     0
 *   word        | hint  |    0   | bytes / 8     | busy | state |
 *
 * hint:  the hot slot that the block was cut from. Any value is safe.
 * left:  the left block's length. A check verifies it, so it is a guard too.
 * slack: payload bytes beyond the request.
 *
 * A process may rewrite a mapped pool at any moment: read each field once and
 * bound it before use.
 */
#ifndef FFH_HEADER_H
#define FFH_HEADER_H

#include "types.h"

#define WORD_STATE	3ULL
#define WORD_BUSY	4ULL
#define WORD_STATUS	(WORD_STATE | WORD_BUSY)
#define WORD_MOVING	(FFPOOL_STATE_USED | WORD_BUSY)
#define WORD_HINT_SHIFT	56
#define WORD_SPARE	(BIT_ULL(WORD_HINT_SHIFT) - BIT_ULL(35))

#define GUARD_WORD	0xff9001c0ded5afe5ULL

/* The 32-bit fields of a wide header, and its later words. */
enum { FIELD_TAG = 2, FIELD_LEFT = 3, FIELD_SLACK = 3 };
enum { WORD_NEXT_MARKED = 1, WORD_GUARD = 2 };

static __pool_access u64 word_load(const u64 *word)
{
	return pool_load(*word);
}

static __pool_access void word_store(u64 *word, u64 value)
{
	pool_store(*word, value);
}

static __pool_access bool word_cmpxchg(u64 *word, u64 old, u64 new)
{
	return pool_cmpxchg(word, old, new);
}

static __pool_access u32 field_load(const u64 *header, int field)
{
	return pool_load(((const u32 *)header)[field]);
}

static __pool_access void field_store(u64 *header, int field, u32 value)
{
	pool_store(((u32 *)header)[field], value);
}

static __always_inline u64 make_word(unsigned long len, enum ffpool_state state)
{
	return (u64)len * FFH_GRANULE + state;
}

static __always_inline unsigned long word_len(u64 word)
{
	return (u32)(word / FFH_GRANULE);
}

static __always_inline unsigned long word_hint(u64 word)
{
	return (word >> WORD_HINT_SHIFT) % FFH_SLOTS;
}

static __always_inline bool word_is(u64 word, u64 status)
{
	return !((word - status) & WORD_STATUS);
}

static __always_inline u64 word_with(u64 word, u64 status)
{
	return (word & ~WORD_STATUS) | status;
}

/* Record in a wide header who holds the block. */
static inline void header_stamp(const struct ffh_format *format, u64 *header, unsigned long len,
				size_t size, u32 tag)
{
	if (format->header > FFH_GRANULE)
		field_store(header, FIELD_TAG, tag);
	if (format->has_guard)
		field_store(header, FIELD_SLACK, (size_t)len * FFH_GRANULE - format->header - size);
}

static inline u32 header_tag(const struct ffh_format *format, const u64 *header)
{
	return format->header > FFH_GRANULE ? field_load(header, FIELD_TAG) : 0;
}

#endif
