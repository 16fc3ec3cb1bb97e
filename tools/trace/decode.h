/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Streams that decode another stream. Closing one leaves @source open. Damaged
 * or cut data is a read error with errno EBADMSG. NULL means no memory.
 */
#ifndef TRACE_DECODE_H
#define TRACE_DECODE_H

#include <stdio.h>

FILE *decode_xz(FILE *source);

/* From UTF-16 with a byte order mark to UTF-8. */
FILE *decode_utf16(FILE *source);

#endif
