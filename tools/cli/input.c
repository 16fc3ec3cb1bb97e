// SPDX-License-Identifier: GPL-2.0-only
/* Files that the user names for reading. */
#include <string.h>
#include <sys/stat.h>

#include "cli/cli.h"

const char *input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

FILE *input_open(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	struct stat status;

	if (!file || fstat(fileno(file), &status))
		die("cannot read %s: %m", input_name(path));
	if (S_ISDIR(status.st_mode))
		die("cannot read %s: it is a directory", input_name(path));
	return file;
}

static void show_progress(uint64_t ops)
{
	progress("operations read", ops, 0);
}

void input_trace(struct trace *trace, const char *path)
{
	FILE *file = input_open(path);
	struct text_error error;

	if (trace_read(trace, file, &error, show_progress))
		die_at_line(input_name(path), &error);
	progress_end();
	if (!trace->count)
		say("%s has no operations", input_name(path));
	if (file != stdin)
		fclose(file);
}
