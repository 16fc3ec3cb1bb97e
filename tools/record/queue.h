/* SPDX-License-Identifier: GPL-2.0-only */
/* A recorded process's end of the ring. No call here changes errno. */
#ifndef RECORD_QUEUE_H
#define RECORD_QUEUE_H

#include <stdbool.h>
#include <stddef.h>

#include "ring.h"

/* False, with no lock taken, if this call is not to be recorded. */
bool queue_lock(void);
void queue_add_locked(enum ring_kind kind, const void *ptr, const void *old, size_t size);
void queue_unlock(void);

#endif
