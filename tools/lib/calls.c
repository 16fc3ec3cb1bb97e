// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* One function for each ioctl, and the mapping. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libffpool.h"

static int or_errno(int result)
{
	return result < 0 ? -errno : result;
}

static int call(int fd, unsigned long command, const void *argument)
{
	return or_errno(ioctl(fd, command, argument));
}

int ffpool_open(const char *path)
{
	int fd = or_errno(open(path ?: FFPOOL_DEVICE, O_RDWR | O_CLOEXEC | O_NOCTTY));
	struct ffpool_info info = {};
	int err;

	if (fd < 0)
		return fd;
	err = ffpool_info(fd, &info);
	if (!err && info.abi == FFPOOL_ABI_VERSION)
		return fd;
	close(fd);
	return err ?: -EPROTO;
}

int ffpool_close(int fd)
{
	return or_errno(close(fd));
}

int ffpool_create(int fd, const struct ffpool_create *config)
{
	return call(fd, FFPOOL_IOC_CREATE, config);
}

int ffpool_info(int fd, struct ffpool_info *info)
{
	return call(fd, FFPOOL_IOC_INFO, info);
}

static int64_t request_block(int fd, unsigned long command, struct ffpool_request request)
{
	int err = call(fd, command, &request);

	return err ?: (int64_t)request.block;
}

int64_t ffpool_alloc_ext(int fd, const struct ffpool_request *request)
{
	return request_block(fd, FFPOOL_IOC_ALLOC, *request);
}

int64_t ffpool_alloc(int fd, uint64_t size)
{
	return ffpool_alloc_aligned(fd, size, 0);
}

int64_t ffpool_alloc_aligned(int fd, uint64_t size, uint32_t align)
{
	struct ffpool_request request = { .size = size, .align = align };

	return ffpool_alloc_ext(fd, &request);
}

int64_t ffpool_alloc_wait(int fd, uint64_t size, uint32_t timeout_ms)
{
	struct ffpool_request request = {
		.size = size,
		.flags = FFPOOL_REQ_WAIT,
		.timeout_ms = timeout_ms,
	};

	return ffpool_alloc_ext(fd, &request);
}

int ffpool_free(int fd, uint64_t block)
{
	return call(fd, FFPOOL_IOC_FREE, &block);
}

int64_t ffpool_resize_ext(int fd, const struct ffpool_request *request)
{
	return request_block(fd, FFPOOL_IOC_RESIZE, *request);
}

int64_t ffpool_resize(int fd, uint64_t block, uint64_t size)
{
	struct ffpool_request request = { .block = block, .size = size };

	return ffpool_resize_ext(fd, &request);
}

int ffpool_batch(int fd, struct ffpool_op *ops, size_t count)
{
	struct ffpool_batch batch = { .ops = (uintptr_t)ops, .count = count };

	/* A count that does not fit the field must not run as a smaller one. */
	if (count != batch.count)
		return -E2BIG;
	return call(fd, FFPOOL_IOC_BATCH, &batch);
}

static int copy(int fd, unsigned long command, uint64_t block, uint64_t at, const void *buf,
		size_t len)
{
	struct ffpool_io io = { .block = block, .at = at, .len = len, .buf = (uintptr_t)buf };

	return call(fd, command, &io);
}

int ffpool_read(int fd, uint64_t block, uint64_t at, void *buf, size_t len)
{
	return copy(fd, FFPOOL_IOC_READ, block, at, buf, len);
}

int ffpool_write(int fd, uint64_t block, uint64_t at, const void *buf, size_t len)
{
	return copy(fd, FFPOOL_IOC_WRITE, block, at, buf, len);
}

int ffpool_stats(int fd, struct ffpool_stats *stats)
{
	return call(fd, FFPOOL_IOC_STATS, stats);
}

int ffpool_reset_peak(int fd)
{
	return call(fd, FFPOOL_IOC_RESET_PEAK, NULL);
}

int ffpool_walk(int fd, uint64_t *cursor, struct ffpool_block *blocks, int count)
{
	struct ffpool_walk walk = {
		.cursor = *cursor,
		.blocks = (uintptr_t)blocks,
		.count = count,
	};
	int err = count < 0 ? -EINVAL : call(fd, FFPOOL_IOC_WALK, &walk);

	if (err < 0)
		return err;
	*cursor = walk.cursor;
	return walk.count;
}

int ffpool_check(int fd, struct ffpool_damage *damage)
{
	struct ffpool_damage unwanted;

	return call(fd, FFPOOL_IOC_CHECK, damage ?: &unwanted);
}

int ffpool_map(int fd, struct ffpool_mapping *mapping)
{
	struct ffpool_info info;
	int err = ffpool_info(fd, &info);
	char *start;

	if (err)
		return err;
	if (!info.map_size)
		return -ENODEV;
	if (info.map_size != (size_t)info.map_size)
		return -ENOMEM;
	start = mmap(NULL, info.map_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (start == MAP_FAILED)
		return -errno;
	mapping->start = start;
	mapping->len = info.map_size;
	mapping->base = start + info.map_first;
	return 0;
}

int ffpool_unmap(struct ffpool_mapping *mapping)
{
	int err = or_errno(munmap(mapping->start, mapping->len));

	if (!err)
		*mapping = (struct ffpool_mapping){};
	return err;
}
