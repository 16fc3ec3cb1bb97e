// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "trace/ids.h"

/* Most traces count their ids from 0. Only the pages that they reach cost memory. */
#define DIRECT_IDS	(1U << 24)
#define DIRECT_BYTES	(DIRECT_IDS * sizeof(uint32_t))
#define FIRST_ROOM	256

struct ids_entry {
	uint64_t id;
	uint32_t slot;	/* 0 in an empty entry */
};

int ids_init(struct ids *ids)
{
	void *direct = mmap(NULL, DIRECT_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	*ids = (struct ids){
		.direct = direct == MAP_FAILED ? NULL : direct,
		.table = calloc(FIRST_ROOM, sizeof(*ids->table)),
		.mask = FIRST_ROOM - 1,
	};
	/* A secret seed, so that no file can be written to collide. */
	if (getrandom(&ids->seed, sizeof(ids->seed), GRND_INSECURE) < 0)
		ids->seed = (uintptr_t)direct;
	return ids->direct && ids->table ? 0 : -1;
}

void ids_release(struct ids *ids)
{
	if (ids->direct)
		munmap(ids->direct, DIRECT_BYTES);
	free(ids->table);
	free(ids->spare);
}

/* The finalizer of SplitMix64. */
static size_t home(const struct ids *ids, uint64_t id)
{
	id += ids->seed;
	id = (id ^ id >> 30) * 0xbf58476d1ce4e5b9;
	id = (id ^ id >> 27) * 0x94d049bb133111eb;
	return (id ^ id >> 31) & ids->mask;
}

/* The entry of @id, or the empty one where it belongs. */
static struct ids_entry *probe(const struct ids *ids, uint64_t id)
{
	size_t i = home(ids, id);

	while (ids->table[i].slot && ids->table[i].id != id)
		i = (i + 1) & ids->mask;
	return &ids->table[i];
}

static int grow_table(struct ids *ids)
{
	struct ids_entry *old = ids->table;
	size_t room = ids->mask + 1;
	struct ids_entry *table = calloc(2 * room, sizeof(*table));

	if (!table)
		return -1;
	ids->table = table;
	ids->mask = 2 * room - 1;
	for (size_t i = 0; i < room; i++)
		if (old[i].slot)
			*probe(ids, old[i].id) = old[i];
	free(old);
	return 0;
}

/* Later entries move back over the gap, so that no tombstones pile up. */
static __attribute__((noinline)) uint32_t unhash(struct ids *ids, uint64_t id)
{
	size_t gap = probe(ids, id) - ids->table;
	uint32_t slot = ids->table[gap].slot;

	if (!slot)
		return 0;
	for (size_t i = (gap + 1) & ids->mask; ids->table[i].slot; i = (i + 1) & ids->mask) {
		size_t displacement = (i - home(ids, ids->table[i].id)) & ids->mask;

		if (displacement >= ((i - gap) & ids->mask)) {
			ids->table[gap] = ids->table[i];
			gap = i;
		}
	}
	ids->table[gap].slot = 0;
	ids->hashed--;
	return slot;
}

/* The stack has room for every slot, so closing cannot fail. */
static __attribute__((noinline)) uint32_t new_slot(struct ids *ids)
{
	if (ids->slots == ids->spare_room) {
		size_t room = 2 * ids->spare_room ?: FIRST_ROOM;
		uint32_t *spare = reallocarray(ids->spare, room, sizeof(*spare));

		if (!spare)
			return 0;
		ids->spare = spare;
		ids->spare_room = room;
	}
	return ++ids->slots;
}

uint32_t ids_find(const struct ids *ids, uint64_t id)
{
	return id < DIRECT_IDS ? ids->direct[id] : probe(ids, id)->slot;
}

static __attribute__((noinline)) uint32_t hash(struct ids *ids, uint64_t id, uint32_t slot)
{
	if (!slot || (ids->hashed > ids->mask / 2 && grow_table(ids)))
		return 0;
	*probe(ids, id) = (struct ids_entry){ id, slot };
	ids->hashed++;
	return slot;
}

uint32_t ids_open(struct ids *ids, uint64_t id)
{
	uint32_t slot = ids->spares ? ids->spare[--ids->spares] : new_slot(ids);

	if (id >= DIRECT_IDS)
		return hash(ids, id, slot);
	ids->direct[id] = slot;
	return slot;
}

uint32_t ids_close(struct ids *ids, uint64_t id)
{
	uint32_t slot;

	if (id < DIRECT_IDS) {
		slot = ids->direct[id];
		ids->direct[id] = 0;
	} else {
		slot = unhash(ids, id);
	}
	if (slot)
		ids->spare[ids->spares++] = slot;
	return slot;
}
