/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The queue from recorded processes to `ffpool record`. It lies in shared
 * memory, so a call is safe once it is queued, however its process ends.
 */
#ifndef RECORD_RING_H
#define RECORD_RING_H

#include <pthread.h>
#include <stdint.h>

#define RECORD_LIBRARY		"libffpool-record.so"
#define RECORD_RING_ENV		"FFPOOL_RECORD_RING"	/* a path that opens the ring */
#define RECORD_PROGRAM_ENV	"FFPOOL_RECORD_PROGRAM"	/* record only programs of this name */

#define RING_MAGIC		0x676e69722d6666ULL
#define RING_EVENTS		(1U << 17)

enum ring_kind {
	RING_START,		/* the process has a new heap: after fork or exec */
	RING_ALLOC,
	RING_RESIZE,
	RING_FREE,
};

struct ring_event {
	uint64_t address;
	uint64_t old_address;	/* of a resize */
	uint64_t size;
	uint32_t pid;
	uint32_t kind;
};

/**
 * struct ring - many writers, one reader
 * @magic: RING_MAGIC.
 * @reader: Held by the reader for as long as it reads. Robust, so that writers
 *	learn of its death too.
 * @writer: Held to add an event. Robust; @head moves last, so a writer that is
 *	killed leaves no half event.
 * @head: Events written. Stored with release order, for the reader.
 * @tail: Events read. Stored with release order, for the writers.
 * @events: Event n is at n % RING_EVENTS.
 */
struct ring {
	uint64_t magic;
	pthread_mutex_t reader;
	pthread_mutex_t writer;
	uint64_t head;
	uint64_t tail;
	struct ring_event events[RING_EVENTS];
};

#endif
