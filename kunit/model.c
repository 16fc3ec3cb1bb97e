// SPDX-License-Identifier: GPL-2.0-only
/* The benchmarks use the model too, so it lives with the tools. */
#include "../tools/model/model.c"
