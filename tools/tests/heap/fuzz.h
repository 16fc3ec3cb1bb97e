/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef HEAP_FUZZ_H
#define HEAP_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Aborts if the heap breaks a promise. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
