// SPDX-License-Identifier: GPL-2.0-only
/* Memory to hand to the kernel: writable, read-only, missing or slow. */
#include <linux/userfaultfd.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "support.h"

static struct ffpool_mapping mappings[256];
static unsigned int mapped;

static struct ffpool_mapping *next_mapping(void)
{
	assert_true(mapped < ARRAY_SIZE(mappings));
	return &mappings[mapped++];
}

static char *map_anonymous(size_t len, int flags)
{
	char *start = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

	assert_ptr_not_equal(start, MAP_FAILED);
	*next_mapping() = (struct ffpool_mapping){ .start = start, .len = len };
	return start;
}

void *scratch(size_t len)
{
	size_t whole = roundup(len, PAGE);
	char *start = map_anonymous(whole + PAGE, MAP_SHARED | MAP_POPULATE);

	assert_ok(or_errno(mprotect(start + whole, PAGE, PROT_NONE)));
	return start;
}

void *before_a_hole(size_t len)
{
	return (char *)scratch(len) + roundup(len, PAGE) - len;
}

void *read_only_copy(const void *bytes, size_t len)
{
	void *copy = memcpy(scratch(len), bytes, len);

	assert_ok(or_errno(mprotect(copy, len, PROT_READ)));
	return copy;
}

char *map_pool(int fd)
{
	struct ffpool_mapping mapping;

	assert_ok(ffpool_map(fd, &mapping));
	*next_mapping() = mapping;
	return mapping.base;
}

void unmap_all(void)
{
	while (mapped)
		assert_ok(ffpool_unmap(&mappings[--mapped]));
}

struct stall make_stall(void)
{
	struct stall stall = {
		.fd = assert_ok(or_errno(syscall(SYS_userfaultfd, 0))),
		.page = map_anonymous(PAGE, MAP_PRIVATE),
	};
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register missing = {
		.range = { (uintptr_t)stall.page, PAGE },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};

	assert_ok(raw_ioctl(stall.fd, UFFDIO_API, &api));
	assert_ok(raw_ioctl(stall.fd, UFFDIO_REGISTER, &missing));
	return stall;
}

void await_stall(const struct stall *stall)
{
	struct uffd_msg fault;

	assert_int_equal(read(stall->fd, &fault, sizeof(fault)), sizeof(fault));
}

void release_stall(const struct stall *stall)
{
	struct uffdio_zeropage zeroes = { .range = { (uintptr_t)stall->page, PAGE } };

	assert_ok(raw_ioctl(stall->fd, UFFDIO_ZEROPAGE, &zeroes));
}
