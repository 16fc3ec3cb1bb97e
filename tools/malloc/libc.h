/* SPDX-License-Identifier: GPL-2.0-only */
/* What a library that stands in for parts of glibc needs, and glibc's headers lack. */
#ifndef MALLOC_LIBC_H
#define MALLOC_LIBC_H

#include <stddef.h>

#define PUBLIC __attribute__((visibility("default")))

/* C23. */
void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t align, size_t size);

/* The lock on the list of streams. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

#endif
