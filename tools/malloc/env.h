/* SPDX-License-Identifier: GPL-2.0-only */
/* What `ffpool run` and libffpool-malloc.so agree on. */
#ifndef MALLOC_ENV_H
#define MALLOC_ENV_H

#define MALLOC_LIBRARY		"libffpool-malloc.so"
#define MALLOC_CACHE_ENV	"FFPOOL_MALLOC_CACHE"	/* 1 gives each thread a cache */
#define EXIT_CANNOT_RUN		126			/* as from a shell */

#include <stdbool.h>

/* For the library. Without @envp, it reads the environment that the process began with. */
bool env_wants_cache(char **envp);

#endif
