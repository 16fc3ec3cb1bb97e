// SPDX-License-Identifier: GPL-2.0-only
/* A process that overwrites the headers of its mapped pool. */
#include "support.h"

static struct ffpool_damage damage_of(int fd)
{
	struct ffpool_damage damage;

	assert_fails(ffpool_check(fd, &damage), EUCLEAN);
	assert_int_not_equal(damage.kind, FFPOOL_DAMAGE_NONE);
	return damage;
}

static void a_sound_pool_reports_no_damage(void **state)
{
	struct ffpool_damage damage = { 1, 1, 1, 1 };

	assert_ok(ffpool_check(private_pool(.size = 4096), &damage));
	assert_true(is_zero(&damage, sizeof(damage)));
}

static void the_check_names_a_block_that_ran_over_its_end(void **state)
{
	for (int layout = 0; layout < FFPOOL_LAYOUTS; layout++) {
		int fd = private_pool(.size = 4096, .layout = layout);
		uint64_t block = alloc_filled(fd, 64, 1), next = alloc_filled(fd, 64, 2);

		memset(map_pool(fd) + block, 'x', 65);
		assert_int_equal(damage_of(fd).kind, FFPOOL_DAMAGE_HEADER);
		assert_int_equal(damage_of(fd).offset, next);
		assert_int_equal(damage_of(fd).overflowed, block);
	}
}

static void the_check_finds_a_write_before_a_block_in_a_wide_header(void **state)
{
	for (int layout = FFPOOL_LAYOUT_BOUNDARY; layout < FFPOOL_LAYOUTS; layout++) {
		int fd = private_pool(.size = 4096, .layout = layout);
		uint64_t block = alloc_filled(fd, 64, 1);

		map_pool(fd)[block - 1] ^= 1;
		assert_int_equal(damage_of(fd).kind, FFPOOL_DAMAGE_GUARD);
		assert_int_equal(damage_of(fd).offset, block);
	}
}

static void the_check_finds_either_fencepost_overwritten(void **state)
{
	int first = private_pool(.size = 4096), last = private_pool(.size = 4096);

	map_pool(first)[-8] = 'x';
	assert_int_equal(damage_of(first).kind, FFPOOL_DAMAGE_FENCE);
	memset(map_pool(last) + alloc_filled(last, 4088, 1), 'x', 4089);
	assert_int_equal(damage_of(last).kind, FFPOOL_DAMAGE_FENCE);
	assert_int_equal(damage_of(last).overflowed, 8);
}

static void a_damaged_pool_refuses_changes_but_stays_readable(void **state)
{
	int fd = private_pool(.size = 4096);
	uint64_t sound = alloc_filled(fd, 64, 1), hit = alloc_filled(fd, 64, 2), cursor = 0;
	uint64_t *header = (uint64_t *)(map_pool(fd) + hit) - 1, original = *header;
	struct ffpool_op op = { .code = FFPOOL_OP_ALLOC };
	struct ffpool_block blocks[4];

	*header = UINT64_MAX;
	assert_fails(ffpool_free(fd, hit), EUCLEAN);
	assert_fails(ffpool_walk(fd, &cursor, blocks, 4), EUCLEAN);
	assert_true(holds(fd, hit, 64, 2));

	*header = original;
	assert_int_equal(damage_of(fd).offset, hit);
	assert_refused(fd, ffpool_alloc(fd, 8), EUCLEAN);
	assert_refused(fd, ffpool_alloc_wait(fd, 4000, FFPOOL_WAIT_FOREVER), EUCLEAN);
	assert_refused(fd, ffpool_free(fd, sound), EUCLEAN);
	assert_refused(fd, ffpool_resize(fd, sound, 8), EUCLEAN);
	assert_refused(fd, ffpool_write(fd, sound, 0, "x", 1), EUCLEAN);
	assert_refused(fd, ffpool_batch(fd, &op, 1) == 1 ? -op.error : 0, EUCLEAN);
	assert_true(holds(fd, sound, 64, 1));
}

static void damage_that_a_check_or_a_read_finds_ends_a_wait(void **state)
{
	for (int by_read = 0; by_read < 2; by_read++) {
		int fd = private_pool(.size = 4096);
		uint64_t block = alloc_filled(fd, 4000, 1);
		struct waiter waiter;

		start_waiter(&waiter, fd, 4000);
		*map_pool(fd) = 0;
		if (by_read)
			assert_true(holds(fd, block, 4000, 1));
		else
			damage_of(fd);
		assert_fails(join_waiter(&waiter), EUCLEAN);
	}
}

#define SIZE	(4 * KIB)

struct scribbler {
	uint64_t *words;
	uint64_t random;
	atomic_uint headers[16];	/* word numbers */
	atomic_uint calls, strikes;
	atomic_bool stop;
};

static uint64_t forge(uint64_t *random, uint64_t word, uint64_t other)
{
	switch (random_below(random, 6)) {
	case 0:
		return word ^ 1ULL << random_below(random, 64);
	case 1:
		return word ^ random_below(random, 8);
	case 2:
		return word + 8 * random_below(random, 32) - 128;
	case 3:
		return random_below(random, SIZE + 64);
	case 4:
		return other;
	default:
		return random_next(random);
	}
}

/* Most changes are put back at once, to strike between two reads of one header. */
static void scribble(void *argument)
{
	struct scribbler *scribbler = argument;
	uint64_t *random = &scribbler->random, *words = scribbler->words;

	while (!scribbler->stop) {
		unsigned int calls = scribbler->calls, slot = random_below(random, 16);
		size_t at = scribbler->headers[slot] + random_below(random, 8) / 3;
		uint64_t *word = words + (random_below(random, 8) ? at : random_below(random, SIZE / 8));
		uint64_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
		uint64_t forged = forge(random, old, words[scribbler->headers[slot ^ 1]]);

		scribbler->strikes++;
		for (int flips = random_below(random, 400); flips >= 0; flips--)
			__atomic_store_n(word, flips % 2 ? forged : old, __ATOMIC_RELAXED);
		if (!random_below(random, 4))
			__atomic_store_n(word, forged, __ATOMIC_RELAXED);
		while (scribbler->calls == calls && !scribbler->stop)
			sched_yield();
	}
}

static int64_t random_call(int fd, uint64_t *random, uint64_t *block)
{
	struct ffpool_request request = { .block = *block, .size = 1 + random_below(random, 300) };
	struct ffpool_block blocks[16];
	uint64_t cursor = *block;
	char bytes[300];
	int64_t result;

	switch (random_below(random, 16)) {
	case 0:
		return ffpool_read(fd, *block, 0, bytes, request.size);
	case 1:
		return ffpool_write(fd, *block, 0, pattern(1), request.size);
	case 2:
		return ffpool_walk(fd, &cursor, blocks, ARRAY_SIZE(blocks));
	case 3 ... 7:
		result = ffpool_free(fd, *block);
		break;
	case 8:
		request.align = 64;
		__attribute__((fallthrough));
	default:
		result = ffpool_resize_ext(fd, &request);
	}
	if (result >= 0)
		*block = result;
	return result;
}

/*
 * Gives whether the pool noticed. A forged length that ends at another header is
 * believed, and frees the blocks between: those may be @lost.
 */
static bool allocate_under_a_scribbler(int layout, uint64_t *random, unsigned long *lost)
{
	int fd = private_pool(.size = SIZE, .layout = layout), refusals = 0;
	struct scribbler scribbler = { .words = (void *)map_pool(fd), .random = random_next(random) };
	uint64_t blocks[16] = {}, header = info_of(fd).header;
	struct thread thread;
	char byte;

	for (int call = 0; call < 300 && refusals < 5; call++) {
		unsigned int slot = random_below(random, 16), strikes;
		int64_t result;

		if (call == 24)
			start_thread(&thread, scribble, &scribbler);
		result = random_call(fd, random, &blocks[slot]);
		if (result >= 0)
			assert_in_range(blocks[slot], 0, SIZE - 8);
		else if (result != -ENOSPC && result != -ENOENT && result != -ERANGE)
			assert_fails(result, EUCLEAN);
		refusals += result == -EUCLEAN;
		if (blocks[slot])
			scribbler.headers[slot] = (blocks[slot] - header) / 8;
		strikes = scribbler.strikes;
		scribbler.calls++;
		/* On a busy host, the other CPU might never get a turn. */
		while (call % 64 == 32 && scribbler.strikes == strikes)
			sched_yield();
	}
	scribbler.stop = true;
	join_thread(&thread);

	assert_int_equal(ffpool_stats(fd, &(struct ffpool_stats){}), 0);
	if (ffpool_check(fd, NULL)) {
		assert_in_range(damage_of(fd).offset, 0, SIZE + header);
		assert_fails(ffpool_alloc(fd, 8), EUCLEAN);
		refusals++;
	}
	for (int slot = 0; slot < 16; slot++) {
		int err = blocks[slot] ? ffpool_read(fd, blocks[slot], 0, &byte, 1) : 0;

		if (err)
			assert_fails(err, ENOENT);
		*lost += !!err;
	}
	unmap_all();
	assert_ok(ffpool_close(fd));
	return refusals;
}

static void random_overwrites_give_only_errors_and_harm_no_other_pool(void **state)
{
	int others[] = { module_pool(), private_pool(.size = SIZE) };
	unsigned long pools = rounds(200), damaged = 0, lost = 0;
	uint64_t random = seed(0);

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		alloc_filled(others[i], 4000, i);
	for (unsigned long i = 0; i < pools; i++)
		damaged += allocate_under_a_scribbler(i % FFPOOL_LAYOUTS, &random, &lost);
	print_message("# %lu of %lu pools were found damaged\n", damaged, pools);
	assert_int_not_equal(damaged, 0);
	assert_in_range(lost, 0, pools / 2);

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		assert_true(holds(others[i], 8, 4000, i));
		assert_ok(ffpool_free(others[i], 8));
		assert_empty(others[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_sound_pool_reports_no_damage),
		TEST(the_check_names_a_block_that_ran_over_its_end),
		TEST(the_check_finds_a_write_before_a_block_in_a_wide_header),
		TEST(the_check_finds_either_fencepost_overwritten),
		TEST(a_damaged_pool_refuses_changes_but_stays_readable),
		TEST(damage_that_a_check_or_a_read_finds_ends_a_wait),
		TEST(random_overwrites_give_only_errors_and_harm_no_other_pool),
	};

	return RUN_TESTS(tests);
}
