// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "queue.h"

#define FULL_RING_PAUSE_US	200

static struct ring *ring;
static pthread_once_t attach_once = PTHREAD_ONCE_INIT;
static bool reader_gone;

/* On a page that is zero in a child, whichever call made the child. */
static pid_t *announced_pid;

/* Keeps out the calls that libc, the allocator or a signal handler make meanwhile. */
static __thread bool inside __attribute__((tls_model("initial-exec")));

static struct ring *map_ring(const char *path)
{
	struct ring *map;
	struct stat st;
	int fd;

	/* Once the reader has gone, the path may name another process's file. */
	if (stat(path, &st))
		return NULL;
	if (st.st_size != sizeof(*map)) {
		errno = ENOENT;
		return NULL;
	}
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	map = mmap(NULL, sizeof(*map), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (map == MAP_FAILED)
		return NULL;
	if (map->magic == RING_MAGIC)
		return map;
	munmap(map, sizeof(*map));
	errno = ENOENT;
	return NULL;
}

static void *map_page_wiped_on_fork(void)
{
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return page == MAP_FAILED || madvise(page, 1, MADV_WIPEONFORK) ? NULL : page;
}

static void attach(void)
{
	const char *program = getenv(RECORD_PROGRAM_ENV);
	const char *path = getenv(RECORD_RING_ENV);
	int cancel;

	if (!path || (program && fnmatch(program, program_invocation_short_name, 0)))
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	announced_pid = map_page_wiped_on_fork();
	if (announced_pid)
		ring = map_ring(path);
	if (!ring && errno != ENOENT)
		dprintf(STDERR_FILENO, "ffpool: %s is not recorded: %m\n", program_invocation_name);
	pthread_setcancelstate(cancel, NULL);
}

static bool reader_is_there(void)
{
	int err = pthread_mutex_trylock(&ring->reader);

	if (err == EOWNERDEAD)
		pthread_mutex_consistent(&ring->reader);
	if (!err || err == EOWNERDEAD)
		pthread_mutex_unlock(&ring->reader);
	return err == EBUSY;
}

static bool ring_is_full(void)
{
	return ring->head - __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE) >= RING_EVENTS;
}

static bool wait_for_room(void)
{
	int saved_errno = errno;
	int cancel;

	/* Sleeping is a cancellation point, and malloc must not be one. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	while (ring_is_full() && reader_is_there())
		usleep(FULL_RING_PAUSE_US);
	pthread_setcancelstate(cancel, NULL);
	errno = saved_errno;
	return !ring_is_full();
}

void queue_add_locked(enum ring_kind kind, const void *ptr, const void *old, size_t size)
{
	if (ring_is_full() && !wait_for_room()) {
		__atomic_store_n(&reader_gone, true, __ATOMIC_RELAXED);
		return;
	}
	ring->events[ring->head % RING_EVENTS] = (struct ring_event) {
		.address = (uintptr_t)ptr,
		.old_address = (uintptr_t)old,
		.size = size,
		.pid = *announced_pid,
		.kind = kind,
	};
	__atomic_store_n(&ring->head, ring->head + 1, __ATOMIC_RELEASE);
}

bool queue_lock(void)
{
	int saved_errno = errno;

	/* The dynamic linker allocates before there is an environment to read. */
	if (inside || (!ring && !environ) || __atomic_load_n(&reader_gone, __ATOMIC_RELAXED))
		return false;
	inside = true;
	pthread_once(&attach_once, attach);
	errno = saved_errno;
	if (!ring) {
		inside = false;
		return false;
	}
	if (pthread_mutex_lock(&ring->writer) == EOWNERDEAD)
		pthread_mutex_consistent(&ring->writer);
	if (!*announced_pid) {
		*announced_pid = getpid();
		queue_add_locked(RING_START, NULL, NULL, 0);
	}
	return true;
}

void queue_unlock(void)
{
	pthread_mutex_unlock(&ring->writer);
	inside = false;
}

/* Before main() can clear the environment, change its user or use up its files. */
static void __attribute__((constructor)) attach_early(void)
{
	if (queue_lock())
		queue_unlock();
}
