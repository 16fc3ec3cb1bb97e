/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef HOST_BACKING_H
#define HOST_BACKING_H

#include "pool.h"

bool hostpool_grow_locked(struct hostpool *pool, size_t size, size_t align);

#endif
