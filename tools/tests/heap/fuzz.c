// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads bytes as calls on a heap, mixed with damage to its headers. Jobs that
 * drop the lock go one step at a time, so that any call can come in between.
 *
 * Until the first damage the heap must agree with the model and keep every
 * payload. After it, the heap must stay inside its memory and come to an end.
 */
#undef NDEBUG
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "fuzz.h"
#include "heap/cache.h"
#include "model/model.h"

#define SLOTS		256
#define REGIONS		3
#define STRETCH		(128 << 10)	/* the most that a region can reach */
#define PAGE		4096

struct slot {
	enum { EMPTY, LIVE, CLAIMED, MOVING } state;
	char *ptr;
	size_t size;
	struct model_block *node;
};

static struct ffh_heap heap;
static struct ffh_region later_regions[REGIONS];
static char memory[REGIONS][STRETCH] __attribute__((__aligned__(PAGE)));
static struct model_block nodes[MODEL_NODES(SLOTS)];

static struct game {
	const u8 *input, *input_end;
	struct slot slots[SLOTS];
	struct ffh_cache *cache;	/* or NULL */
	bool alone;
	struct model model;
	bool harmed;

	struct ffh_check check;
	struct ffh_index larger;	/* has memory while the index moves */
	unsigned long move_cursor;
	u64 *victim, victim_was;
} game;

static unsigned int next_byte(void)
{
	return game.input < game.input_end ? *game.input++ : 0;
}

static size_t next_number(void)
{
	size_t low = next_byte();

	return low | next_byte() << 8;
}

/* Mostly small. */
static size_t next_size(void)
{
	size_t size = next_byte();

	return size < 224 ? size : size < 255 ? (size - 222) * (size - 222) * 17 : -next_number();
}

static size_t next_align(void)
{
	unsigned int order = next_byte();

	return order < 64 ? 1UL << order % 13 : 0;
}

static struct slot *next_slot(void)
{
	return &game.slots[next_byte()];
}

static bool is_modelled(void)
{
	return !game.harmed && !game.cache;
}

static struct ffh_index new_index(u64 capacity)
{
	struct ffh_index index;

	ffh_index_init(&index, calloc(1, ffh_index_bytes(capacity)), capacity);
	return index;
}

static void expect_inside(const char *ptr, size_t len)
{
	struct ffh_region *region = ffh_region_of(&heap, ptr - heap.format.header);

	assert(region && ptr + len <= (char *)(region->words + region->end + region->header_len));
}

static void expect_intact(const struct slot *slot)
{
	size_t i;

	for (i = 0; i < slot->size && !game.harmed; i += i < 32 ? 1 : 8)
		assert((u8)slot->ptr[i] == slot - game.slots);
}

static void hold(struct slot *slot, char *ptr, size_t size, struct model_block *node)
{
	*slot = (struct slot){ LIVE, ptr, size, node };
	expect_inside(ptr, max(size, ffh_usable(&heap, ptr)));
	if (game.harmed)
		return;
	assert(ffh_usable(&heap, ptr) >= size);
	assert(!node || node->address == (unsigned long)ptr);
	memset(ptr, slot - game.slots, size);
}

static void *try_alloc(size_t size, size_t align, u32 tag)
{
	if (game.cache && !align)
		return ffh_cache_alloc(&heap, game.cache, size) ?:
		       ffh_cache_alloc_ext(&heap, game.cache, size, tag) ?:
		       ffh_cache_refill(&heap, game.cache, size, tag);
	return align || tag ? ffh_alloc_ext(&heap, size, align, tag) : ffh_alloc(&heap, size);
}

static void allocate(struct slot *slot, size_t size, size_t align)
{
	struct model_block *node = is_modelled() ? model_alloc(&game.model, size, align) : NULL;
	bool closed = ffh_is_damaged(&heap);
	void *ptr;

	do {
		ptr = try_alloc(size, align, size % 2);
	} while (ptr == ERR_PTR(-EAGAIN));
	assert(!is_modelled() || (node ? !IS_ERR(ptr) : IS_ERR(ptr)));
	if (IS_ERR(ptr))
		return;
	assert(!closed);
	hold(slot, ptr, size, node);
}

static int try_free(void *ptr)
{
	enum ffh_cache_result result;

	if (!game.cache)
		return heap.claims ? ffh_claim_and_release(&heap, ptr) : ffh_free(&heap, ptr);
	result = ffh_cache_free(&heap, game.cache, ptr, game.alone);
	if (result == FFH_CACHE_REFUSED)
		result = ffh_cache_free_ext(&heap, game.cache, ptr);
	if (result == FFH_CACHE_KEPT)
		return 0;
	return result == FFH_CACHE_CLAIMED ? ffh_release(&heap, ptr) : ffh_refuse(&heap, ptr);
}

static int end_move(void *old)
{
	if (game.cache && ffh_cache_end_move(&heap, game.cache, old))
		return 0;
	return ffh_end_move(&heap, old, true);
}

static void release(struct slot *slot)
{
	bool closed = ffh_is_damaged(&heap);
	int err;

	if (slot->state == EMPTY)
		return;
	expect_intact(slot);
	err = slot->state == LIVE ? try_free(slot->ptr) :
	      slot->state == CLAIMED ? ffh_release(&heap, slot->ptr) : end_move(slot->ptr);
	assert(closed ? err == -EUCLEAN : game.harmed || !err);
	if (is_modelled())
		model_free(&game.model, slot->node);
	slot->state = EMPTY;
}

static void op_toggle(void)
{
	struct slot *slot = next_slot();
	size_t size = next_size();

	if (slot->state == EMPTY)
		allocate(slot, size, next_align());
	else
		release(slot);
}

/* Many holes for few bytes of input. */
static void op_comb(void)
{
	size_t size = next_byte(), spread = next_byte() + 1, stride = 2 + next_byte() % 3, i;

	for (i = 0; i < SLOTS; i++)
		if (game.slots[i].state == EMPTY)
			allocate(&game.slots[i], size + i * i % spread * 4, 0);
	for (i = size % 2; i < SLOTS; i += stride)
		release(&game.slots[i]);
}

/* A move stays half done until its slot comes up again. */
static void op_resize(void)
{
	struct slot *slot = next_slot();
	struct ffh_resize resize = { .ptr = slot->ptr, .size = next_size() };
	struct model_block *node = NULL;
	int err;

	if (slot->state == MOVING) {
		err = ffh_end_move(&heap, slot->ptr, false);
		assert(game.harmed || !err);
		slot->state = LIVE;
		return;
	}
	if (slot->state != LIVE)
		return;
	resize.align = next_align();
	resize.may_move = next_byte() % 2;
	if (is_modelled())
		node = model_resize(&game.model, slot->node, resize.size, resize.align, true);
	err = game.cache ? ffh_cache_resize(&heap, &resize, game.alone) : -EAGAIN;
	while (err == -EAGAIN)
		err = ffh_resize(&heap, &resize);
	assert(!is_modelled() || (node ? !err : err));

	if (err == FFH_MUST_MOVE) {
		expect_inside(slot->ptr, resize.old_usable);
		slot->state = MOVING;
	} else if (!err) {
		slot->size = min(slot->size, resize.size);
		expect_intact(slot);
		hold(slot, slot->ptr, resize.size, node);
	}
}

static void op_claim(void)
{
	struct slot *slot = next_slot();

	if (!heap.claims || slot->state == EMPTY)
		return;
	if (ffh_claim(&heap, slot->ptr)) {
		assert(game.harmed || slot->state == LIVE);
		assert(game.harmed || ffh_claimed_size(&heap, slot->ptr) >= slot->size);
		slot->state = CLAIMED;
	} else {
		assert(game.harmed || slot->state != LIVE);
	}
}

static bool is_live(const char *ptr)
{
	const struct slot *slot;

	for (slot = game.slots; slot < game.slots + SLOTS; slot++)
		if (slot->state == LIVE && slot->ptr == ptr)
			return true;
	return false;
}

/* An address near one that is or was a block's. */
static void op_bad_free(void)
{
	char *ptr = next_slot()->ptr ?: (char *)heap.last->words;
	int err;

	ptr = (char *)((unsigned long)ptr + (signed char)next_byte() * 4);
	if (is_live(ptr))
		return;
	if (ffh_salvageable(&heap, ptr))
		expect_inside(ptr, ffh_salvageable(&heap, ptr));
	err = try_free(ptr);
	assert(game.harmed || err == -EINVAL || err == -EBUSY);
}

static void op_check(void)
{
	int steps = next_byte() % 16, err;

	do {
		err = ffh_check(&heap, &game.check);
	} while (err == -EAGAIN && steps--);
	assert(game.harmed || err != -EUCLEAN);
	if (err != -EAGAIN)
		game.check = (struct ffh_check){};
}

static void op_look(void)
{
	struct ffpool_block blocks[12];
	struct ffh_walk walk = { .cursor = next_number(), .blocks = blocks, .room = 12 };
	struct ffpool_stats got, want;
	int err, i;

	do {
		err = ffh_walk(&heap, &walk);
	} while (err == -EAGAIN);
	assert(game.harmed || !err);
	for (i = 0; i < walk.count; i++)
		assert(blocks[i].offset + blocks[i].size <= heap.size);

	ffh_reset_peak(&heap);
	ffh_stats(&heap, &got);
	if (!is_modelled())
		return;
	model_stats(&game.model, &want);
	assert(got.used == want.used && got.blocks == want.blocks && got.holes == want.holes);
	assert(heap.regions > 1 || ffh_largest(&heap.first) == want.largest);
}

static void op_spill(void)
{
	if (game.cache)
		assert(ffh_cache_spill(&heap, game.cache) != -EUCLEAN);
}

/* Open the memory of region @number, and give its size. */
static u64 open_region(const struct ffh_format *format, unsigned int number)
{
	u64 size = round_down(format->min_block + next_number(), format->alignment);

	ASAN_UNPOISON_MEMORY_REGION(memory[number], STRETCH);
	memset(memory[number], 0, STRETCH);
	ASAN_POISON_MEMORY_REGION(memory[number], STRETCH);
	ASAN_UNPOISON_MEMORY_REGION(memory[number] + ffh_lead(format, NULL) - format->header,
				    size + 2 * format->header);
	model_add_region(&game.model, (unsigned long)memory[number] + ffh_lead(format, NULL) +
			 format->header, size);
	return size;
}

static void op_add_region(void)
{
	unsigned int number = heap.regions;
	struct ffh_index index;

	if (number == REGIONS || game.larger.memory)
		return;
	index = new_index(open_region(&heap.format, number));
	ffh_region_init(&later_regions[number], &heap, memory[number], index.capacity, &index);
	ffh_add_region(&heap, &later_regions[number]);
}

/* Extend the last region, or take a step towards an index that would allow it. */
static void op_extend(void)
{
	struct ffh_region *last = heap.last;
	u64 bytes = round_up(heap.format.min_block + next_byte() * 72, heap.format.alignment);
	u64 size = last->end * FFH_GRANULE + bytes;
	char *end = (char *)(last->words + last->end + last->header_len);
	int err;

	if (size > STRETCH - 2 * PAGE)
		return;
	if (size > last->index.capacity && !game.larger.memory) {
		game.larger = new_index(size + size / 4);
		game.move_cursor = 0;
	}
	if (game.larger.memory) {
		if (!ffh_move_index(&heap, &game.larger, &game.move_cursor)) {
			free(game.larger.memory);
			game.larger.memory = NULL;
		}
		return;
	}
	ASAN_UNPOISON_MEMORY_REGION(end, bytes);
	err = ffh_extend(&heap, bytes);
	assert(game.harmed || !err);
	if (is_modelled())
		model_extend_to(&game.model, (unsigned long)end + bytes);
}

/* The header of a slot's block, that of its right neighbour, or any granule. */
static u64 *next_header(void)
{
	struct slot *slot = next_slot();
	unsigned int choice = next_byte();

	if (!slot->ptr || choice % 4 == 0)
		return heap.last->words + next_number() % (heap.last->end + 1);
	if (choice % 4 == 1 && ffh_usable(&heap, slot->ptr))
		return (u64 *)(slot->ptr + ffh_usable(&heap, slot->ptr));
	return (u64 *)(slot->ptr - heap.format.header);
}

/* A pool with a cache cannot be mapped, and trusts the links in its payloads. */
static void op_damage(void)
{
	unsigned int choice = next_byte();
	u64 *header = next_header(), *word = header + choice / 4 % heap.first.header_len;

	if (game.cache)
		return;
	game.harmed = true;
	game.victim = word;
	game.victim_was = *word;
	switch (choice % 4) {
	case 0:
		*word ^= BIT_ULL(next_byte() % 64);
		break;
	case 1:
		*word = next_number();
		*word |= (u64)next_number() << 32;
		break;
	default:	/* a length that leads to a real header */
		game.victim = header;
		game.victim_was = *header;
		*header = make_word((u32)((long)next_header() / 8 - (long)header / 8), 0);
		*header |= next_byte() % 8;
	}
}

static void op_mend(void)
{
	if (game.victim)
		*game.victim = game.victim_was;
}

static void (*const ops[])(void) = {
	op_toggle, op_toggle, op_toggle, op_toggle, op_toggle, op_toggle, op_toggle, op_toggle,
	op_toggle, op_toggle, op_toggle, op_toggle, op_toggle, op_toggle, op_toggle, op_toggle,
	op_resize, op_resize, op_resize, op_resize, op_resize, op_claim, op_bad_free, op_check,
	op_check, op_check, op_look, op_spill, op_extend, op_extend, op_extend, op_mend,
};

/* These would swamp the others. */
static void (*const rare_ops[])(void) = {
	op_comb, op_comb, op_add_region, op_damage, op_damage, op_damage, op_damage, op_damage,
};

static void begin(void)
{
	static struct ffh_cache cache;
	unsigned int kind = next_byte(), alignment = kind & 16 ? 8 << (kind >> 5) % 4 : 0;
	struct ffh_format format;
	struct ffh_index index;
	const char *why;

	assert(!ffh_format_init(&format, kind % FFPOOL_LAYOUTS, alignment, PAGE, &why));
	model_init(&game.model, format.layout, alignment, nodes, MODEL_NODES(SLOTS));
	index = new_index(open_region(&format, 0));
	ffh_init(&heap, &format, kind & 4, memory[0], index.capacity, &index);
	if (heap.claims && kind & 8 && !format.lazy) {
		ffh_cache_init(&cache, 4096);
		game.cache = &cache;
		game.alone = kind & 128;
	}
}

static void finish(void)
{
	struct ffh_check check = {};
	struct ffh_region *region;
	struct ffpool_stats stats;
	int i, err;

	for (i = 0; i < SLOTS; i++)
		release(&game.slots[i]);
	while (game.cache && ffh_cache_spill(&heap, game.cache) == -EAGAIN)
		;
	do {
		err = ffh_check(&heap, &check);
	} while (err == -EAGAIN);
	ffh_stats(&heap, &stats);
	assert(game.harmed || (!err && !stats.blocks));

	for_each_region(region, &heap)
		free(region->index.memory);
	free(game.larger.memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	game = (struct game){ .input = data, .input_end = data + size };
	begin();
	while (game.input < game.input_end) {
		unsigned int op = next_byte();

		(op < 248 ? ops[op % 32] : rare_ops[op % 8])();
	}
	finish();
	return 0;
}
