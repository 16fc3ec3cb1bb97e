// SPDX-License-Identifier: GPL-2.0-only
/* The benchmarks that need a process in the VM, whose clock counts instructions. */
#include <fcntl.h>
#include <string.h>

#include "guest.h"

int bench_fd;

int64_t succeeded(int64_t result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, ffpool_strerror(result));
	return result;
}

int open_pool(uint64_t size)
{
	struct ffpool_create config = { .size = size };
	int fd = succeeded(ffpool_open(FFPOOL_DEVICE), FFPOOL_DEVICE);

	if (size)
		succeeded(ffpool_create(fd, &config), "create");
	return fd;
}

int main(int argc, char **argv)
{
	struct workload workload;
	int i;

	if (argc == 2 && !strcmp(argv[1], "library")) {
		measure_library();
		return 0;
	}
	if (argc < 3 || (strcmp(argv[1], "kernel") && strcmp(argv[1], "ioctl")))
		errx(2, "usage: bench-guest kernel|ioctl WORKLOAD...\n   or: bench-guest library");
	bench_fd = open("/dev/" BENCH_DEVICE, O_RDWR);
	if (bench_fd < 0)
		err(1, "/dev/" BENCH_DEVICE);

	for (i = 2; i < argc; i++) {
		workload_load(&workload, argv[i]);
		if (!strcmp(argv[1], "kernel"))
			measure_kernel(&workload);
		else
			measure_ioctl(&workload);
		trace_release(&workload.trace);
	}
	return 0;
}
