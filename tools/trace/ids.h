/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives each live 64-bit id a slot: a small number from 1, used again after the
 * id is closed. Every call takes constant expected time, whatever the ids are.
 */
#ifndef TRACE_IDS_H
#define TRACE_IDS_H

#include <stddef.h>
#include <stdint.h>

struct ids {
	uint32_t slots;			/* the highest slot so far */

	/* The rest is private. */
	uint32_t *direct;		/* the slots of small ids */
	struct ids_entry *table;	/* those of the others, by linear probing */
	size_t mask, hashed;
	uint64_t seed;
	uint32_t *spare;		/* a stack of closed slots */
	size_t spares, spare_room;
};

/* Returns 0, or -1 without memory; ids_release() is legal either way. */
int ids_init(struct ids *ids);
void ids_release(struct ids *ids);

/* The slot of @id, or 0 if it is not live. */
uint32_t ids_find(const struct ids *ids, uint64_t id);

/* Makes @id live, which it must not be. Returns its slot, or 0 without memory. */
uint32_t ids_open(struct ids *ids, uint64_t id);

/* Ends the life of @id. Returns the slot that it had, or 0 if it was not live. */
uint32_t ids_close(struct ids *ids, uint64_t id);

#endif
