// SPDX-License-Identifier: GPL-2.0-only
/* What each line of the shell does. */
#include <ctype.h>
#include <json-c/json.h>
#include <stdarg.h>
#include <string.h>

#include "cli/shell.h"

#define ROW_BYTES	16
#define DEFAULT_READ	256
#define MAX_READ	(16 << 20)

static __attribute__((format(printf, 2, 3))) int fail(struct shell *shell, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(shell->error.cause, sizeof(shell->error.cause), format, args);
	va_end(args);
	return -1;
}

static bool more_words(const struct shell *shell)
{
	return *shell->rest && *shell->rest != '#';
}

/* Cuts the next word off the line; NULL if there is none. */
static const char *take_word(struct shell *shell)
{
	char *word = shell->rest, *end = word;

	if (!more_words(shell))
		return NULL;
	while (*end && text_skip_blanks(end) == end)
		end++;
	shell->rest = end + (text_skip_blanks(end) - end);
	*end = 0;
	return word;
}

static int expect_end(struct shell *shell)
{
	return more_words(shell) ? fail(shell, "'%s' is one word too many", take_word(shell)) : 0;
}

static int to_number(struct shell *shell, const char *word, const char *what, uint64_t max,
		     uint64_t *number)
{
	const char *wrong;

	if (!word)
		return fail(shell, "%s is missing; 'help' shows the forms", what);
	wrong = parse_size(word, number);
	if (wrong)
		return fail(shell, "%s '%.40s' %s", what, word, wrong);
	return *number > max ? fail(shell, "%s is above %" PRIu64, what, max) : 0;
}

/* A name, or else an offset. *@name is NULL if the block has none. */
static int take_block(struct shell *shell, uint64_t *block, struct name **name)
{
	const char *word = take_word(shell);

	if (!word)
		return fail(shell, "BLOCK is missing; 'help' shows the forms");
	*name = name_find(&shell->names, word);
	if (*name) {
		*block = (*name)->block;
		return (*name)->open ? 0 : fail(shell, "%.40s is freed already", word);
	}
	if (parse_size(word + (*word == '@'), block))
		return fail(shell, "no block is named '%.40s'", word);
	*name = name_of_block(&shell->names, *block);
	return 0;
}

/* An optional +AT. Text that merely begins with a plus is left alone. */
static int take_position(struct shell *shell, uint64_t *at)
{
	*at = 0;
	if (shell->rest[0] != '+' || !isdigit((unsigned char)shell->rest[1]))
		return 0;
	return to_number(shell, take_word(shell) + 1, "AT", UINT64_MAX, at);
}

static int take_settings(struct shell *shell, struct ffpool_request *request, bool resize)
{
	const char *word;
	uint64_t value;

	while ((word = take_word(shell))) {
		bool is_align = !strncasecmp(word, "align=", 6);

		if (resize && !strcasecmp(word, "in-place")) {
			request->flags = FFPOOL_REQ_IN_PLACE;
		} else if (is_align || (!resize && !strncasecmp(word, "tag=", 4))) {
			if (to_number(shell, strchr(word, '=') + 1, is_align ? "align" : "tag",
				      UINT32_MAX, &value))
				return -1;
			*(is_align ? &request->align : &request->tag) = value;
		} else {
			return fail(shell, "'%.40s' is not align=N or %s", word,
				    resize ? "in-place" : "tag=N");
		}
	}
	return 0;
}

static int refused(struct shell *shell, const char *step, uint64_t block, int err)
{
	return fail(shell, "cannot %s @%" PRIu64 ": %s", step, block, ffpool_strerror(err));
}

/* The payload's length, or 0 if no block starts there. */
static uint64_t usable(struct shell *shell, uint64_t block)
{
	struct ffpool_block found;
	uint64_t cursor = block;

	if (shell->backend->call->walk(shell->backend, &cursor, &found, 1) != 1)
		return 0;
	return found.offset == block ? found.size : 0;
}

static struct json_object *json_result(const char *step, const struct name *name, uint64_t block)
{
	struct json_object *json = json_object_new_object();

	json_add_string(json, "step", step);
	if (name)
		json_add_string(json, "name", name->text);
	if (block)
		json_add_number(json, "offset", block);
	return json;
}

static void print_placed(struct shell *shell, const char *step, const struct name *name,
			 int64_t block, uint64_t old_block)
{
	struct json_object *json = shell->json ? json_result(step, name, name->block) : NULL;
	const char *why = block == -EINVAL ? "This layout refuses a size of 0" :
					     ffpool_strerror(block < 0 ? block : 0);
	uint64_t size = block > 0 ? usable(shell, block) : 0;

	if (json) {
		if (block > 0)
			json_add_number(json, "size", size);
		else
			json_add_string(json, "failed", why);
		json_print(json);
	} else if (block < 0) {
		printf("%s: %sfailed%s: %s\n", name->text, colour(RED), colour(PLAIN), why);
	} else {
		printf("%s: %" PRIu64 " bytes at %" PRId64, name->text, size, block);
		if (old_block && old_block != (uint64_t)block)
			printf(", moved from %" PRIu64, old_block);
		putchar('\n');
	}
}

/* As in a trace, a request that does not fit is a result, and still opens its name. */
static int place(struct shell *shell, struct name *name, const char *size_word, bool resize)
{
	struct ffpool_request request = { .block = name->block };
	struct backend *backend = shell->backend;
	uint64_t size;
	int64_t block;

	if (to_number(shell, size_word, "SIZE", UINT64_MAX, &size) ||
	    take_settings(shell, &request, resize))
		return -1;
	request.size = size;
	if (request.block) {
		block = backend->call->resize(backend, &request);
	} else {
		request.flags = 0;
		block = backend->call->alloc(backend, &request);
	}
	if (block == -EINVAL && (size || backend->info.layout != FFPOOL_LAYOUT_BOUNDARY))
		return fail(shell, "align must be a power of two up to a page");
	if (block < 0 && !did_not_fit(block, size))
		return fail(shell, "%s", ffpool_strerror(block));
	if (block > 0)
		name_bind(&shell->names, name, block);
	name->open = true;
	print_placed(shell, resize ? "resize" : "alloc", name, block, request.block);
	return 0;
}

/* Other bytes might be no valid JSON. */
static bool is_name(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!isgraph((unsigned char)*at))
			return false;
	return *text != '@';
}

static int step_alloc(struct shell *shell)
{
	const char *first = take_word(shell), *text = first;
	bool named = isdigit((unsigned char)*shell->rest) || *shell->rest == '-';
	struct name *name;
	char made_up[24];

	if (!named) {
		do
			snprintf(made_up, sizeof(made_up), "p%lu", ++shell->unnamed);
		while (name_find(&shell->names, made_up));
		text = made_up;
	}
	if (!is_name(text))
		return fail(shell, "a name is printable ASCII and does not begin with @");
	name = name_find(&shell->names, text) ?: name_add(&shell->names, text);
	if (name->block)
		return fail(shell, "%.40s is still live", text);
	return place(shell, name, named ? take_word(shell) : first, false);
}

static int step_resize(struct shell *shell)
{
	struct name *name;
	uint64_t block;

	if (take_block(shell, &block, &name))
		return -1;
	return name ? place(shell, name, take_word(shell), true) :
		      refused(shell, "resize", block, -ENOENT);
}

static int step_free(struct shell *shell)
{
	struct name *name;
	uint64_t block;
	int err;

	if (take_block(shell, &block, &name) || expect_end(shell))
		return -1;
	err = shell->backend->call->free(shell->backend, block);
	if (err)
		return refused(shell, "free", block, err);
	if (shell->json)
		json_print(json_result("free", name, block));
	else
		printf("%s: freed\n", name ? name->text : "NULL");
	if (name) {
		name_bind(&shell->names, name, 0);
		name->open = false;
	}
	return 0;
}

static int step_write(struct shell *shell)
{
	struct json_object *json;
	uint64_t block, at;
	struct name *name;
	const char *text;
	size_t len;
	int err;

	if (take_block(shell, &block, &name) || take_position(shell, &at))
		return -1;
	text = shell->rest;
	for (len = strlen(text); len && isspace((unsigned char)text[len - 1]); len--)
		;
	if (!len)
		return fail(shell, "TEXT is missing; 'help' shows the forms");
	if (len > 1 && text[0] == '"' && text[len - 1] == '"') {
		text++;
		len -= 2;
	}
	err = shell->backend->call->write(shell->backend, block, at, text, len);
	if (err || !name)
		return refused(shell, "write", block, err ?: -ENOENT);
	if (!shell->json) {
		printf("%s: wrote %zu bytes\n", name->text, len);
		return 0;
	}
	json = json_result("write", name, block);
	json_add_number(json, "length", len);
	json_print(json);
	return 0;
}

static void print_rows(const unsigned char *bytes, size_t len, uint64_t at)
{
	for (size_t row = 0; row < len; row += ROW_BYTES) {
		size_t count = len - row < ROW_BYTES ? len - row : ROW_BYTES;

		printf("%6" PRIu64 " ", at + row);
		for (size_t i = 0; i < count; i++)
			printf(" %02x", bytes[row + i]);
		printf("%*s  |", (int)(3 * (ROW_BYTES - count)), "");
		for (size_t i = 0; i < count; i++)
			putchar(isprint(bytes[row + i]) ? bytes[row + i] : '.');
		puts("|");
	}
}

static void print_json_bytes(struct json_object *json, const unsigned char *bytes, size_t len)
{
	char *hex = must(calloc(2 * len + 1, 1));

	for (size_t i = 0; i < len; i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
	json_add_string(json, "hex", hex);
	json_print(json);
	free(hex);
}

static int step_read(struct shell *shell)
{
	uint64_t block, at, len;
	unsigned char *bytes;
	struct name *name;
	int err;

	if (take_block(shell, &block, &name) || take_position(shell, &at))
		return -1;
	len = name ? usable(shell, block) : 0;
	len = len < at ? 0 : len - at < DEFAULT_READ ? len - at : DEFAULT_READ;
	if (more_words(shell) &&
	    (to_number(shell, take_word(shell), "LENGTH", MAX_READ, &len) || expect_end(shell)))
		return -1;

	bytes = must(malloc(len + 1));
	err = shell->backend->call->read(shell->backend, block, at, bytes, len);
	if (!err && shell->json)
		print_json_bytes(json_result("read", name, block), bytes, len);
	else if (!err)
		print_rows(bytes, len, at);
	free(bytes);
	return err ? refused(shell, "read", block, err) : 0;
}

static int step_show(struct shell *shell)
{
	struct snapshot now = {};

	if (expect_end(shell))
		return -1;
	if (shell->json)
		return report_map(shell->backend, true);
	snapshot_take(&now, shell->backend);
	draw_blocks(NULL, &now, &shell->backend->info, &shell->names);
	free(now.blocks);
	return 0;
}

static int step_draw(struct shell *shell)
{
	const char *word = take_word(shell) ?: "on";

	if (strcasecmp(word, "on") && strcasecmp(word, "off"))
		return fail(shell, "draw takes on or off");
	shell->draw = !strcasecmp(word, "on");
	return expect_end(shell);
}

static int step_help(struct shell *shell)
{
	fputs(SHELL_STEPS_HELP, shell->json ? stderr : stdout);
	return 0;
}

static int step_quit(struct shell *shell)
{
	shell->quit = true;
	return 0;
}

static const struct step {
	const char *name;
	const char *other_name;
	int (*run)(struct shell *shell);
	int (*report)(struct backend *backend, bool json);
	bool changes_blocks;
} steps[] = {
	{ "alloc", "a", step_alloc, .changes_blocks = true },
	{ "resize", "r", step_resize, .changes_blocks = true },
	{ "free", "f", step_free, .changes_blocks = true },
	{ "write", .run = step_write },
	{ "read", .run = step_read },
	{ "show", .run = step_show },
	{ "draw", .run = step_draw },
	{ "info", .report = report_info },
	{ "stats", .report = report_stats },
	{ "check", .report = report_check },
	{ "map", .report = report_map },
	{ "help", "?", .run = step_help },
	{ "quit", "exit", .run = step_quit },
	{}
};

static int run_and_draw(struct shell *shell, const struct step *step)
{
	struct snapshot before = {}, now = {};
	int err;

	snapshot_take(&before, shell->backend);
	err = step->run(shell);
	if (!err) {
		snapshot_take(&now, shell->backend);
		draw_blocks(&before, &now, &shell->backend->info, &shell->names);
	}
	free(before.blocks);
	free(now.blocks);
	return err;
}

int shell_step(struct shell *shell, char *line)
{
	const struct step *step = steps;
	const char *word;

	shell->rest = line + (text_skip_blanks(line) - line);
	word = take_word(shell);
	if (!word)
		return 0;
	while (step->name && strcasecmp(word, step->name) &&
	       strcasecmp(word, step->other_name ?: ""))
		step++;
	if (!step->name)
		return fail(shell, "'%.40s' is not a step; 'help' lists them", word);
	if (step->report)
		return expect_end(shell) ?: step->report(shell->backend, shell->json) ?
		       fail(shell, "the pool is damaged") : 0;
	if (step->changes_blocks && shell->draw && !shell->json)
		return run_and_draw(shell, step);
	return step->run(shell);
}
