// SPDX-License-Identifier: GPL-2.0-only
/*
 * The malloc family, passed on to the program's own allocator and queued.
 *
 * A free is queued before it is made and an allocation after, so that no
 * thread can report an address while it is still live in the queue.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "malloc/libc.h"
#include "queue.h"

struct allocator {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *ptr, size_t size);
	void *(*memalign)(size_t align, size_t size);
	void *(*aligned_alloc)(size_t align, size_t size);
	int (*posix_memalign)(void **result, size_t align, size_t size);
	void *(*valloc)(size_t size);
	void *(*pvalloc)(size_t size);
	void (*free)(void *ptr);
};

/*
 * The allocator after this library. It is looked up whole at the first call,
 * which comes before any thread: a later dlsym() would discard the text that
 * dlerror() owes the program.
 */
static const struct allocator *next(void)
{
	static struct allocator found;

	if (!found.free) {
		found.malloc = dlsym(RTLD_NEXT, "malloc");
		found.calloc = dlsym(RTLD_NEXT, "calloc");
		found.realloc = dlsym(RTLD_NEXT, "realloc");
		found.memalign = dlsym(RTLD_NEXT, "memalign");
		found.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
		found.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
		found.valloc = dlsym(RTLD_NEXT, "valloc");
		found.pvalloc = dlsym(RTLD_NEXT, "pvalloc");
		found.free = dlsym(RTLD_NEXT, "free");
	}
	return &found;
}

static void *queue(enum ring_kind kind, void *ptr, size_t size)
{
	if (ptr && queue_lock()) {
		queue_add_locked(kind, ptr, NULL, size);
		queue_unlock();
	}
	return ptr;
}

PUBLIC void *malloc(size_t size)
{
	return queue(RING_ALLOC, next()->malloc(size), size);
}

PUBLIC void *calloc(size_t count, size_t size)
{
	return queue(RING_ALLOC, next()->calloc(count, size), count * size);
}

PUBLIC void *memalign(size_t align, size_t size)
{
	return queue(RING_ALLOC, next()->memalign(align, size), size);
}

PUBLIC void *aligned_alloc(size_t align, size_t size)
{
	return queue(RING_ALLOC, next()->aligned_alloc(align, size), size);
}

PUBLIC void *valloc(size_t size)
{
	return queue(RING_ALLOC, next()->valloc(size), size);
}

PUBLIC void *pvalloc(size_t size)
{
	return queue(RING_ALLOC, next()->pvalloc(size), size);
}

PUBLIC int posix_memalign(void **result, size_t align, size_t size)
{
	int err = next()->posix_memalign(result, align, size);

	if (!err)
		queue(RING_ALLOC, *result, size);
	return err;
}

PUBLIC void free(void *ptr)
{
	next()->free(queue(RING_FREE, ptr, 0));
}

PUBLIC void free_sized(void *ptr, size_t size)
{
	free(ptr);
}

PUBLIC void free_aligned_sized(void *ptr, size_t align, size_t size)
{
	free(ptr);
}

/* This one both frees and allocates, so it runs under the queue's lock. */
PUBLIC void *realloc(void *old, size_t size)
{
	const struct allocator *allocator = next();
	void *ptr;

	if (!queue_lock())
		return allocator->realloc(old, size);
	ptr = allocator->realloc(old, size);
	if (ptr)
		queue_add_locked(old ? RING_RESIZE : RING_ALLOC, ptr, old, size);
	else if (old && !size)
		queue_add_locked(RING_FREE, old, NULL, 0);
	queue_unlock();
	return ptr;
}

PUBLIC void *reallocarray(void *old, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total)) {
		errno = ENOMEM;
		return NULL;
	}
	return realloc(old, total);
}
