// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/preload-sanitizer.h"
#include "cli/preload.h"
#include "malloc/env.h"
#include "record/ring.h"

#define EXIT_NOT_FOUND	127
#define MAX_SCRIPTS	5	/* that may interpret each other, as in the kernel */

union file_start {
	ElfW(Ehdr) elf;
	char text[256];
};

void preload_setting(const char *name, const char *value)
{
	if (value ? setenv(name, value, 1) : unsetenv(name))
		die("cannot set %s: %m", name);
}

/* The real path of @library in @directory/@below, or NULL. */
static char *look_for(const char *library, const char *directory, const char *below)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/%s", *below == '/' ? "" : directory, below, library);
	return realpath(path, NULL);
}

static char *find_library(const char *library)
{
	char self[PATH_MAX], *directory, *path;

	if (!realpath("/proc/self/exe", self))
		die("cannot find this program's directory: /proc/self/exe: %m");
	directory = dirname(self);
	path = look_for(library, directory, ".") ?: look_for(library, directory, PRELOAD_DIR);
	if (!path)
		die("%s is neither in %s nor in %s from there: install ffpool again", library,
		    directory, PRELOAD_DIR);
	return path;
}

/* Puts @entry into the list in @name, after its first @skip bytes. */
static void insert_into_list(const char *name, const char *entry, int skip)
{
	const char *old = getenv(name) ?: "";
	char *list;

	if (asprintf(&list, "%.*s%s%s%s%s", skip, old, skip ? ":" : "", entry,
		     !skip && *old ? ":" : "", old + skip) < 0)
		must(NULL);
	preload_setting(name, list);
	free(list);
}

/* Under `ffpool record`, its library stays first: it passes the calls on. */
static int recorder_in_front(void)
{
	const char *list = getenv("LD_PRELOAD") ?: "";
	size_t first = strcspn(list, ": ");

	return memmem(list, first, RECORD_LIBRARY, strlen(RECORD_LIBRARY)) ? first : 0;
}

/* Neither list has a way to quote, but only LD_PRELOAD is also split at spaces. */
static void add_library(const char *library)
{
	char *path = find_library(library);
	bool has_space = strchr(path, ' ');
	const char *bad = strpbrk(path, has_space ? ":$;" : ":$");

	if (bad)
		die("the dynamic linker cannot load %s: move ffpool to a path with no '%c'", path,
		    *bad);
	insert_into_list("LD_PRELOAD", has_space ? library : path, recorder_in_front());
	if (has_space)
		insert_into_list("LD_LIBRARY_PATH", dirname(path), 0);
	free(path);
}

static bool is_program(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

/* Finds the file that execvp() would run. */
static bool find_program(const char *name, char path[PATH_MAX])
{
	const char *list = strchr(name, '/') ? "" : getenv("PATH") ?: "/bin:/usr/bin";

	do {
		int len = strcspn(list, ":");

		if (snprintf(path, PATH_MAX, "%.*s%s%s", len, list, len ? "/" : "", name) <
		    PATH_MAX && is_program(path))
			return true;
		list += len;
	} while (*list++);
	return false;
}

static bool has_dynamic_linker(int fd, const union file_start *head)
{
	ElfW(Phdr) segment;

	for (size_t i = 0; i < head->elf.e_phnum; i++)
		if (pread(fd, &segment, sizeof(segment), head->elf.e_phoff + i * sizeof(segment)) ==
		    sizeof(segment) && segment.p_type == PT_INTERP)
			return true;
	return false;
}

static bool changes_identity(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
				       (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

static bool is_foreign(const union file_start *head)
{
	const union file_start *own;
	Dl_info self;

	if (!dladdr(is_foreign, &self))
		return false;
	own = self.dli_fbase;
	return head->elf.e_ident[EI_CLASS] != own->elf.e_ident[EI_CLASS] ||
	       head->elf.e_machine != own->elf.e_machine;
}

/* Why this program cannot run with the library, or NULL. */
static const char *obstacle(int fd, const union file_start *head)
{
	if (is_foreign(head))
		return "is built for another architecture than ffpool";
	if (!has_dynamic_linker(fd, head))
		return "is statically linked";
	if (changes_identity(fd))
		return "is set-user-ID or set-group-ID";
	if (getuid() && fgetxattr(fd, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return sanitizer_obstacle(fd);
}

/* A script is judged by its interpreter. What cannot be read is left to exec. */
static void check_program(const char *path, int scripts)
{
	union file_start head = { .text = "" };
	int fd = is_program(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	const char *why = NULL;

	if (fd < 0)
		return;
	if (read(fd, head.text, sizeof(head.text) - 1) > 0 && !memcmp(head.text, ELFMAG, SELFMAG))
		why = obstacle(fd, &head);
	close(fd);
	if (why) {
		say("%s %s, so no library can be put in front of its malloc", path, why);
		exit(EXIT_CANNOT_RUN);
	}
	if (!strncmp(head.text, "#!", 2) && scripts < MAX_SCRIPTS)
		check_program(strtok(head.text + 2, " \t\n") ?: "", scripts + 1);
}

void preload(const char *library, char **argv)
{
	char path[PATH_MAX];

	if (!*argv)
		usage_error("a command to run is missing");
	if (find_program(*argv, path))
		check_program(path, 0);
	add_library(library);
}

void preload_exec(char **argv)
{
	int status;

	execvp(*argv, argv);
	status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	say("cannot run %s: %m", *argv);
	_exit(status);
}
