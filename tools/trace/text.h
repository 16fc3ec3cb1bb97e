/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lines of a text file, however it was saved: plain or xz, UTF-8 or UTF-16
 * with a byte order mark, and with LF, CRLF or CR at the ends.
 */
#ifndef TRACE_TEXT_H
#define TRACE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define TEXT_MAX_LINE	(1 << 20)	/* bytes, without the line's end */

/* Why a file was refused. Print it as FILE:LINE: CAUSE. */
struct text_error {
	uint64_t line;		/* from 1; 0 if no line is at fault */
	char cause[200];	/* empty if all is well */
};

struct text {
	uint64_t line;		/* the number of the last line returned */
	struct text_error error;
	bool line_by_line;	/* set it to wait for no more input than one line */

	/* The rest is private. */
	FILE *stream, *xz, *utf16;
	char *buffer, *next, *end;
	const char *stop;	/* what is wrong at @end, or NULL */
	bool at_eof, after_cr;
};

/* @file stays the caller's. A failure shows at the first text_line(). */
void text_open(struct text *text, FILE *file);
void text_close(struct text *text);

/*
 * The next line, without its end and NUL-terminated; the caller may change it.
 * NULL at the end of the file, or with text->error set.
 */
char *text_line(struct text *text);

/*
 * A shortcut, after text_line() has given a line: the buffered text, with LF at
 * the ends of lines and NUL at its own end, which may cut a line short.
 */
static inline const char *text_peek(const struct text *text)
{
	return text->next;
}

/* Takes one line of @length bytes, its LF included, from what text_peek() gave. */
static inline void text_take(struct text *text, size_t length)
{
	text->next += length;
	text->line++;
}

/* Sets text->error, in printable ASCII and at the current line. Returns -1. */
int text_fail(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Skips spaces, tabs and their look-alikes: no-break spaces, byte order marks. */
const char *text_skip_odd_blanks(const char *at);

static inline const char *text_skip_blanks(const char *at)
{
	at += *at == ' ';
	return !*at || (signed char)*at > ' ' ? at : text_skip_odd_blanks(at);
}

/* Turns each of those characters in @line into one space. */
void text_unify_blanks(char *line);

#endif
