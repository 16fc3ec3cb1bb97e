/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MALLOC_SANITIZER_H
#define MALLOC_SANITIZER_H

/* For a call of malloc: ends the process, with the cause, if a sanitizer should have had it. */
void refuse_sanitizer(void);

#endif
