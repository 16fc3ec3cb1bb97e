// SPDX-License-Identifier: GPL-2.0-only
/* ffpool run: the tool becomes the program, so status and signals are its own. */
#include "cli/cli.h"
#include "cli/preload.h"
#include "malloc/env.h"

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cache", no_argument, NULL, 'c' },
		HELP_OPTION,
		{ }
	};
	bool cache = false;

	while (next_option(argc, argv, "+", options) != -1)
		cache = true;
	preload(MALLOC_LIBRARY, argv + optind);
	preload_setting(MALLOC_CACHE_ENV, cache ? "1" : NULL);
	preload_exec(argv + optind);
}

const struct command run_command = {
	.name = "run",
	.summary = "run a program with its malloc served by first fit",
	.usage = "[--cache] [--] COMMAND [ARG]...",
	.help = "Run COMMAND, and the programs that it starts, with ffpool's heap in place of\n"
		"the C library's malloc. No module is needed. The exit status is COMMAND's; 126\n"
		"if it cannot be run this way, and 127 if it is not found.\n"
		"\nOptions:\n"
		"  --cache  give each thread a cache of small blocks: faster, but placement is\n"
		"           no longer exact\n",
	.examples = "  ffpool run -- gcc -O2 -c hello.c\n"
		    "  ffpool run --cache -- xz -T4 big.tar\n",
	.run = run,
};
