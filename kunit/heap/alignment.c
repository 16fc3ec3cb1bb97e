// SPDX-License-Identifier: GPL-2.0-only
#include "../rig.h"

/* A pool of 2048 bytes whose first payload lies @skew bytes past a page boundary. */
static struct rig *skewed_rig(struct kunit *test, size_t skew)
{
	const struct variant *variant = test->param_value;
	size_t header = header_of(variant->layout);
	char *page = (char *)scratch(test, 2 * PAGE_SIZE) + PAGE_SIZE;

	return RIG(test, .region = { page + skew - 2 * header, 2048 + 2 * header });
}

static void *take_aligned(struct rig *rig, size_t bytes, size_t align)
{
	void *ptr = ffpool_alloc_aligned(rig->pool, bytes - rig->header, align);

	KUNIT_ASSERT_NOT_NULL(rig->test, ptr);
	KUNIT_EXPECT_EQ(rig->test, (unsigned long)ptr & (align - 1), 0);
	return ptr;
}

static void an_aligned_hole_leaves_no_gap(struct kunit *test)
{
	struct rig *rig = skewed_rig(test, 0);

	take_aligned(rig, 2048, PAGE_SIZE);
	EXPECT_BLOCKS(rig, "[2048]");
}

static void alignment_is_of_the_address_and_the_gap_stays_usable(struct kunit *test)
{
	struct rig *rig = skewed_rig(test, 88);

	take_aligned(rig, 64, 256);
	EXPECT_BLOCKS(rig, "(168)[64](1816)");
	take(rig, 168);
	take(rig, 1816);
	EXPECT_BLOCKS(rig, "[168][64][1816]");
}

static void a_gap_is_never_less_than_a_block(struct kunit *test)
{
	struct rig *rig = skewed_rig(test, 248);

	take_aligned(rig, 64, 256);
	EXPECT_BLOCKS(rig, "(264)[64](1720)");
}

static void the_ordinary_first_fit_serves_if_the_payload_fits_there(struct kunit *test)
{
	struct rig *rig = skewed_rig(test, 192);
	void *hole = take(rig, 128);

	take(rig, 64);
	give(rig, hole);
	take_aligned(rig, 64, 256);
	EXPECT_BLOCKS(rig, "(64)[64][64](1856)");
}

static void else_the_first_hole_that_is_sure_to_fit_serves(struct kunit *test)
{
	struct rig *rig = skewed_rig(test, 64);
	size_t sure = 64 + 256 - 8 + rig->min_block;
	char *misfit, *almost, *enough;

	misfit = take(rig, 64);
	take(rig, 128);
	almost = take(rig, sure - 8);	/* aligned, but not asked */
	take(rig, 520 - sure);
	enough = take(rig, sure);
	take(rig, 64);
	give(rig, misfit);
	give(rig, almost);
	give(rig, enough);
	KUNIT_EXPECT_PTR_EQ(test, take_aligned(rig, 64, 256), (void *)enough);
}

static void a_pool_may_have_any_alignment_up_to_a_page(struct kunit *test)
{
	size_t align, size;

	for (align = 16; align <= PAGE_SIZE; align *= align < 64 ? 2 : 8) {
		struct rig *rig = RIG(test, .size = 17 * align - 1, .alignment = align);

		KUNIT_EXPECT_EQ(test, stats_of(rig)->size, 16 * align);
		for (size = 1; size < 3 * align; size += align) {
			void *ptr = ffpool_alloc(rig->pool, size);

			KUNIT_EXPECT_EQ(test, (unsigned long)ptr & (align - 1), 0);
			KUNIT_EXPECT_EQ(test, ffpool_usable_size(rig->pool, ptr) + rig->header,
					max(rig->min_block, round_up(rig->header + size, align)));
		}
	}
}

static void a_cached_block_is_not_given_to_an_aligned_request(struct kunit *test)
{
	struct rig *rig = skewed_rig(test, 8);

	give(rig, take(rig, 64));
	take_aligned(rig, 64, 128);
}

static void an_alignment_is_a_power_of_two(struct kunit *test)
{
	struct rig *rig = RIG(test, .size = 1024);

	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 8, 3, 0, 0), -EINVAL);
	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 8, 96, 0, 0), -EINVAL);
	EXPECT_ERROR(test, ffpool_alloc_ext(rig->pool, 8, SIZE_MAX, 0, 0), -EINVAL);
	take_aligned(rig, 64, 1);
	take_aligned(rig, 64, 8);
	EXPECT_BLOCKS(rig, "[64][64](896)");
}

DEFINE_SUITE(alignment,
	     EACH_EXACT(an_aligned_hole_leaves_no_gap),
	     EACH_EXACT(alignment_is_of_the_address_and_the_gap_stays_usable),
	     EACH_EXACT(a_gap_is_never_less_than_a_block),
	     EACH_EXACT(the_ordinary_first_fit_serves_if_the_payload_fits_there),
	     EACH_EXACT(else_the_first_hole_that_is_sure_to_fit_serves),
	     EACH_POOL(a_pool_may_have_any_alignment_up_to_a_page),
	     EACH_CACHED(a_cached_block_is_not_given_to_an_aligned_request),
	     EACH_POOL(an_alignment_is_a_power_of_two));
