// SPDX-License-Identifier: GPL-2.0-only
/* What standard output can show. */
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"

#define MIN_WIDTH	20
#define MAX_WIDTH	4096

static bool wants_colour(void)
{
	return isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
	       strcmp(getenv("TERM") ?: "dumb", "dumb");
}

const char *colour(enum colour colour)
{
	static const char *const sequences[] = {
		[PLAIN] = "\033[0m", [BOLD] = "\033[1m", [DIM] = "\033[2m", [RED] = "\033[31m",
		[GREEN] = "\033[32m", [YELLOW] = "\033[33m", [BLUE] = "\033[34m",
	};
	static int wanted = -1;

	if (wanted < 0)
		wanted = wants_colour();
	return wanted ? sequences[colour] : "";
}

unsigned int terminal_width(void)
{
	unsigned long width = strtoul(getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize window;

	if (!width && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window))
		width = window.ws_col;
	if (!width)
		return 80;
	return width < MIN_WIDTH ? MIN_WIDTH : width > MAX_WIDTH ? MAX_WIDTH : width;
}
