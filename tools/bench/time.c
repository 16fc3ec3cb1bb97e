// SPDX-License-Identifier: GPL-2.0-only
/* Prints the nanoseconds of a command's quickest run. Its output is dropped. */
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static uint64_t time_once(const char *input, char **command)
{
	posix_spawn_file_actions_t files;
	uint64_t start = clock_ns();
	int status;
	pid_t child;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input, O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawnp(&child, command[0], &files, NULL, command, environ) ||
	    waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s %s failed", command[0], command[1] ?: "");
	posix_spawn_file_actions_destroy(&files);
	return clock_ns() - start;
}

int main(int argc, char **argv)
{
	uint64_t best = UINT64_MAX;
	int runs = argc > 3 ? atoi(argv[1]) : 0;

	if (runs < 1)
		errx(2, "usage: bench-time RUNS INPUT-FILE COMMAND [ARG]...");
	while (runs--) {
		uint64_t elapsed = time_once(argv[2], argv + 3);

		best = MIN(best, elapsed);
	}
	printf("%" PRIu64 "\n", best);
	return 0;
}
