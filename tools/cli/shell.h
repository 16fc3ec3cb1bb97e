/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of ffpool shell. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include "cli/report.h"

/* shell-names.c */

struct name {
	uint64_t block;		/* 0 once it is freed, or if its request did not fit */
	bool open;		/* allocated and not freed, whether or not it fit */
	const char *text;
};

struct names {
	void *by_text;
	void *by_block;
};

struct name *name_find(struct names *names, const char *text);
struct name *name_of_block(struct names *names, uint64_t block);
struct name *name_add(struct names *names, const char *text);
void name_bind(struct names *names, struct name *name, uint64_t block);
void names_release(struct names *names);

/* shell-draw.c */

struct snapshot {
	struct ffpool_block *blocks;
	size_t count, room;
};

void snapshot_take(struct snapshot *snapshot, struct backend *backend);

/* With @before, says what was split and merged since, and marks those blocks. */
void draw_blocks(const struct snapshot *before, const struct snapshot *now,
		 const struct ffpool_info *pool, struct names *names);

/* A call that takes a shell and returns an int gives 0, or -1 with shell->text.error set. */
struct shell {
	struct backend *backend;
	struct names names;
	bool json;
	bool draw;
	bool quit;
	unsigned long unnamed;	/* blocks that were given a name by the shell */
	struct text text;
	char *rest;		/* of the line */
};

#define fail(shell, ...)	text_fail(&(shell)->text, __VA_ARGS__)

/* shell-words.c */

bool more_words(const struct shell *shell);
const char *take_word(struct shell *shell);
int expect_end(struct shell *shell);
int to_number(struct shell *shell, const char *word, const char *what, uint64_t max,
	      uint64_t *number);
int take_block(struct shell *shell, uint64_t *block, struct name **name);
int take_position(struct shell *shell, uint64_t *at);
int take_settings(struct shell *shell, struct ffpool_request *request, bool resize);

/* shell-blocks.c */

int step_alloc(struct shell *shell);
int step_resize(struct shell *shell);
int step_free(struct shell *shell);
int step_write(struct shell *shell);
int step_read(struct shell *shell);

/* shell-steps.c */

int shell_step(struct shell *shell, char *line);

#define SHELL_STEPS_HELP								\
	"  alloc [NAME] SIZE [align=N] [tag=N]     allocate a zeroed block (or: a)\n"	\
	"  resize BLOCK SIZE [align=N] [in-place]  change its size (or: r)\n"		\
	"  free BLOCK                              give it back (or: f)\n"		\
	"  write BLOCK [+AT] TEXT                  store the rest of the line in it\n"	\
	"  read BLOCK [+AT] [LENGTH]               show its bytes\n"			\
	"  show                                    list the blocks with their headers\n"	\
	"  draw on|off                             show splits and merges as they happen\n" \
	"  info, stats, check, map                 as the commands of those names\n"	\
	"  help, quit\n"									\
	"A BLOCK is a name, or an offset such as @8. A # begins a comment.\n"

#endif
