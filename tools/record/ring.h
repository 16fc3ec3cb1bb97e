/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The queue from recorded processes to `ffpool record`. It lies in shared
 * memory, so a call is safe once it is queued, however its process ends.
 *
 * A writer may be stopped or killed at any instruction, so nobody waits for
 * one. It draws a ticket, which names a slot, and fills the slot's words by
 * compare-and-swap from the ticket's own "empty" value, the label last. The
 * reader passes over a slot that has no label yet, and empties each slot for
 * its next ticket. So the swaps of a writer that comes too late fail and change
 * nothing, and it draws again.
 */
#ifndef RECORD_RING_H
#define RECORD_RING_H

#include <pthread.h>
#include <stdint.h>

#define RECORD_LIBRARY		"libffpool-record.so"
#define RECORD_RING_ENV		"FFPOOL_RECORD_RING"	/* a path that opens the ring */
#define RECORD_PROGRAM_ENV	"FFPOOL_RECORD_PROGRAM"	/* record only programs of this name */

#define RING_MAGIC		0x32676e69722d6666ULL
/* Each recorded process maps the ring, so it counts against the 8 MiB that mlockall() may lock. */
#define RING_EVENTS		(1U << 15)

enum ring_kind {
	RING_START,		/* no call: the program has begun */
	RING_ALLOC,
	RING_RESIZE,
	RING_FREE,
	RING_RENAME,		/* no call: the block at @old_address is known as @address now */
};

union ring_label {
	uint64_t word;
	struct {
		uint64_t heap : 32;		/* from 1; higher after each fork or exec */
		uint64_t pid : 22;
		uint64_t kind : 3;
		uint64_t align_shift : 5;	/* 0 for no alignment */
		uint64_t repeated : 1;		/* the same event may have been queued already */
	};
};

/* Only the words that the label's kind needs are written. */
struct ring_event {
	union ring_label label;
	uint64_t address;
	uint64_t old_address;
	uint64_t size;
};

/**
 * struct ring - many writers, one reader
 * @magic: RING_MAGIC.
 * @reader: Held by the reader for as long as it reads, and never by a writer.
 *	Robust, so that writers can see its death too.
 * @heaps: The last number that was given to a heap.
 * @tail: Tickets that the reader has passed.
 * @events: The slot of ticket n is n % RING_EVENTS.
 * @head: Tickets drawn. Every call writes it, so it has a cache line to itself.
 */
struct ring {
	uint64_t magic;
	pthread_mutex_t reader;
	uint64_t heaps;
	uint64_t tail;
	struct ring_event events[RING_EVENTS];
	uint64_t head;
};

/* No label, size or address in user space has all the high bits that this has. */
static inline uint64_t ring_empty(uint64_t ticket)
{
	return ~(ticket / RING_EVENTS);
}

#endif
