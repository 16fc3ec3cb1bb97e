// SPDX-License-Identifier: GPL-2.0-only
/* Everything that goes to standard error. */
#include <errno.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "cli/cli.h"

#define PROGRESS_DELAY_NS	500000000
#define PROGRESS_PERIOD_NS	100000000

static int progress_width;

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void progress(const char *what, uint64_t done, uint64_t total)
{
	static uint64_t due;
	uint64_t now = now_ns();
	char line[80];

	if (!due)
		due = isatty(STDERR_FILENO) ? now + PROGRESS_DELAY_NS : UINT64_MAX;
	if (now < due)
		return;
	due = now + PROGRESS_PERIOD_NS;
	if (total)
		snprintf(line, sizeof(line), "%s: %.0f%%", what, 100.0 * done / total);
	else
		snprintf(line, sizeof(line), "%s: %" PRIu64, what, done);
	progress_width = fprintf(stderr, "\r%-*s", progress_width, line) - 1;
}

void progress_end(void)
{
	if (progress_width > 0)
		fprintf(stderr, "\r%*s\r", progress_width, "");
	progress_width = 0;
}

static __attribute__((format(printf, 1, 0))) void vsay(const char *format, va_list args)
{
	int error = errno;

	/* Where both streams go to one place, keep them in order. */
	fflush(stdout);
	flockfile(stderr);
	progress_end();
	fputs("ffpool: ", stderr);
	errno = error;
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	funlockfile(stderr);
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsay(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsay(format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

void die_at_line(const char *name, const struct text_error *error)
{
	if (!error->line)
		die("%s: %s", name, error->cause);
	die("%s:%" PRIu64 ": %s", name, error->line, error->cause);
}

void *must(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}
