// SPDX-License-Identifier: GPL-2.0-only
/* Reading the environment before libc is ready, and without malloc. */
#include <fcntl.h>
#include <unistd.h>

#include "env.h"

static const char wanted[] = MALLOC_CACHE_ENV "=1";

static bool process_began_with_it(void)
{
	int fd = open("/proc/self/environ", O_RDONLY | O_CLOEXEC);
	size_t matched = 0, seen = 0;	/* bytes of the present entry */
	char bytes[512];
	ssize_t len, i;

	if (fd < 0)
		return false;
	while (matched < sizeof(wanted) && (len = read(fd, bytes, sizeof(bytes))) > 0) {
		for (i = 0; i < len && matched < sizeof(wanted); i++) {
			if (matched == seen++ && bytes[i] == wanted[matched]) {
				matched++;
			} else if (!bytes[i]) {
				matched = 0;
				seen = 0;
			}
		}
	}
	close(fd);
	return matched == sizeof(wanted);
}

/* Not strcmp(): a sanitizer stands in for that, and has not started yet. */
static bool is_wanted(const char *entry)
{
	size_t matched = 0;

	while (matched < sizeof(wanted) && entry[matched] == wanted[matched])
		matched++;
	return matched == sizeof(wanted);
}

bool env_wants_cache(char **envp)
{
	if (!envp)
		return process_began_with_it();
	while (*envp && !is_wanted(*envp))
		envp++;
	return *envp;
}
