// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slowest single allocate and free that a search can find.
 *
 * The bottom of the pool holds the given number of smallest holes. Above them,
 * each round builds a stage, opens its holes in some order, and strikes:
 *
 *   decoys | pad | crowd | left | middle | right | crowd | decoys | top
 *
 * The pad pushes the site into the last leaf of the tree, where a descent passes
 * seven siblings on every level. The crowds fill that leaf with marks. Left and
 * right are to go cold as the tree's maxima, so that taking one, or freeing the
 * middle, repairs every level. Decoys fill the hot array with holes that almost
 * fit, spoil hints, and are evicted, which moves the bounds. A hill climb picks
 * the sizes, counts and orders, so it follows the index as that changes.
 */
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "bench.h"

#define ROUNDS		1500
#define MAX_RUN		80	/* holes in a run: more than can be hot */
#define GRANULE		8
#define LEAF		512
#define FANOUT		8
#define STAGE_BYTES	SZ_128K	/* of all that lies before the site */
#define SMALLEST	2	/* granules in a block */
#define STRIKES		4

enum run { LOW_DECOYS, LOW_CROWD, SITE, HIGH_CROWD, HIGH_DECOYS, RUNS };

/* Every gene may have any value. */
struct plan {
	struct {
		u8 count, len, turn, descending;
	} run[RUNS];
	u8 right_len, shift;
	u8 strike[STRIKES];
};

enum call { ALLOC, FREE, CALLS };

struct attack {
	struct ffpool *pool;
	struct rnd_state random;
	u64 site_end;
	u64 worst[CALLS], worst_of_round[CALLS];

	/* Holes to be, each with a used block after it. */
	struct {
		void *hole[MAX_RUN], *guard[MAX_RUN];
		int count;
	} run[RUNS];
	void *pad, *struck[STRIKES];
};

/* The best plans so far. They carry over, so each search starts from the one before. */
static struct plan champions[CALLS];

static void note(struct attack *attack, enum call call, u64 instructions)
{
	attack->worst[call] = max(attack->worst[call], instructions);
	attack->worst_of_round[call] = max(attack->worst_of_round[call], instructions);
}

static void *take(struct attack *attack, size_t len)
{
	struct ffpool *pool = attack->pool;
	size_t size = (len - 1) * GRANULE;
	void *ptr;

	note(attack, ALLOC, COUNT_ATOMIC(ptr = ffpool_alloc(pool, size)));
	REQUIRE(ptr);
	return ptr;
}

static void give(struct attack *attack, void **block)
{
	struct ffpool *pool = attack->pool;
	void *ptr = *block;
	int err;

	if (!ptr)
		return;
	note(attack, FREE, COUNT_ATOMIC(err = ffpool_free(pool, ptr)));
	REQUIRE(!err);
	*block = NULL;
}

/* A block from the top hole. A smallest one would land in a hole below, so it is cut down. */
static void *place(struct attack *attack, size_t len)
{
	void *ptr = take(attack, max_t(size_t, len, SMALLEST + 1));

	if (len == SMALLEST)
		REQUIRE(!ffpool_resize_in_place(attack->pool, ptr, GRANULE));
	return ptr;
}

/* In granules: around the smallest, a leaf's length, and the largest class. */
static size_t len_of(u8 gene)
{
	static const u8 lens[] = { 2, 3, 4, 5, 6, 8, 66, 120, 125, 126, 127, 128, 130, 132, 140, 150 };

	return lens[gene % ARRAY_SIZE(lens)];
}

static void add_hole(struct attack *attack, enum run run, size_t len)
{
	int i = attack->run[run].count++;

	attack->run[run].hole[i] = place(attack, len);
	attack->run[run].guard[i] = place(attack, SMALLEST);
}

static int holes_in(const struct plan *plan, enum run run)
{
	return plan->run[run].count % (run == LOW_CROWD || run == HIGH_CROWD ? 24 : MAX_RUN);
}

static void add_run(struct attack *attack, const struct plan *plan, enum run run, size_t len)
{
	while (attack->run[run].count < holes_in(plan, run))
		add_hole(attack, run, len);
}

static void build_stage(struct attack *attack, const struct plan *plan)
{
	size_t left = len_of(plan->run[SITE].len), right = len_of(plan->right_len);
	size_t crowd = holes_in(plan, LOW_CROWD) * 2 * SMALLEST, at;

	add_run(attack, plan, LOW_DECOYS, len_of(plan->run[LOW_DECOYS].len));

	attack->pad = place(attack, SMALLEST + 1);
	at = ffpool_offset(attack->pool, attack->pad);
	REQUIRE(!ffpool_resize_in_place(attack->pool, attack->pad, attack->site_end - at -
					(crowd + left + SMALLEST + right + plan->shift % 64) *
					GRANULE));

	add_run(attack, plan, LOW_CROWD, SMALLEST);
	add_hole(attack, SITE, left);
	add_hole(attack, SITE, right);
	add_run(attack, plan, HIGH_CROWD, SMALLEST);
	add_run(attack, plan, HIGH_DECOYS, len_of(plan->run[HIGH_DECOYS].len));
}

static void open_run(struct attack *attack, enum run run, bool descending)
{
	int i, count = attack->run[run].count;

	for (i = 0; i < count; i++)
		give(attack, &attack->run[run].hole[descending ? count - 1 - i : i]);
}

static void clear_stage(struct attack *attack)
{
	int run, i;

	for (i = 0; i < STRIKES; i++)
		give(attack, &attack->struck[i]);
	for (run = 0; run < RUNS; run++)
		while (attack->run[run].count)
			give(attack, &attack->run[run].guard[--attack->run[run].count]);
	give(attack, &attack->pad);
}

static void play_round(struct attack *attack, const struct plan *plan)
{
	int turn, run, i;

	memset(attack->worst_of_round, 0, sizeof(attack->worst_of_round));
	build_stage(attack, plan);
	for (turn = 0; turn < RUNS; turn++)
		for (run = 0; run < RUNS; run++)
			if (plan->run[run].turn % RUNS == turn)
				open_run(attack, run, plan->run[run].descending & 1);

	for (i = 0; i < STRIKES; i++) {
		if (plan->strike[i] >= 192)
			give(attack, &attack->run[SITE].guard[0]);
		else
			attack->struck[i] = take(attack, max_t(size_t, len_of(plan->strike[i]), 3));
	}
	clear_stage(attack);
}

static void climb(struct attack *attack, enum call call)
{
	struct plan plan, best = champions[call];
	u64 champion = 0, score = 0;
	int round, changes;

	for (round = 0; round < ROUNDS; round++) {
		/* After the champion's turn, start afresh a few times to leave its hill. */
		if (round && !(round % (ROUNDS / 3))) {
			prandom_bytes_state(&attack->random, &best, sizeof(best));
			score = 0;
		}
		plan = best;
		for (changes = round ? 1 + round % 4 : 0; changes--;)
			((u8 *)&plan)[random_below(&attack->random, sizeof(plan))] =
				prandom_u32_state(&attack->random);

		play_round(attack, &plan);
		if (attack->worst_of_round[call] >= score) {
			score = attack->worst_of_round[call];
			best = plan;
		}
		if (score > champion) {
			champion = score;
			champions[call] = best;
		}
		cond_resched();
	}
}

/* Then the holes at the bottom merge, in no order, and what they become is split again. */
static void churn(struct attack *attack, void **blocks, u32 holes)
{
	u32 i;

	for (i = 0; i < min(holes, 50000U); i++) {
		void **guard = &blocks[2 * scattered(i, holes) + 1];

		give(attack, guard);
		if (i % 4 == 3)
			*guard = take(attack, SMALLEST + random_below(&attack->random, 8));
	}
}

static void assail(struct attack *attack, void **blocks, u32 holes)
{
	struct ffpool_stats stats;
	u32 i;

	for (i = 0; i < 2 * holes; i++)
		blocks[i] = take(attack, SMALLEST);
	for (i = holes; i--;)
		give(attack, &blocks[2 * i]);
	ffpool_stats(attack->pool, &stats);
	REQUIRE(stats.holes == holes + 1);

	climb(attack, ALLOC);
	climb(attack, FREE);
	churn(attack, blocks, holes);
}

static int measure(struct seq_file *out, const char *suite, u32 holes, u64 site_end)
{
	struct ffpool_config config = { .size = site_end + STAGE_BYTES };
	struct attack *attack __free(kfree) = kzalloc(sizeof(*attack), GFP_KERNEL);
	void **blocks __free(kvfree) = kvcalloc(2 * holes, sizeof(*blocks), GFP_KERNEL);

	if (!attack || !blocks)
		return -ENOMEM;
	attack->pool = ffpool_create("bench", &config);
	if (IS_ERR(attack->pool))
		return PTR_ERR(attack->pool);
	attack->site_end = site_end;
	prandom_seed_state(&attack->random, holes + site_end);

	assail(attack, blocks, holes);
	ffpool_discard(attack->pool);
	if (!out)
		return 0;
	seq_printf(out, "%s\t%u\tffpool\tmax_instructions\t%llu\n", suite, holes,
		   max(attack->worst[ALLOC], attack->worst[FREE]));
	seq_printf(out, "%s\t%u\tffpool\tmax_alloc\t%llu\n", suite, holes, attack->worst[ALLOC]);
	seq_printf(out, "%s\t%u\tffpool\tmax_free\t%llu\n", suite, holes, attack->worst[FREE]);
	seq_printf(out, "%s\t%u\tffpool\tpool_kib\t%zu\n", suite, holes, config.size / SZ_1K);
	return 0;
}

/* The end of the smallest full tree that has room for the holes and the stage. */
static u64 tree_end(u32 holes)
{
	u64 end = LEAF;

	while (end < (u64)holes * 2 * SMALLEST * GRANULE + STAGE_BYTES)
		end *= FANOUT;
	return end;
}

int bench_holes(struct seq_file *out, void *unused)
{
	u32 holes;
	int err;

	/* A first search finds champions, so that the fewest holes face them too. */
	err = measure(NULL, NULL, 1000, tree_end(1000));
	for (holes = 1000; holes <= 1000000 && !err; holes *= 10)
		err = measure(out, "holes", holes, tree_end(holes));
	return err ?: measure(out, "holes-4G", 1000000, SZ_4G);
}
