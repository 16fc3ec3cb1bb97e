// SPDX-License-Identifier: GPL-2.0-only
/*
 * A run's way between serving, full, listed and spare. Its owner's lock is held,
 * but others go on taking and freeing its slots. So each change of its bias is a
 * compare-and-swap too, and what that saw decides the run's list.
 */
#include "internal.h"

#define BIAS_SERVING	128
#define BIAS_LISTED	127

/* Every so many requests that got no run, another class gives up its own. */
#define REFUSALS_PER_TURN	32

static __always_inline long bias_full(const struct ffr_kind *kind)
{
	return BIAS_SERVING - kind->slots;
}

static __always_inline unsigned long all_slots(const struct ffr_kind *kind)
{
	return (BIT(kind->slots) - 1) << WORD_SLOT_SHIFT;
}

/* Runs take turns, so that each has gathered free slots by the time that it serves. */
static __always_inline void list_run(struct ffr_runs *runs, ffr_id_t *first, ffr_id_t id)
{
	struct ffr_run *run = run_of(runs, id), *head = run_of(runs, *first);

	if (!*first) {
		WRITE_ONCE(run->next, id);
		WRITE_ONCE(run->previous, id);
		/* Pairs with ffr_steal(). */
		smp_store_release(first, id);
		return;
	}
	WRITE_ONCE(run->next, *first);
	WRITE_ONCE(run->previous, head->previous);
	WRITE_ONCE(run_of(runs, head->previous)->next, id);
	WRITE_ONCE(head->previous, id);
}

static __always_inline void unlist_run(struct ffr_runs *runs, ffr_id_t *first, ffr_id_t id)
{
	struct ffr_run *run = run_of(runs, id);

	WRITE_ONCE(run_of(runs, run->previous)->next, run->next);
	WRITE_ONCE(run_of(runs, run->next)->previous, run->previous);
	if (*first == id)
		/* Pairs with ffr_steal(). */
		smp_store_release(first, run->next == id ? 0 : run->next);
	WRITE_ONCE(run->next, 0);
}

/* Make a run full, listed or spare, as its slots are now. @bias is the one that it has. */
static __always_inline void sort_run(struct ffr_runs *runs, struct ffr_cpu *cpu, ffr_id_t id,
				     long bias)
{
	struct ffr_run *run = run_of(runs, id);
	unsigned long word = READ_ONCE(run->word), sorted, free;
	const struct ffr_kind *kind = kind_of(runs, word);
	unsigned int class = class_of_word(word);
	bool empty;

	ff_assert_held(&cpu->lock);
	do {
		free = word & WORD_SLOTS;
		empty = free == all_slots(kind);
		sorted = empty ? spare_word(kind->units) :
				 word + ((free ? BIAS_LISTED : bias_full(kind)) - bias) * WORD_ONE;
	} while (unlikely(!ff_try_cmpxchg(&run->word, &word, sorted)));

	if (run->next && (empty || !free))
		unlist_run(runs, &cpu->listed[class], id);
	else if (!run->next && free && !empty)
		list_run(runs, &cpu->listed[class], id);
	if (empty) {
		cpu->held[class] -= kind->slots;
		ffr_keep_locked(runs, cpu, id, kind->units);
	}
}

/* For a run of this CPU that is full or listed. */
void ffr_sort_locked(struct ffr_runs *runs, struct ffr_cpu *cpu, ffr_id_t id)
{
	struct ffr_run *run = run_of(runs, id);

	sort_run(runs, cpu, id, run->next ? BIAS_LISTED : bias_full(kind_of(runs, READ_ONCE(run->word))));
}

/* Let the run that serves a class stop doing so. */
void ffr_retire_locked(struct ffr_runs *runs, struct ffr_cpu *cpu, unsigned int class)
{
	ffr_id_t id = cpu->serving[class];

	WRITE_ONCE(cpu->serving[class], 0);
	WRITE_ONCE(cpu->quick[class], 0);
	WRITE_ONCE(run_of(runs, id)->mark, 0);
	cpu->kept -= kind_of(runs, READ_ONCE(run_of(runs, id)->word))->units;
	sort_run(runs, cpu, id, BIAS_SERVING);
}

static __always_inline void *serve(struct ffr_runs *runs, struct ffr_cpu *cpu, unsigned int class,
				   ffr_id_t id)
{
	struct ffr_run *run = run_of(runs, id);

	WRITE_ONCE(run->mark, run_address(runs, id) + 1);
	/* Pairs with ffr_take(). */
	smp_store_release(&cpu->quick[class], (unsigned long)run - (unsigned long)&runs->no_run);
	/* Pairs with ffr_steal(), which goes on to read the run's table. */
	smp_store_release(&cpu->serving[class], id);
	return take_slot(runs, id, class);
}

static __always_inline void *serve_listed(struct ffr_runs *runs, struct ffr_cpu *cpu,
					  unsigned int class, int *steps)
{
	ffr_id_t id = cpu->listed[class];
	struct ffr_run *run = run_of(runs, id);
	unsigned long word = READ_ONCE(run->word);
	void *slot;

	if (unlikely(!ffr_afford_locked(runs, cpu, kind_of(runs, word)->units, steps))) {
		slot = take_slot(runs, id, class);
		ffr_sort_locked(runs, cpu, id);
		return slot;
	}
	unlist_run(runs, &cpu->listed[class], id);
	while (!ff_try_cmpxchg(&run->word, &word, word + (BIAS_SERVING - BIAS_LISTED) * WORD_ONE))
		;
	return serve(runs, cpu, class, id);
}

/* A new run at most doubles what its class has, so that its unused slots matter little. */
static unsigned int choose_kind(const struct ffr_runs *runs, const struct ffr_cpu *cpu,
				unsigned int class)
{
	unsigned int kind = class + (RUN_GRADES - 1) * RUN_CLASSES;

	while (kind != class && (runs->kind[kind].slots > cpu->held[class] ||
				 4UL * runs->kind[kind].units > READ_ONCE(runs->share)))
		kind -= RUN_CLASSES;
	return kind;
}

/* A program's sizes change. If idle classes have the whole allowance, they must give way. */
static void take_turns(struct ffr_runs *runs, struct ffr_cpu *cpu, int *steps)
{
	unsigned int first = ++cpu->refusals / REFUSALS_PER_TURN * 7, i;

	if (cpu->refusals % REFUSALS_PER_TURN || *steps < 3 * RELEASE_STEPS)
		return;
	for (i = 0; i < RUN_CLASSES; i++) {
		if (cpu->serving[(first + i) % RUN_CLASSES]) {
			*steps -= RELEASE_STEPS;
			return ffr_retire_locked(runs, cpu, (first + i) % RUN_CLASSES);
		}
	}
}

static noinline void *serve_fresh(struct ffr_runs *runs, struct ffr_cpu *cpu, unsigned int class,
				  struct ffr_effort *effort)
{
	unsigned int best = choose_kind(runs, cpu, class), kind, grade;
	ffr_id_t id = 0;

	if (ffr_is_short(runs))
		return NULL;
	/* Any grade will do, if a spare has its length. The longer ones come first. */
	for (grade = 0; grade < RUN_GRADES && !id; grade++) {
		kind = (best + grade * RUN_CLASSES) % ARRAY_SIZE(runs->kind);
		if (cpu->spare_lengths & BIT_ULL(runs->kind[kind].units))
			id = ffr_take_spare_locked(runs, cpu, runs->kind[kind].units);
	}
	if (!id) {
		kind = best;
		if (runs->kind[kind].units > READ_ONCE(runs->share))
			return NULL;
		id = ffr_new_run_locked(runs, cpu, runs->kind[kind].units, effort);
	}
	if (!id) {
		take_turns(runs, cpu, &effort->steps);
		return NULL;
	}
	cpu->held[class] += runs->kind[kind].slots;
	/* Pairs with settle(), which goes on to read the owner. */
	smp_store_release(&run_of(runs, id)->word,
			  all_slots(&runs->kind[kind]) + BIAS_SERVING * WORD_ONE + kind);
	return serve(runs, cpu, class, id);
}

/* Let another run serve this CPU, and take a slot of it. NULL if the heap should serve instead. */
void *ffr_refill(struct ffr_runs *runs, size_t size, struct ffr_effort *effort)
{
	unsigned int class = class_of_size(runs, size);
	struct ffr_cpu *cpu = ffr_join(runs);
	unsigned long flags = ff_lock(&cpu->lock);
	/* An interrupt may have come first. */
	void *slot = take_slot(runs, cpu->serving[class], class);

	if (likely(!slot)) {
		if (cpu->serving[class])
			ffr_retire_locked(runs, cpu, class);
		slot = cpu->listed[class] ? serve_listed(runs, cpu, class, &effort->steps) :
					    serve_fresh(runs, cpu, class, effort);
	}
	ff_unlock(&cpu->lock, flags);
	return slot;
}

/* Put a run on its right list. It may have changed hands since, or be gone. */
static __always_inline void settle(struct ffr_runs *runs, ffr_id_t id)
{
	const u16 *owner = &table_of(runs, id)->owner[unit_of(id)];
	unsigned int number = READ_ONCE(*owner), class;
	struct ffr_cpu *cpu = ff_per_cpu(runs->cpus, number);
	unsigned long flags = ff_lock(&cpu->lock);

	/* Pairs with serve_fresh(). While the run is this CPU's, only its lock lets it go. */
	class = class_of_word(smp_load_acquire(&run_of(runs, id)->word));
	if (class && READ_ONCE(*owner) == number && cpu->serving[class] != id)
		ffr_sort_locked(runs, cpu, id);
	ff_unlock(&cpu->lock, flags);
}

/* The run of a @slot that was just freed. Another free may have seen to it, and it may be gone. */
void ffr_settle(struct ffr_runs *runs, const void *slot)
{
	struct ffr_place place;

	if (!find_run(runs, slot, &place))
		return;
	smp_rmb();	/* pairs with mark_units(): the owner is set first */
	settle(runs, id_of(runs, place.table, place.unit));
}

/* For an NMI, which cannot take the lock: leave that to ffr_settle_next(). */
void ffr_settle_later(struct ffr_runs *runs, const void *slot)
{
	struct ffr_place place;

	if (find_run(runs, slot, &place))
		ffh_set_add(place.table->unsettled, place.unit);
}

static ffr_id_t take_unsettled_locked(struct ffr_runs *runs)
{
	struct ffr_table *table;
	unsigned long unit;

	ff_assert_held(runs->heap_lock);
	for (table = runs->newest; table->unsettled; table--)
		if (ffh_set_take(table->unsettled, &unit))
			return id_of(runs, table, unit);
	return 0;
}

/*
 * False if no run was left for later. A caller may be held up with the run that it
 * took, so the next one settles that same run instead of taking another.
 */
bool ffr_settle_next(struct ffr_runs *runs)
{
	unsigned long flags = ff_lock(runs->heap_lock), turn = runs->settled;
	ffr_id_t id = runs->settling ?: take_unsettled_locked(runs);

	runs->settling = id;
	ff_unlock(runs->heap_lock, flags);
	if (!id)
		return false;
	settle(runs, id);

	flags = ff_lock(runs->heap_lock);
	if (runs->settled == turn) {
		runs->settled++;
		runs->settling = 0;
	}
	ff_unlock(runs->heap_lock, flags);
	return true;
}
