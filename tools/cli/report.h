/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pool as it is now, on standard output: the commands of these names, and the
 * same steps of the shell. Each returns an exit status.
 */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/backend.h"

int report_info(struct backend *backend, bool json);
int report_stats(struct backend *backend, bool json);
int report_check(struct backend *backend, bool json);
int report_map(struct backend *backend, bool json);

/* "used", "free" or "unmerged", and the colour that goes with it. */
const char *state_name(unsigned int state);
const char *state_colour(unsigned int state);

#endif
