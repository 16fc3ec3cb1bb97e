/* SPDX-License-Identifier: GPL-2.0-only */
/* The reader's end of the ring: the heap calls of many processes become one trace. */
#ifndef CLI_RECORD_DRAIN_H
#define CLI_RECORD_DRAIN_H

#include "cli/transcript.h"
#include "record/ring.h"

struct recording {
	struct ring *ring;
	struct transcript transcript;
	struct ids pids;
	struct process *processes;	/* by their slot in @pids */
	size_t room;
};

/* Creates the ring and names it in the environment. */
void recording_open(struct recording *recording);

/* Transcribes what is in the ring now. Returns the number of events. */
uint64_t recording_drain(struct recording *recording);

/* Processes that are still running go on unrecorded. */
void recording_close(struct recording *recording);

#endif
