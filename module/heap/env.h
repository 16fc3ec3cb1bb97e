/* SPDX-License-Identifier: GPL-2.0-only */
/* All that the heap needs from its surroundings: the kernel's, or a host's stand-ins. */
#ifndef FFH_ENV_H
#define FFH_ENV_H

#ifdef __KERNEL__

#include <asm/byteorder.h>
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>

/* Headers and free payloads are poisoned: the heap's own access goes unchecked. */
#define __pool_access		__no_kasan_or_inline
#define pool_load(x)		__READ_ONCE(x)
#define pool_store(x, value)	__WRITE_ONCE(x, value)
#define pool_cmpxchg(p, old, new) (arch_cmpxchg64(p, old, new) == (old))

#else

#include <endian.h>
#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef __u8 u8;
typedef __u32 u32;
typedef __u64 u64;

#define U32_MAX			0xffffffffU
#define BIT_ULL(n)		(1ULL << (n))
#define noinline		__attribute__((__noinline__))
#define likely(x)		__builtin_expect(!!(x), 1)
#define unlikely(x)		__builtin_expect(!!(x), 0)
#define OPTIMIZER_HIDE_VAR(x)	__asm__("" : "+r"(x))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define min(a, b)		({ __auto_type _a = (a); __auto_type _b = (b); _a < _b ? _a : _b; })
#define max(a, b)		({ __auto_type _c = (a); __auto_type _d = (b); _c > _d ? _c : _d; })
#define round_down(x, to)	((x) & ~((__typeof__(x))(to) - 1))
#define round_up(x, to)		round_down((x) + (to) - 1, to)
#define is_power_of_2(x)	(__builtin_popcountll(x) == 1)
#define __ffs64(x)		((unsigned long)(unsigned int)__builtin_ctzll(x))
#define fls64(x)		((63 ^ __builtin_clzll(x)) + 1)	/* never of 0 */

#define le64_to_cpu(x)		le64toh(x)
#define cpu_to_le64(x)		htole64(x)

#define ERR_PTR(error)		((void *)(long)(error))
#define PTR_ERR(ptr)		((long)(ptr))
#define IS_ERR(ptr)		unlikely((unsigned long)(ptr) >= -4095UL)

#ifdef __SANITIZE_THREAD__
#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#else
#define READ_ONCE(x)		(*(const volatile __typeof__(x) *)&(x))
#define WRITE_ONCE(x, value)	(*(volatile __typeof__(x) *)&(x) = (value))
#endif
/* Each use names the release that it pairs with. */
#define smp_load_acquire(p)	__atomic_load_n(p, __ATOMIC_ACQUIRE)
/* And the other way round. */
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

#define __pool_access		__always_inline
#define pool_load(x)		READ_ONCE(x)
#define pool_store(x, value)	WRITE_ONCE(x, value)
#define pool_cmpxchg(p, old, new) __sync_bool_compare_and_swap(p, old, new)

#endif /* __KERNEL__ */

#include <uapi/ffpool.h>

#endif
