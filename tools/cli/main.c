// SPDX-License-Identifier: GPL-2.0-only
/* The table of commands, their help and their options. */
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "cli/backend.h"

static const struct command *const commands[] = {
	&info_command, &stats_command, &check_command, &map_command, &shell_command,
	&replay_command, &size_command, &record_command, &import_command, &stress_command,
	&run_command, NULL
};

static const struct command *current_command;

static void print_overview(FILE *file)
{
	fputs("Usage: ffpool COMMAND [OPTION]... [ARG]...\n"
	      "Explore, test and size first-fit memory pools: those of the ffpool kernel\n"
	      "module, or with --local the same heap inside this process.\n"
	      "\nCommands:\n", file);
	for (size_t i = 0; commands[i]; i++)
		fprintf(file, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nOptions:\n"
	      "  -h, --help     show this help, or after a command its own\n"
	      "  -V, --version  show the version\n"
	      "\nExamples:\n"
	      "  ffpool shell --local --size 4K       watch blocks split and merge\n"
	      "  ffpool record -o ls.rep -- ls -l     record a program's heap calls\n"
	      "  ffpool size ls.rep                   learn what pool they need\n"
	      "  ffpool replay --size 1M ls.rep       run them in the kernel\n", file);
}

static void print_help(const struct command *command)
{
	printf("Usage: ffpool %s %s\n%s", command->name, command->usage, command->help);
	if (command->pool_options)
		printf("\n%s", pool_options_help);
	if (command->examples)
		printf("\nExamples:\n%s", command->examples);
}

/* A full disk must not pass for success. */
static int flush_stdout(int status)
{
	progress_end();
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	return status;
}

static _Noreturn void point_to_help(void)
{
	fprintf(stderr, "Try 'ffpool %s%s--help'.\n", current_command ? current_command->name : "",
		current_command ? " " : "");
	exit(EXIT_USAGE);
}

void usage_error(const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	say("%s", message);
	point_to_help();
}

/* getopt would take the size in "--grow 1G" for an operand. */
static void refuse_parted_size(const struct option *option, const char *next)
{
	uint64_t bytes;

	if (option->has_arg == optional_argument && !optarg && next && !parse_size(next, &bytes) &&
	    access(next, F_OK))
		usage_error("write --%s=%s, with no space", option->name, next);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	char *name = argv[0], with_help[64];
	int option, row = -1;

	/* getopt begins its messages with argv[0]. */
	argv[0] = "ffpool";
	snprintf(with_help, sizeof(with_help), "%sh", letters);
	option = getopt_long(argc, argv, with_help, options, &row);
	argv[0] = name;
	if (option == '?')
		point_to_help();
	if (option == 'h') {
		print_help(current_command);
		exit(flush_stdout(EXIT_SUCCESS));
	}
	if (row >= 0)
		refuse_parted_size(&options[row], argv[optind]);
	return option;
}

const char *only_operand(int argc, char **argv, const char *name)
{
	if (optind == argc && name)
		usage_error("%s needs a %s, or - for standard input", argv[0], name);
	if (optind + 1 < argc)
		usage_error("'%s' is one argument too many", argv[optind + 1]);
	return argv[optind];
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; commands[i]; i++)
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	if (name[0] == '-')
		usage_error("a command must come before '%s'", name);
	usage_error("'%s' is not a command", name);
}

int main(int argc, char **argv)
{
	const char *word = argv[argc > 0];

	if (!word) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
		puts("ffpool " FFPOOL_VERSION);
	} else if (strcmp(word, "--help") && strcmp(word, "-h") && strcmp(word, "help")) {
		current_command = find_command(word);
		return flush_stdout(current_command->run(argc - 1, argv + 1));
	} else if (argc > 2) {
		print_help(find_command(argv[2]));
	} else {
		print_overview(stdout);
	}
	return flush_stdout(EXIT_SUCCESS);
}
