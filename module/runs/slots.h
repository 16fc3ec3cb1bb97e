/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Taking and freeing a slot. Nothing here takes a lock, so it serves an NMI too.
 *
 * Some distributions' kernels have UBSAN, and one check of a shift or a subscript
 * would cost these calls a stack frame. The masks that look needless spare them that.
 */
#ifndef FFR_SLOTS_H
#define FFR_SLOTS_H

#include "types.h"

static __always_inline const struct ffr_table *table_of(const struct ffr_runs *runs, ffr_id_t id)
{
	return &runs->table[id / 2 >> ID_UNIT_BITS];
}

static __always_inline unsigned long unit_of(ffr_id_t id)
{
	return id / 2 & (BIT(ID_UNIT_BITS) - 1);
}

static __always_inline struct ffr_run *run_of(const struct ffr_runs *runs, ffr_id_t id)
{
	return &table_of(runs, id)->run[unit_of(id)];
}

static __always_inline unsigned long run_address(const struct ffr_runs *runs, ffr_id_t id)
{
	return table_of(runs, id)->base + unit_of(id) * RUN_UNIT;
}

static __always_inline ffr_id_t id_of(const struct ffr_runs *runs, const struct ffr_table *table,
				      unsigned long unit)
{
	return ((table - runs->table) << ID_UNIT_BITS | unit) * 2;
}

/* The caller has compared @size with FFR_MAX_SIZE, and a subscript would do so again. */
static __always_inline unsigned long class_of_size(const struct ffr_runs *runs, size_t size)
{
	return *(runs->class_of + (size + 7) / 8) % RUN_CLASSES;
}

static __always_inline unsigned int class_of_word(unsigned long word)
{
	return word % RUN_CLASSES;
}

static __always_inline const struct ffr_kind *kind_of(const struct ffr_runs *runs,
						      unsigned long word)
{
	return &runs->kind[(u8)word];
}

/* The size of the slot that serves a request of up to FFR_MAX_SIZE. */
static __always_inline size_t ffr_slot_size(const struct ffr_runs *runs, size_t size)
{
	return runs->kind[class_of_size(runs, size)].size;
}

enum ffr_try { FFR_DONE, FFR_NONE, FFR_RACED };

/* One try at the lowest free slot, if the run is of this class. *@slot gets its bit's number. */
static __always_inline enum ffr_try try_slot(struct ffr_run *run, unsigned long class,
					     unsigned long *slot)
{
	unsigned long word = READ_ONCE(run->word), free = word & WORD_SLOTS;

	if (unlikely(!free || class_of_word(word ^ class)))
		return FFR_NONE;
	*slot = __ffs(free);
	return likely(ff_try_cmpxchg(&run->word, &word, (word + WORD_ONE) & ~BIT_MASK(*slot))) ?
	       FFR_DONE : FFR_RACED;
}

/* That slot, or NULL. Any @id is safe. */
static __always_inline void *take_slot(const struct ffr_runs *runs, ffr_id_t id, unsigned int class)
{
	enum ffr_try result;
	unsigned long slot;

	do {
		result = try_slot(run_of(runs, id), class, &slot);
	} while (result == FFR_RACED);
	if (result == FFR_NONE)
		return NULL;
	return (void *)(run_address(runs, id) + (slot - WORD_SLOT_SHIFT) * runs->kind[class].size);
}

/*
 * A slot for up to FFR_MAX_SIZE from the run that serves this CPU. False if that is
 * full, or if another call changed it at the same moment.
 */
static __always_inline bool ffr_take(struct ffr_runs *runs, size_t size, void **ptr)
{
	unsigned long class = class_of_size(runs, size), slot;
	/* Pairs with serve(). After a migration this is another CPU's run, which will do. */
	struct ffr_run *run = (void *)((unsigned long)&runs->no_run +
				       ff_this_cpu_acquire(runs->cpus, quick[class & (RUN_CLASSES - 1)]));
	/* A run's address never changes, so any mark that it ever had is right. */
	unsigned long mark = READ_ONCE(run->mark);

	if (unlikely(!(mark & 1) || try_slot(run, class, &slot) != FFR_DONE))
		return false;
	*ptr = (void *)(mark - 1 + (slot - WORD_SLOT_SHIFT) * runs->kind[class].size);
	return true;
}

/* Where an address lies in a run. */
struct ffr_place {
	const struct ffr_table *table;
	unsigned long unit;		/* the run's first */
	unsigned long offset;		/* from the run's start */
};

static __always_inline bool find_run(const struct ffr_runs *runs, const void *ptr,
				     struct ffr_place *found)
{
	/* Pairs with ffr_add_table_locked(). */
	const struct ffr_table *table = smp_load_acquire(&runs->newest);

	/* The newest table is the largest. Tables may overlap, but a run is in only one. */
	for (;; table--) {
		unsigned long at = (unsigned long)ptr - table->base, place, unit;

		if (likely(at < table->len)) {
			/* The device passes addresses that a user chose. */
			at = array_index_nospec(at, table->len);
			place = READ_ONCE(table->place[at / RUN_UNIT]);
			unit = at / RUN_UNIT + 1 - place;
			*found = (struct ffr_place){ table, unit, at - unit * RUN_UNIT };
			if (likely(place))
				return true;
		}
		if (!table->len)
			return false;
	}
}

/* Whether an address lies in a run. That changes only under the heap's lock. */
static __always_inline bool ffr_holds(const struct ffr_runs *runs, const void *ptr)
{
	struct ffr_place place;

	return find_run(runs, ptr, &place);
}

/*
 * Whether a live slot begins at @offset in a run with this @word, and its *@bit there.
 *
 * Let size * reciprocal be 2^32 + e, with 0 <= e < size. For an offset of
 * n * size + r, the product is n * 2^32 + n * e + r * reciprocal. A run is so short
 * that (n + 1) * e < reciprocal. So the high half is n, and the low half is below
 * the reciprocal just if r is 0. A spare has no slots.
 */
static __always_inline bool is_live_slot(const struct ffr_runs *runs, unsigned long word,
					 unsigned long offset, unsigned long *bit)
{
	const struct ffr_kind *kind = kind_of(runs, word);
	u64 product = (u64)offset * kind->reciprocal;

	if (unlikely((u32)product >= kind->reciprocal || (u32)(product >> 32) >= kind->slots))
		return false;
	*bit = (product >> 32) + WORD_SLOT_SHIFT;
	OPTIMIZER_HIDE_VAR(*bit);	/* or it is worked out early, and costs a register */
	return likely(!(word >> *bit % BITS_PER_LONG & 1));
}

/* The size of the live slot at @ptr, -EINVAL if there is none, or -ENOENT outside any run. */
static __always_inline long ffr_live_size(const struct ffr_runs *runs, const void *ptr)
{
	struct ffr_place place;
	unsigned long word, bit;

	if (unlikely(!find_run(runs, ptr, &place)))
		return -ENOENT;
	word = READ_ONCE(place.table->run[place.unit].word);
	return is_live_slot(runs, word, place.offset, &bit) ? kind_of(runs, word)->size : -EINVAL;
}

/* The slot is free, and its run is owed an ffr_settle(). */
#define FFR_UNSETTLED	1

/*
 * Free a slot. Gives 0, FFR_UNSETTLED, or an error as from ffr_live_size(). With
 * @once it gives up with -EAGAIN if another call changed the run at the same moment.
 */
static __always_inline int ffr_give(const struct ffr_runs *runs, const void *ptr, bool once)
{
	unsigned long word, bit, freed;
	struct ffr_place place;
	struct ffr_run *run;

	if (unlikely(!find_run(runs, ptr, &place)))
		return -ENOENT;
	run = &place.table->run[place.unit];
	word = READ_ONCE(run->word);
	for (;;) {
		if (!is_live_slot(runs, word, place.offset, &bit))
			return -EINVAL;
		OPTIMIZER_HIDE_VAR(bit);	/* or its two masks become one real instruction */
		freed = (word | BIT_MASK(bit)) - WORD_ONE;
		if (likely(ff_try_cmpxchg(&run->word, &word, freed)))
			return likely(freed & WORD_SETTLED) ? 0 : FFR_UNSETTLED;
		if (once)
			return -EAGAIN;
	}
}

#endif
