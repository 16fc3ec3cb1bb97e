/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TESTS_FUZZ_READER_H
#define TESTS_FUZZ_READER_H

#include "trace/trace.h"

/* trace_read() of bytes in memory. */
int read_bytes(struct trace *trace, const void *data, size_t size, struct text_error *error);

/* Aborts if the reader breaks a promise on this input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
