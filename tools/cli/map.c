// SPDX-License-Identifier: GPL-2.0-only
/* Used and free space as rows of characters. */
#include <json-c/json.h>

#include "cli/report.h"

#define MAX_ROWS	16
#define LABEL_WIDTH	11
#define MIN_CELL_BYTES	8

/* A byte is @cells long and a cell is @size long, so that nothing is rounded. */
struct map {
	uint64_t size;
	uint64_t cells;
	uint64_t *used;		/* how much of each cell lies in live blocks */
	uint64_t position;	/* of the next block */
	uint32_t header;
};

static void add_block(const struct ffpool_block *block, void *context)
{
	struct map *map = context;
	uint64_t from = map->position;

	map->position += (block->size + map->header) * map->cells;
	if (block->state != FFPOOL_STATE_USED)
		return;
	for (uint64_t cell = from / map->size; from < map->position && cell < map->cells; cell++) {
		uint64_t end = (cell + 1) * map->size;
		uint64_t to = end < map->position ? end : map->position;

		map->used[cell] += to - from;
		from = to;
	}
}

static char cell_symbol(const struct map *map, uint64_t cell)
{
	uint64_t used = map->used[cell];

	if (!used)
		return '.';
	if (used == map->size)
		return '#';
	return 2 * used >= map->size ? '+' : '-';
}

static void print_row(const struct map *map, uint64_t first, unsigned int columns)
{
	char last = 0;

	printf("%*s ", LABEL_WIDTH - 1, human(first * map->size / map->cells).text);
	for (uint64_t cell = first; cell < first + columns; cell++) {
		char symbol = cell_symbol(map, cell);

		if (symbol != last)
			fputs(colour(symbol == '.' ? GREEN : symbol == '#' ? BLUE : YELLOW), stdout);
		putchar(symbol);
		last = symbol;
	}
	puts(colour(PLAIN));
}

static void print_map(struct backend *backend)
{
	struct ffpool_stats stats = backend_stats(backend);
	unsigned int columns = terminal_width() - LABEL_WIDTH;
	uint64_t rows = stats.size / MIN_CELL_BYTES / columns ?: 1;
	struct map map = {
		.size = stats.size,
		.cells = (rows < MAX_ROWS ? rows : MAX_ROWS) * columns,
		.header = backend->info.header,
	};

	map.used = must(calloc(map.cells, sizeof(*map.used)));
	backend_each_block(backend, add_block, &map);
	for (uint64_t first = 0; first < map.cells; first += columns)
		print_row(&map, first, columns);
	free(map.used);

	printf("# used  + mostly  - partly  . free\n");
	printf("used %s, blocks %llu\n", human(stats.used).text, stats.blocks);
	printf("free %s, holes %llu\n", human(stats.free).text, stats.holes);
	printf("largest request %s\n", human(stats.largest).text);
}

static void add_json_block(const struct ffpool_block *block, void *list)
{
	struct json_object *json = json_object_new_object();

	json_add_number(json, "offset", block->offset);
	json_add_number(json, "size", block->size);
	json_add_string(json, "state", state_name(block->state));
	json_add_number(json, "region", block->region);
	if (block->tag)
		json_add_number(json, "tag", block->tag);
	if (block->requested)
		json_add_number(json, "requested", block->requested);
	if (json_object_array_add(list, json))
		die("out of memory");
}

int report_map(struct backend *backend, bool as_json)
{
	struct json_object *json, *blocks;

	if (!as_json) {
		print_map(backend);
		return EXIT_SUCCESS;
	}
	json = json_object_new_object();
	blocks = must(json_object_new_array());
	json_add_number(json, "pool_bytes", backend_stats(backend).size);
	json_add_number(json, "header_bytes", backend->info.header);
	json_object_object_add(json, "blocks", blocks);
	backend_each_block(backend, add_json_block, blocks);
	json_print(json);
	return EXIT_SUCCESS;
}
