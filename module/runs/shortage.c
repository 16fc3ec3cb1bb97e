// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the pool is short of room. Then no run serves and none is kept, so every
 * run is full or listed, and each free that could help a request settles its run.
 */
#include "internal.h"

#define CPUS_PER_STEP	16

/* The list only grows, at its head. */
#define for_each_joined(cpu, runs)					\
	/* Pairs with ffr_join(). */					\
	for (cpu = smp_load_acquire(&(runs)->joined); cpu; cpu = cpu->next)

bool ffr_is_short(const struct ffr_runs *runs)
{
	return READ_ONCE(runs->is_short);
}

/* Whether a flush could find anything. */
bool ffr_keeps_any(const struct ffr_runs *runs)
{
	return READ_ONCE(runs->allowed);
}

/*
 * Call it after the heap was asked for room. The pool may yet grow by @headroom. It
 * is short from an eighth free until a quarter is. True if it needs a flush.
 */
bool ffr_review_room_locked(struct ffr_runs *runs, u64 headroom)
{
	u64 room = ffh_room(runs->heap) + headroom, size = ffh_size(runs->heap);
	bool is_short = runs->needy || room < (runs->is_short ? size / 4 : size / 8);

	ffr_update_share_locked(runs);
	if (is_short == runs->is_short)
		return false;
	WRITE_ONCE(runs->is_short, is_short);
	return is_short;
}

/* A request found no room. The pool is short at least until its ffr_end_need(). */
void ffr_begin_need(struct ffr_runs *runs)
{
	unsigned long flags = ff_lock(runs->heap_lock);

	runs->needy++;
	WRITE_ONCE(runs->is_short, true);
	ff_unlock(runs->heap_lock, flags);
}

void ffr_end_need(struct ffr_runs *runs)
{
	unsigned long flags = ff_lock(runs->heap_lock);

	runs->needy--;
	ff_unlock(runs->heap_lock, flags);
}

/* After a fork, the child has no request under way. */
void ffr_forget_needs(struct ffr_runs *runs)
{
	runs->needy = 0;
}

/* Give up one run that the CPU keeps, or at last its allowance. False after that. */
static bool flush_one(struct ffr_runs *runs, struct ffr_cpu *cpu)
{
	unsigned long flags = ff_lock(&cpu->lock), inner;
	bool more = cpu->kept;
	unsigned int class = 0;

	if (cpu->spare_lengths) {
		ffr_release_spare_locked(runs, cpu);
	} else if (more) {
		while (!cpu->serving[class])
			class++;
		ffr_retire_locked(runs, cpu, class);
	}
	if (!cpu->kept) {
		inner = ff_lock(runs->heap_lock);
		WRITE_ONCE(runs->allowed, runs->allowed - cpu->allowance);
		WRITE_ONCE(cpu->allowance, 0);
		ff_unlock(runs->heap_lock, inner);
		more = false;
	}
	ff_unlock(&cpu->lock, flags);
	return more;
}

/* During a need: give back all runs with no live slot. -EAGAIN if *@steps were too few. */
int ffr_flush(struct ffr_runs *runs, int *steps)
{
	unsigned int seen = 0;
	struct ffr_cpu *cpu;

	for_each_joined(cpu, runs) {
		if (!ffr_keeps_any(runs))
			break;
		*steps -= !(++seen % CPUS_PER_STEP);
		while (READ_ONCE(cpu->allowance) && *steps >= RELEASE_STEPS) {
			*steps -= RELEASE_STEPS;
			flush_one(runs, cpu);
		}
		if (READ_ONCE(cpu->allowance) || *steps < 0)
			return -EAGAIN;
	}
	return 0;
}

/* The same for a CPU that went offline, or a thread that ends. Its listed runs stay its own. */
void ffr_flush_cpu(struct ffr_runs *runs, unsigned int number)
{
	struct ffr_cpu *cpu = ff_per_cpu(runs->cpus, number);

	while (READ_ONCE(cpu->allowance) && flush_one(runs, cpu))
		;
}

/* A slot of the first listed run that has one. Those before it were taken by late calls. */
static void *steal_listed(struct ffr_runs *runs, struct ffr_cpu *cpu, unsigned int class, int *steps)
{
	void *slot = NULL;
	ffr_id_t id;

	do {
		unsigned long flags = ff_lock(&cpu->lock);

		id = cpu->listed[class];
		if (id) {
			slot = take_slot(runs, id, class);
			ffr_sort_locked(runs, cpu, id);
		}
		ff_unlock(&cpu->lock, flags);
	} while (id && !slot && --*steps > 0);
	return slot;
}

/*
 * A slot of any CPU's, NULL if there is none, or -EAGAIN as an ERR_PTR().
 *
 * A caller with steps to spare takes each CPU's lock, also for a list that looks
 * empty. Then either it sees a run that is being listed, or the free that lists it
 * sees that the caller is waiting.
 */
void *ffr_steal(struct ffr_runs *runs, size_t size, int *steps, bool may_lock)
{
	unsigned int class = class_of_size(runs, size), seen = 0;
	void *slot = NULL, *none = NULL;
	struct ffr_cpu *cpu;

	for_each_joined(cpu, runs) {
		/* Pairs with list_run() and unlist_run(). */
		ffr_id_t listed = smp_load_acquire(&cpu->listed[class]);

		/* Pairs with serve(). */
		slot = take_slot(runs, smp_load_acquire(&cpu->serving[class]), class);
		if (!slot && may_lock && (listed || *steps > FFH_BOUNDED_STEPS))
			slot = steal_listed(runs, cpu, class, steps);
		if (!slot && !may_lock && listed) {
			slot = take_slot(runs, listed, class);
			ffr_settle_later(runs, (void *)run_address(runs, listed));
			none = ERR_PTR(-EAGAIN);
		}
		if (slot)
			return slot;
		*steps -= !(++seen % CPUS_PER_STEP);
		if (*steps <= 0 && (cpu->next || READ_ONCE(cpu->listed[class])))
			return ERR_PTR(-EAGAIN);
	}
	return none;
}

/* For a fork, which must find no lock held. NULL if that CPU has not joined. */
struct ff_lock *ffr_cpu_lock(struct ffr_runs *runs, unsigned int number)
{
	struct ffr_cpu *cpu = ff_per_cpu(runs->cpus, number);

	/* Pairs with ffr_join(). */
	return smp_load_acquire(&cpu->joined) ? &cpu->lock : NULL;
}
