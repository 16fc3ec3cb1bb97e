// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "common.h"

void row(const char *suite, const char *workload, const char *allocator, const char *metric,
	 double value)
{
	printf("%s\t%s\t%s\t%s\t%.*f\n", suite, workload, allocator, metric,
	       value == (int64_t)value ? 0 : 3, value);
	fflush(stdout);
}

/* Under QEMU's -icount, this counts instructions. */
uint64_t clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void *zeroed_array(size_t count, size_t size)
{
	void *array = calloc(count, size);

	if (!array)
		err(1, "%zu items of %zu bytes", count, size);
	return array;
}
