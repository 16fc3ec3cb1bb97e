/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The small things that all layers use, in a process. module/linux has the kernel's.
 * As in glibc, a process with one thread takes no lock and needs no atomic operation.
 */
#ifndef FF_PRIMITIVES_H
#define FF_PRIMITIVES_H

#include <endian.h>
#include <limits.h>
#include <linux/bits.h>
#include <linux/err.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#define U32_MAX			UINT32_MAX
#define U64_MAX			(~0ULL)
#define PAGE_SIZE		((unsigned long)getpagesize())
#define _RET_IP_		0UL
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define container_of(ptr, type, member)	((type *)((char *)(ptr) - offsetof(type, member)))

/* Each use has variables of its own, so that these can nest. */
#define pick_as(a, b, op, n)	({ __auto_type _a##n = (a); __auto_type _b##n = (b); \
				   _a##n op _b##n ? _a##n : _b##n; })
#define pick(a, b, op, n)	pick_as(a, b, op, n)
#define min(a, b)		pick(a, b, <, __COUNTER__)
#define max(a, b)		pick(a, b, >, __COUNTER__)
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define round_down(x, to)	((x) & ~((__typeof__(x))(to) - 1))
#define round_up(x, to)		round_down((x) + (__typeof__(x))(to) - 1, to)

/* None of these takes 0. */
#define __ffs(x)		((unsigned long)(unsigned int)__builtin_ctzl(x))
#define __ffs64(x)		((unsigned long)(unsigned int)__builtin_ctzll(x))
#define ff_high_bit(x)		((unsigned long)(unsigned int)(63 ^ __builtin_clzll(x)))
#define ilog2(x)		ff_high_bit(x)

#define hweight64(x)		((unsigned long)__builtin_popcountll(x))
#define hweight_long(x)		((unsigned long)__builtin_popcountl(x))
#define le64_to_cpu(x)		le64toh(x)

/* A process has no secret from itself, no user space, and may always sleep. */
#define array_index_nospec(index, size)	((void)(size), (index))
#define put_user(value, ptr)	(*(ptr) = (value), 0)
#define might_sleep()		do { } while (0)

static __always_inline u64 ror64(u64 word, unsigned int shift)
{
	return word >> (shift & 63) | word << (-shift & 63);
}

#ifdef __SANITIZE_THREAD__
#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
/* It does not model fences. They order only what is read and written once anyway. */
#define FF_FENCE(order)		__atomic_signal_fence(order)
#else
#define READ_ONCE(x)		(*(const volatile __typeof__(x) *)&(x))
#define WRITE_ONCE(x, value)	(*(volatile __typeof__(x) *)&(x) = (value))
#define FF_FENCE(order)		__atomic_thread_fence(order)
#endif
/* Each use names what it pairs with. */
#define smp_load_acquire(p)	__atomic_load_n(p, __ATOMIC_ACQUIRE)
/* Likewise. */
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
/* Likewise. */
#define smp_rmb()		FF_FENCE(__ATOMIC_ACQUIRE)
/* Likewise. */
#define smp_wmb()		FF_FENCE(__ATOMIC_RELEASE)
/* Likewise. */
#define smp_mb()		FF_FENCE(__ATOMIC_SEQ_CST)

#define __pool_access		__always_inline
#define pool_load(x)		READ_ONCE(x)
#define pool_store(x, value)	WRITE_ONCE(x, value)

typedef struct {
	long counter;
} atomic_long_t;

#define atomic_long_read(v)	__atomic_load_n(&(v)->counter, __ATOMIC_RELAXED)
#define atomic_long_add(n, v)	((void)__atomic_fetch_add(&(v)->counter, n, __ATOMIC_RELAXED))
#define atomic_long_sub(n, v)	((void)__atomic_fetch_sub(&(v)->counter, n, __ATOMIC_RELAXED))

/* No call of a pool starts a thread, so this holds from the call's start to its end. */
#define ff_alone()		likely(__libc_single_threaded)
#define FF_NMI_SAFE_ATOMICS	true

static __always_inline bool ff_try_cmpxchg(unsigned long *word, unsigned long *old, unsigned long new)
{
	if (!ff_alone())
		return __atomic_compare_exchange_n(word, old, new, false, __ATOMIC_SEQ_CST,
						   __ATOMIC_RELAXED);
	*word = new;
	return true;
}

static __always_inline unsigned long ff_fetch_or(unsigned long *word, unsigned long bits)
{
	unsigned long old = READ_ONCE(*word);

	while (!ff_try_cmpxchg(word, &old, old | bits))
		;
	return old;
}

static __always_inline unsigned long ff_fetch_andnot(unsigned long *word, unsigned long bits)
{
	unsigned long old = READ_ONCE(*word);

	while (!ff_try_cmpxchg(word, &old, old & ~bits))
		;
	return old;
}

struct ff_lock {
	pthread_mutex_t mutex;
};

#define ff_lock_init(lock)	((lock)->mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP)
#define ff_assert_held(lock)	((void)(lock))
#define ff_lock_always(lock)	pthread_mutex_lock(&(lock)->mutex)
#define ff_unlock_always(lock)	pthread_mutex_unlock(&(lock)->mutex)

static __always_inline unsigned long ff_lock(struct ff_lock *lock)
{
	if (!ff_alone())
		ff_lock_always(lock);
	return 0;
}

static __always_inline void ff_unlock(struct ff_lock *lock, unsigned long flags)
{
	if (!ff_alone())
		ff_unlock_always(lock);
}

static __always_inline bool ff_trylock(struct ff_lock *lock, unsigned long *flags)
{
	*flags = 0;
	return ff_alone() || !pthread_mutex_trylock(&lock->mutex);
}

struct ff_mutex {
	pthread_mutex_t mutex;
};

#define ff_mutex_init(lock)		ff_lock_init(lock)
#define ff_mutex_lock(lock)		ff_lock_always(lock)
#define ff_mutex_lock_killable(lock)	ff_lock_always(lock)
#define ff_mutex_unlock(lock)		ff_unlock_always(lock)

/*
 * A thread stands for a CPU, and has a number from its first need of one until it
 * ends. Until then it has 0, which serves nothing. Threads beyond the last share.
 */
#define FF_MAX_CPUS	64

/* Initial-exec, because the other models allocate. */
extern __thread unsigned int host_thread_number __attribute__((__tls_model__("initial-exec")));
unsigned int host_number_thread(void);

#define ff_cpu_number()			(host_thread_number ?: host_number_thread())
#define ff_per_cpu(cpus, number)	(&(cpus)[number])
/* Its writer uses a release. */
#define ff_this_cpu_acquire(cpus, field) smp_load_acquire(&(cpus)[host_thread_number].field)

#endif
