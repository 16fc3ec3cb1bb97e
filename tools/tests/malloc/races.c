// SPDX-License-Identifier: GPL-2.0-only
/*
 * races exact|cached ROUNDS: the malloc library's code under ThreadSanitizer.
 * The sanitizer owns the name malloc, so this calls the layer below it.
 * Threads swap blocks through a table, so most are freed by another thread. Bursts
 * make and release runs, and let the heap grow, sweep its pages and shrink.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "malloc/arena.h"
#include "malloc/sanitizer.h"

#define THREADS		4
#define SLOTS		64
#define STEPS		4000
#define BURST		1000

static unsigned char *slots[SLOTS];

static unsigned char *fill(unsigned char *block)
{
	size_t size = arena_usable(block);

	if (!size)
		errx(1, "an allocation failed");
	return memset(block, size % 251, size);
}

static void verify(const unsigned char *block)
{
	size_t size = arena_usable(block);

	if (!size || *block != size % 251 || memcmp(block, block + 1, size - 1))
		errx(1, "block %p of %zu bytes was overwritten", block, size);
}

static void step(unsigned int *seed)
{
	size_t size = 1 + rand_r(seed) % (rand_r(seed) % 500 ? 300 : 600000);
	unsigned char *block;

	switch (rand_r(seed) % 4) {
	case 0:
		block = arena_alloc_zeroed(size);
		break;
	case 1:
		block = arena_alloc_aligned(size, 16 << rand_r(seed) % 12);
		break;
	default:
		block = arena_alloc(size);
	}
	block = __atomic_exchange_n(&slots[rand_r(seed) % SLOTS], fill(block), __ATOMIC_ACQ_REL);
	if (!block)
		return;
	verify(block);
	if (!(rand_r(seed) % 4))
		block = fill(arena_resize(block, size));
	arena_free(block);
}

/* Of the large blocks only the ends are touched, which keeps this quick. */
static void burst(unsigned int *seed)
{
	size_t size = 1 + rand_r(seed) % 400, large = 100000;
	unsigned char *small[BURST], *untouched[BURST];
	int i;

	for (i = 0; i < BURST; i++) {
		small[i] = fill(arena_alloc(size));
		untouched[i] = arena_alloc(large);
		if (!untouched[i])
			errx(1, "an allocation failed");
		untouched[i][large - 1] = i;
	}
	for (i = 0; i < BURST; i++) {
		if (untouched[i][large - 1] != (unsigned char)i)
			errx(1, "block %p lost a page", untouched[i]);
		arena_free(untouched[i]);
		small[i] = __atomic_exchange_n(&slots[i % SLOTS], small[i], __ATOMIC_ACQ_REL);
		if (small[i]) {
			verify(small[i]);
			arena_free(small[i]);
		}
	}
}

static void *work(void *first_seed)
{
	unsigned int seed = (unsigned long)first_seed;
	struct ffpool_stats stats;
	int i;

	for (i = 0; i < STEPS; i++) {
		step(&seed);
		if (i == (long)first_seed % THREADS * 300)
			burst(&seed);
		if (i % 1000 == 999) {
			arena_stats(&stats);
			arena_trim();
		}
	}
	return NULL;
}

/* This one keeps its malloc. */
void refuse_sanitizer(void)
{
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];
	struct ffpool_stats before, stats;
	long round, i;

	if (argc != 3)
		errx(2, "usage: races exact|cached ROUNDS");
	arena_start(!strcmp(argv[1], "cached"));
	arena_stats(&before);
	for (round = atol(argv[2]); round > 0; round--) {
		for (i = 0; i < THREADS; i++)
			if (pthread_create(&threads[i], NULL, work, (void *)(round * THREADS + i)))
				errx(1, "cannot start a thread");
		for (i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
	}
	for (i = 0; i < SLOTS; i++)
		arena_free(slots[i]);
	arena_trim();
	arena_stats(&stats);
	if (stats.blocks != before.blocks || stats.holes != 1)
		errx(1, "%llu blocks and %llu holes are left", stats.blocks, stats.holes);
	return 0;
}
