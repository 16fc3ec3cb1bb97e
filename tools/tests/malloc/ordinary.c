// SPDX-License-Identifier: GPL-2.0-only
/* ordinary ACT: what an ordinary program must be able to do under `ffpool run` and `record`. */
#include <err.h>
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acts.h"

#define MIB		((size_t)1 << 20)
#define MOST_IDLE	(64 * MIB)

static void *must_have(void *block)
{
	if (!block)
		errx(1, "an allocation failed");
	return block;
}

static char *filled(size_t size)
{
	return memset(must_have(malloc(size)), 1, size);
}

static void at_most(size_t most, size_t got, const char *what)
{
	if (got > most)
		errx(1, "%s: %zu, which is above %zu", what, got, most);
}

static size_t status_bytes(const char *format)
{
	FILE *status = must_have(fopen("/proc/self/status", "r"));
	char line[256];
	size_t kib;

	while (sscanf(must_have(fgets(line, sizeof(line), status)), format, &kib) != 1)
		;
	fclose(status);
	return kib << 10;
}

#define resident()	status_bytes("RssAnon: %zu")
#define addresses()	status_bytes("VmSize: %zu")

static size_t faults(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt;
}

static void start_worker(void)
{
	if (!fork())
		_exit(0);
}

static void restart_workers(int signal)
{
	static int restarts = 200;

	while (waitpid(-1, NULL, WNOHANG) > 0)
		if (restarts-- > 0)
			start_worker();
}

static void forks_in_handler(void)
{
	int i;

	signal(SIGCHLD, restart_workers);
	for (i = 0; i < 200; i++)
		start_worker();
}

static void locks_itself(void)
{
	struct rlimit usual = { 8 * MIB, 8 * MIB };

	/* As much as the libraries of a C++ program add. */
	if (mmap(NULL, 3 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
		err(1, "mmap");
	/* Root has no such limit. */
	if (setrlimit(RLIMIT_MEMLOCK, &usual) || (!getuid() && setuid(65534)))
		err(1, "cannot become an ordinary user");
	if (mlockall(MCL_CURRENT | MCL_FUTURE))
		err(1, "mlockall");
	free(filled(MIB));
}

static void *sleep_forever(void *unused)
{
	for (;;)
		pause();
	return NULL;
}

/* Prints how many threads it could start. */
static void starts_threads(void)
{
	pthread_t thread;
	int count = 0;

	while (count < 1000 && !pthread_create(&thread, NULL, sleep_forever, NULL))
		count++;
	printf("%d\n", count);
}

static void gives_addresses_back(void)
{
	char *huge = must_have(malloc(300 * MIB));

	/* As a first printf() would, for its buffer. */
	filled(4096);
	free(huge);
	/* The tables of the index and of the cache stay. */
	at_most(48 * MIB, addresses(), "addresses after the free");
}

/* The kernel's overcommit checks see only mappings with the flag "ac". */
static void is_accounted(void)
{
	uintptr_t block = (uintptr_t)must_have(malloc(100 * MIB)) + 50 * MIB;
	FILE *maps = must_have(fopen("/proc/self/smaps", "r"));
	unsigned long start, end;
	char line[1024];

	while (sscanf(must_have(fgets(line, sizeof(line), maps)), "%lx-%lx", &start, &end) != 2 ||
	       block < start || block >= end)
		;
	while (strncmp(must_have(fgets(line, sizeof(line), maps)), "VmFlags:", 8))
		;
	if (!strstr(line, " ac"))
		errx(1, "the heap is not accounted: %s", line);
}

/* Map the first free page above @block. */
static char *take_heaps_end(void *block)
{
	size_t page = getpagesize();
	char *at = (char *)((uintptr_t)block & -page);

	while (mmap(at, page, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != at)
		at += page;
	return memset(at, 7, page);
}

static void meets_a_mapping(void)
{
	static char *blocks[6000];
	char *obstacles[3], *buffer = filled(1000);
	size_t i, before = resident();

	for (i = 0; i < 6000; i++) {
		blocks[i] = filled(i % 2 ? 50000 : 100);
		if (i % 2000 == 1)
			obstacles[i / 2000] = take_heaps_end(blocks[i]);
		buffer = must_have(realloc(buffer, 1000 + 100 * i));
	}
	for (i = 0; i < 6000; i++) {
		if (*blocks[i] != 1 || *buffer != 1 || *obstacles[i / 2000] != 7)
			errx(1, "bytes were lost");
		free(blocks[i]);
	}
	at_most(before + MOST_IDLE + 4 * MIB, resident(), "resident bytes");
	malloc_trim(0);
	at_most(before + 8 * MIB, resident(), "resident bytes after a trim");
	for (i = 0; i < 3; i++)
		at_most(0, *obstacles[i] != 7, "mappings lost");
}

/* Prints the block that it overflows, which lies beyond a mapping. */
static void overflows_far_away(void)
{
	char *volatile block;
	char *next;

	take_heaps_end(filled(100));
	filled(16 * MIB);
	block = filled(MIB);
	next = filled(MIB);
	dprintf(STDOUT_FILENO, "%p\n", block);
	memset(block, 0x55, malloc_usable_size(block) + 8);
	free(next);
}

static void grows_one_buffer(void)
{
	size_t size, step = 64 << 10;
	char *buffer = NULL;

	for (size = 0; size < 20 * MIB; size += step) {
		buffer = must_have(realloc(buffer, size + step));
		memset(buffer + size, 1, step);
	}
	at_most(24 * MIB, status_bytes("VmHWM: %zu"), "peak resident bytes");
}

/* Fill 128 MiB below a block that stays, and free every @stride-th block last. */
static void free_all(size_t size, size_t stride)
{
	size_t count = 128 * MIB / size, i, before;
	char **blocks = (char **)filled(count * sizeof(*blocks));

	before = resident();
	for (i = 0; i < count; i++)
		blocks[i] = filled(size);
	filled(MIB);
	for (i = 0; i < count; i++)
		if (i % stride)
			free(blocks[i]);
	for (i = 0; i < count; i += stride)
		free(blocks[i]);
	/* The rest is the last block, and the tables of the index and the cache. */
	at_most(before + MOST_IDLE + 8 * MIB, resident(), "resident bytes");
}

static void frees_large_blocks(void)
{
	free_all(1000000, 1);
}

/* The last frees are few and small, yet each empties a page. */
static void frees_small_blocks(void)
{
	free_all(200, 19);
}

static void shrinks_blocks(void)
{
	static char *blocks[1280];
	size_t before = resident(), i;

	for (i = 0; i < 1280; i++)
		blocks[i] = filled(100 << 10);
	for (i = 0; i < 1280; i++)
		must_have(realloc(blocks[i], 1));
	at_most(before + MOST_IDLE + 8 * MIB, resident(), "resident bytes");
}

/* Little is in use at any time, but each buffer needs a hole of its own. */
static void uses_each_hole_once(void)
{
	size_t before = resident(), i;
	char *holes[16];

	for (i = 0; i < 16; i++) {
		holes[i] = malloc((4 + i) * MIB);
		must_have(malloc(MIB));
	}
	for (i = 0; i < 16; i++)
		free(holes[i]);
	for (i = 0; i < 16; i++)
		free(filled((4 + i) * MIB));
	at_most(before + MOST_IDLE + 2 * MIB, resident(), "resident bytes");
}

/* Beside far more free memory than may stay resident. */
static void reuses_a_buffer(void)
{
	size_t before = 0, i;

	frees_large_blocks();
	for (i = 0; i < 24; i++) {
		if (i == 4)
			before = faults();
		free(filled(20 * MIB));
		free(memset(must_have(calloc(1, MIB)), 1, MIB));
	}
	at_most(100, faults() - before, "page faults");
}

static void callocs_fresh_memory(void)
{
	size_t before, size, i;

	free(must_have(calloc(100, MIB)));
	free(filled(8 * MIB));
	malloc_trim(0);
	before = resident();
	for (size = 100000; size < MIB; size *= 3)
		for (i = 0; i < 40; i++)
			must_have(calloc(1, size));
	/* Each block has a header, and the index grows. */
	at_most(before + 2 * MIB, resident(), "resident bytes");
}

static int reports_done;

static void *report(void *unused)
{
	pthread_cancel(pthread_self());
	malloc_stats();
	malloc_info(0, stderr);
	reports_done = 1;
	pthread_testcancel();
	return NULL;
}

static void *free_badly(void *unused)
{
	void *volatile foreign = environ;

	pthread_cancel(pthread_self());
	free(foreign);
	return NULL;
}

static void run_thread(void *(*work)(void *))
{
	pthread_t thread;

	start_thread(&thread, work);
	pthread_join(thread, NULL);
}

static void cancels_a_report(void)
{
	run_thread(report);
	at_most(0, !reports_done, "reports cut short");
}

static void cancels_a_bad_free(void)
{
	run_thread(free_badly);
}

static pthread_barrier_t all_started;

static void churn(int steps)
{
	unsigned int seed = gettid();
	char *mine[64] = { }, byte = seed;
	int i;

	for (i = 0; i < steps + 64; i++) {
		char **block = &mine[i % 64];

		if (*block && **block != byte)
			errx(1, "two threads had one block");
		if (i >= steps) {
			free(*block);
			continue;
		}
		*block = must_have(realloc(*block, 1 + rand_r(&seed) % (i % 50 ? 2000 : 300000)));
		**block = byte;
	}
}

static void *churn_with_all(void *unused)
{
	churn(100);
	pthread_barrier_wait(&all_started);
	churn(1000);
	return NULL;
}

static void runs_200_threads(void)
{
	pthread_t threads[200];
	int i;

	pthread_barrier_init(&all_started, NULL, 200);
	for (i = 0; i < 200; i++)
		start_thread(&threads[i], churn_with_all);
	while (i--)
		pthread_join(threads[i], NULL);
	at_most(MIB / 4, mallinfo2().fsmblks, "bytes left in caches");
	at_most(MIB / 4, mallinfo2().uordblks, "bytes left in use");
}

static void *churn_and_trim(void *unused)
{
	for (;;) {
		churn(200);
		malloc_trim(0);
	}
	return NULL;
}

static void *churn_once(void *unused)
{
	churn(200);
	return NULL;
}

static void forks_in_mid_call(void)
{
	pthread_t thread;
	int i;

	for (i = 0; i < 3; i++)
		start_thread(&thread, churn_and_trim);
	for (i = 0; i < 100; i++) {
		if (!fork()) {
			alarm(60);
			run_thread(churn_once);
			churn(200);
			malloc_trim(0);
			_exit(0);
		}
		wait_for_success();
	}
	_exit(0);
}

const struct act acts[] = {
	{ "forks-in-handler", forks_in_handler },
	{ "locks-itself", locks_itself },
	{ "starts-threads", starts_threads },
	{ "gives-addresses-back", gives_addresses_back },
	{ "is-accounted", is_accounted },
	{ "meets-a-mapping", meets_a_mapping },
	{ "overflows-far-away", overflows_far_away },
	{ "grows-one-buffer", grows_one_buffer },
	{ "frees-large-blocks", frees_large_blocks },
	{ "frees-small-blocks", frees_small_blocks },
	{ "shrinks-blocks", shrinks_blocks },
	{ "uses-each-hole-once", uses_each_hole_once },
	{ "reuses-a-buffer", reuses_a_buffer },
	{ "callocs-fresh-memory", callocs_fresh_memory },
	{ "cancels-a-report", cancels_a_report },
	{ "cancels-a-bad-free", cancels_a_bad_free },
	{ "runs-200-threads", runs_200_threads },
	{ "forks-in-mid-call", forks_in_mid_call },
	{ }
};
