/* SPDX-License-Identifier: GPL-2.0-only */
/* The small things that all layers use, from the kernel. tools/host/include has a process's. */
#ifndef FF_PRIMITIVES_H
#define FF_PRIMITIVES_H

#include <asm/byteorder.h>
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/err.h>
#include <linux/instruction_pointer.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/uaccess.h>

/* Headers are poisoned for KASAN: the heap's own access goes unchecked. */
#define __pool_access		__no_kasan_or_inline
#define pool_load(x)		__READ_ONCE(x)
#define pool_store(x, value)	__WRITE_ONCE(x, value)

/* Of a word that is not 0. */
static __always_inline unsigned long ff_high_bit(u64 word)
{
	return BITS_PER_LONG == 64 ? __fls(word) : (unsigned long)fls64(word) - 1;
}

/* These are on unsigned longs outside the pool, and fully ordered. */
#define FF_NMI_SAFE_ATOMICS	(IS_ENABLED(CONFIG_ARCH_HAVE_NMI_SAFE_CMPXCHG) || \
				 !IS_ENABLED(CONFIG_HAVE_NMI))

static __always_inline bool ff_try_cmpxchg(unsigned long *word, unsigned long *old, unsigned long new)
{
	return atomic_long_try_cmpxchg((atomic_long_t *)word, (long *)old, new);
}

static __always_inline unsigned long ff_fetch_or(unsigned long *word, unsigned long bits)
{
	return atomic_long_fetch_or(bits, (atomic_long_t *)word);
}

static __always_inline unsigned long ff_fetch_andnot(unsigned long *word, unsigned long bits)
{
	return atomic_long_fetch_andnot(bits, (atomic_long_t *)word);
}

/* A raw spinlock that is held with interrupts off. */
struct ff_lock {
	raw_spinlock_t raw;
	bool held;	/* kept only without SMP, where a trylock always succeeds */
};

#define ff_lock_init(lock)	raw_spin_lock_init(&(lock)->raw)
#define ff_assert_held(lock)	lockdep_assert_held(&(lock)->raw)

static __always_inline void ff_note_held(struct ff_lock *lock, bool held)
{
	if (IS_ENABLED(CONFIG_SMP))
		return;
	barrier();
	WRITE_ONCE(lock->held, held);
	barrier();
}

static __always_inline unsigned long ff_lock(struct ff_lock *lock) __acquires(&lock->raw)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock->raw, flags);
	ff_note_held(lock, true);
	return flags;
}

static __always_inline void ff_unlock(struct ff_lock *lock, unsigned long flags)
	__releases(&lock->raw)
{
	ff_note_held(lock, false);
	raw_spin_unlock_irqrestore(&lock->raw, flags);
}

/* For an NMI, which may have interrupted the holder. */
static __always_inline bool ff_trylock(struct ff_lock *lock, unsigned long *flags)
{
	if (READ_ONCE(lock->held) || raw_spin_is_locked(&lock->raw) ||
	    !raw_spin_trylock_irqsave(&lock->raw, *flags)) {
		cpu_relax();
		return false;
	}
	ff_note_held(lock, true);
	return true;
}

/* A lock that may sleep. */
struct ff_mutex {
	struct mutex mutex;	/* see its user */
};

#define ff_mutex_init(lock)		mutex_init(&(lock)->mutex)
#define ff_mutex_lock(lock)		mutex_lock(&(lock)->mutex)
#define ff_mutex_lock_killable(lock)	mutex_lock_killable(&(lock)->mutex)
#define ff_mutex_unlock(lock)		mutex_unlock(&(lock)->mutex)

/* A task may migrate at any time. The cache is right whichever CPU's part it uses. */
#define ff_cpu_number()			raw_smp_processor_id()
#define ff_per_cpu(cpus, number)	per_cpu_ptr(cpus, number)
/* Its writer uses a release. What is read next depends on the value, which orders that. */
#define ff_this_cpu_acquire(cpus, field)	READ_ONCE(raw_cpu_ptr(cpus)->field)

#endif
