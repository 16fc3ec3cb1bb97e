// SPDX-License-Identifier: GPL-2.0-only
/*
 * `ffpool run` checks its own command, but cannot check what that starts. A sanitizer
 * that is linked into a program keeps its malloc, and no call comes to this library.
 * One that is a shared library loses it, and would crash or see nothing.
 */
#include <sys/syscall.h>
#include <unistd.h>

#include "env.h"
#include "sanitizer.h"

/* Each sanitizer that has a malloc defines this. */
size_t __sanitizer_get_allocated_size(const void *ptr) __attribute__((weak));

void refuse_sanitizer(void)
{
	static const char text[] = "ffpool: this program is built with a sanitizer, so "
				   MALLOC_LIBRARY " cannot be put in front of its malloc\n";

	if (!__sanitizer_get_allocated_size)
		return;
	/* It also stands in for write() and _exit(), and may not be ready for them. */
	syscall(SYS_write, STDERR_FILENO, text, sizeof(text) - 1);
	syscall(SYS_exit_group, EXIT_CANNOT_RUN);
}
