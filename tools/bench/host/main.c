// SPDX-License-Identifier: GPL-2.0-only
/* The benchmarks that run the heap in a process, beside other allocators. */
#include <limits.h>
#include <malloc.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

static const char usage[] =
	"usage: bench-host [-m speed|threads|memory|index] [-r ROUNDS] [-a ALLOCATOR]...\n"
	"                  WORKLOAD...\n"
	"ALLOCATOR: ffpool, ffpool-cached, glibc, mimalloc, jemalloc, naive or NAME=LIBRARY\n"
	"WORKLOAD: a trace, or random-SIZE-LIVE for sizes up to SIZE and about LIVE blocks";

static void (*suite)(const struct contest *contest) = measure_speed;
static struct contest contest = { .rounds = 10 };
static const char *specs[MAX_ALLOCATORS];

static void run_workload(const char *source)
{
	int i;

	/* Reading a trace must leave no large holes in glibc's heap. */
	mallopt(M_MMAP_THRESHOLD, 4096);
	workload_load(&contest.workload, source);
	for (i = 0; i < contest.count; i++)
		allocator_open(&contest.allocators[i], specs[i], &contest.workload.trace);

	/* The other allocators keep the pages that they have warmed, so glibc may too. */
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, INT_MAX);
	suite(&contest);
}

/* A process for each workload, so that each finds every allocator new. */
static void run_in_child(const char *source)
{
	pid_t child = fork();
	int status;

	if (!child) {
		run_workload(source);
		exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "fork");
	if (status)
		errx(1, "%s did not finish", source);
}

int main(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "a:m:r:")) != -1) {
		if (option == 'a') {
			if (contest.count == MAX_ALLOCATORS)
				errx(2, "more than %d allocators", MAX_ALLOCATORS);
			specs[contest.count++] = optarg;
		} else if (option == 'r' && atoi(optarg) > 0) {
			contest.rounds = atoi(optarg);
		} else if (option == 'm' && !strcmp(optarg, "threads")) {
			suite = measure_threads;
		} else if (option == 'm' && !strcmp(optarg, "memory")) {
			suite = measure_memory;
		} else if (option == 'm' && !strcmp(optarg, "index")) {
			measure_index();
			return 0;
		} else if (option != 'm' || strcmp(optarg, "speed")) {
			errx(2, "%s", usage);
		}
	}
	if (optind == argc || !contest.count)
		errx(2, "%s", usage);

	while (optind < argc)
		run_in_child(argv[optind++]);
	return 0;
}
