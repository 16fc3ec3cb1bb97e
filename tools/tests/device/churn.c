// SPDX-License-Identifier: GPL-2.0-only
/* A seeded client that knows what each of its blocks must hold. */
#include <sys/param.h>

#include "support.h"

#define LARGEST		(8 * KIB)

struct slot {
	uint64_t block;
	size_t size;
	unsigned int key;
};

/* Mostly small, as in real programs. */
static size_t random_size(uint64_t *random)
{
	return 1 + random_below(random, random_below(random, 64) ? 160 : LARGEST);
}

static struct ffpool_op random_op(uint64_t *random, const struct slot *slot)
{
	struct ffpool_op op = { .code = FFPOOL_OP_FREE, .block = slot->block };

	if (slot->block && random_below(random, 3))
		return op;
	op.code = slot->block ? FFPOOL_OP_RESIZE : FFPOOL_OP_ALLOC;
	op.size = random_size(random);
	if (!random_below(random, 16))
		op.align = 16 << random_below(random, 5);
	return op;
}

static void run_alone(int fd, struct ffpool_op *op)
{
	struct ffpool_request request = { .block = op->block, .size = op->size, .align = op->align };
	int64_t result;

	if (op->code == FFPOOL_OP_FREE)
		result = ffpool_free(fd, op->block);
	else if (op->code == FFPOOL_OP_ALLOC)
		result = ffpool_alloc_ext(fd, &request);
	else
		result = ffpool_resize_ext(fd, &request);

	if (result < 0)
		op->error = -result;
	else
		op->block = result;
}

/* The block begins with @kept bytes of its pattern, and the rest is zero. */
static void verify(const struct churn *client, const struct slot *slot, size_t kept)
{
	char copy[LARGEST];
	const char *bytes = client->base ? client->base + slot->block : copy;

	if (!client->base)
		assert_ok(ffpool_read(client->fd, slot->block, 0, copy, slot->size));
	assert_true(!memcmp(bytes, pattern(slot->key), kept));
	assert_true(is_zero(bytes + kept, slot->size - kept));
}

static void take_result(struct churn *client, struct slot *slot, const struct ffpool_op *op,
			unsigned int key)
{
	size_t kept = MIN(slot->size, op->size);

	if (op->error) {
		assert_int_not_equal(op->code, FFPOOL_OP_FREE);
		assert_fails(-op->error, ENOSPC);
		assert_int_equal(op->block, slot->block);
		return;
	}
	client->served++;
	slot->block = op->block;
	slot->size = op->size;
	assert_int_equal(!op->block, op->code == FFPOOL_OP_FREE);
	if (!op->block)
		return;

	verify(client, slot, kept);
	slot->key = key;
	if (client->base) {
		assert_int_equal((uintptr_t)(client->base + op->block) & ((op->align ?: 8) - 1), 0);
		memcpy(client->base + op->block, pattern(key), op->size);
	} else {
		assert_ok(ffpool_write(client->fd, op->block, 0, pattern(key), op->size));
	}
}

/* One operation on each of @count slots. */
static void step(struct churn *client, struct slot *slots, unsigned int count, uint64_t *random)
{
	struct ffpool_op ops[count];

	for (unsigned int i = 0; i < count; i++) {
		ops[i] = random_op(random, &slots[i]);
		if (ops[i].code == FFPOOL_OP_FREE)
			verify(client, &slots[i], slots[i].size);
	}
	if (client->batch)
		assert_int_equal(ffpool_batch(client->fd, ops, count), count);
	else
		run_alone(client->fd, ops);
	for (unsigned int i = 0; i < count; i++)
		take_result(client, &slots[i], &ops[i], random_next(random));
}

void churn(void *argument)
{
	struct churn *client = argument;
	unsigned int count = client->slots ?: 64, stride = client->batch ?: 1;
	struct slot *slots = calloc(count, sizeof(*slots));
	uint64_t random = seed(client->stream);

	assert_non_null(slots);
	assert_true(stride <= count);
	for (unsigned long done = 0; done < client->ops; done += stride)
		step(client, slots + random_below(&random, count - stride + 1), stride, &random);

	for (struct slot *slot = slots; slot < slots + count; slot++) {
		if (!slot->block)
			continue;
		verify(client, slot, slot->size);
		assert_ok(ffpool_free(client->fd, slot->block));
	}
	free(slots);
	assert_true(client->served > client->ops / 2);
}
