// SPDX-License-Identifier: GPL-2.0-only
/* Output files are written under a temporary name, then renamed into place. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/cli.h"

#define MAX_LINKS	40

static const char *given;	/* the name that the user knows */
static char target[PATH_MAX];
static char temporary[PATH_MAX];
static pid_t writer;		/* 0 unless the temporary file exists */

static _Noreturn void fail(int error)
{
	die("cannot write %s: %s", given, strerror(error));
}

/* A child that exits leaves its parent's file alone. */
static void discard(void)
{
	if (writer == getpid())
		unlink(temporary);
}

static void discard_and_die(int signal_number)
{
	discard();
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void discard_at_any_end(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ, 0 };
	struct sigaction old;

	writer = getpid();
	atexit(discard);
	for (const int *number = signals; *number; number++)
		if (!sigaction(*number, NULL, &old) && old.sa_handler == SIG_DFL)
			signal(*number, discard_and_die);
}

/* @path becomes that of @name in the directory of the target. */
static void beside_target(char *path, const char *name)
{
	const char *slash = strrchr(target, '/');
	int directory = slash && *name != '/' ? slash + 1 - target : 0;
	char joined[PATH_MAX];

	if (snprintf(joined, sizeof(joined), "%.*s%s", directory, target, name) >= PATH_MAX)
		fail(ENAMETOOLONG);
	memcpy(path, joined, sizeof(joined));
}

/*
 * Finds the target, which need not exist; realpath() would insist. Returns
 * false at a link such as /dev/fd/3, which stands for an open file, not a name.
 */
static bool follow_links(void)
{
	char link[PATH_MAX], directory[PATH_MAX];
	struct statfs filesystem;

	target[0] = 0;
	beside_target(target, given);
	for (int links = 0; links < MAX_LINKS; links++) {
		ssize_t length = readlink(target, link, sizeof(link) - 1);

		if (length < 0)
			return true;
		link[length] = 0;
		beside_target(directory, ".");
		if (!statfs(directory, &filesystem) && filesystem.f_type == PROC_SUPER_MAGIC)
			return false;
		beside_target(target, link);
	}
	fail(ELOOP);
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* The new file takes the permissions of @old, and its owner where that is allowed. */
static int open_temporary(const struct stat *old)
{
	int fd;

	if (old && access(target, W_OK))
		return -1;
	beside_target(temporary, ".ffpool-XXXXXX");
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return -1;
	discard_at_any_end();
	if (old && fchown(fd, old->st_uid, old->st_gid) && errno != EPERM && errno != EINVAL)
		return -1;
	/* Some filesystems have no modes. */
	fchmod(fd, old ? old->st_mode & 0777 : new_file_mode());
	return fd;
}

/* "-" stands for @standard_fd. */
static bool find_file(const char *path, int standard_fd, struct stat *file)
{
	return !(strcmp(path, "-") ? stat(path, file) : fstat(standard_fd, file));
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool output_is_stdout(const char *path)
{
	struct stat file, out;

	return find_file(path, STDOUT_FILENO, &file) && !fstat(STDOUT_FILENO, &out) &&
	       same_inode(&file, &out);
}

bool output_overwrites(const char *path, const char *input)
{
	struct stat out, in;

	return find_file(path, STDOUT_FILENO, &out) && find_file(input, STDIN_FILENO, &in) &&
	       S_ISREG(in.st_mode) && same_inode(&out, &in);
}

FILE *output_open(const char *path)
{
	struct stat old;
	bool exists = !stat(path, &old);
	int fd;

	given = path;
	if (!exists && (errno != ENOENT || !*path))
		fail(errno);
	if (!strcmp(path, "-") || output_is_stdout(path))
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	else if ((exists && !S_ISREG(old.st_mode)) || !follow_links())
		fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
	else
		fd = open_temporary(exists ? &old : NULL);
	if (fd < 0)
		fail(errno);
	return must(fdopen(fd, "w"));
}

void output_commit(FILE *file)
{
	if (fflush(file) || ferror(file) || (writer && fsync(fileno(file))) || fclose(file) ||
	    (writer && rename(temporary, target)))
		fail(errno ?: EIO);
	writer = 0;
}
