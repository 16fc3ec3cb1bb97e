#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Tests the tests: plants one bug at a time in a copy of the tree, and expects a
# failure. Each bug replaces the first match of some text; if that text has gone,
# its check fails. PLANTED=GLOB picks bugs by their file or description.

. tools/tests/tap.sh

mkdir "$tmp/tree" && tar -c --exclude=./build --exclude=./.git . | tar -xC "$tmp/tree" &&
	cd "$tmp/tree" || exit

build_heap_test() {
	make -sj"$(nproc)" CFLAGS=-O1 build/heap-test
}

run_heap_test() {
	FFPOOL_EFFORT=4 timeout 60 build/heap-test >"$tmp/results" 2>&1
}

sound_tree_passes() {
	build_heap_test && run_heap_test
}

caught_on_the_host() {
	build_heap_test && ! run_heap_test
}

# caught_in_a_vm SUITE[.CASE] KERNEL: a race needs two free cores, hence three tries.
caught_in_a_vm() {
	for _ in 1 2 3; do
		tools/tests/run --suite "$1" --kernel "$2" kunit >"$tmp/results" 2>&1 && continue
		grep -E 'EXPECTATION FAILED|ASSERTION FAILED|the kernel reported' "$tmp/results"
		return
	done
	return 1
}

# with_bug FILE OLD NEW COMMAND...
with_bug() {
	cp "$1" "$tmp/sound" || return
	OLD=$2 NEW=$3 perl -0pe 's/\Q$ENV{OLD}\E/$ENV{NEW}/ or die "$ARGV: no $ENV{OLD}\n"' \
		"$1" >"$tmp/planted" && cp "$tmp/planted" "$1" && (shift 3 && "$@")
	status=$?
	cp "$tmp/sound" "$1"
	return "$status"
}

# plant FILE DESCRIPTION OLD NEW [SUITE [KERNEL]]: without SUITE, the heap's tests must notice.
plant() {
	# shellcheck disable=SC2254
	case "$1: $2" in
	*${PLANTED-}*) ;;
	*) return ;;
	esac
	if [ $# = 4 ]; then
		check "caught: $2" with_bug "module/$1" "$3" "$4" caught_on_the_host
	else
		check "caught: $2" with_bug "module/$1" "$3" "$4" caught_in_a_vm "$5" "${6:-debug}"
	fi
}

check 'without a bug, the tests pass' sound_tree_passes

plant heap/fit.c 'a rest of exactly one block is not split off' \
	'have - len < region->min_len' 'have - len <= region->min_len'
plant heap/fit.c 'a merge leaves the start of its right hole in the bitmap' \
	'starts_clear(region->index.starts, start);' ''
plant heap/cold.c 'the tree loses its root as it gains height' \
	'= cold_largest(region);' '= 0;'
plant heap/cold.c 'a search raises the bounds past the hole that it found' \
	'bound, len, hole.end);' 'bound, len, hole.end + 64);'
plant heap/hot.c 'slots move without their classes' \
	'memmove(&hot->class.byte[to], &hot->class.byte[from], count);' ''
plant heap/starts.h 'a header at the edge of a bitmap word is misread' 'before < 62' 'before < 63'
plant heap/block.h 'free trusts a header that the bitmap does not know' \
	'unlikely(!around_is_header(block->around))' 'false'
plant heap/block.h 'a forged length may lead out of the pool' '(u64)start + len <= end &&' ''
plant heap/internal.h 'a huge request wraps around' 'unlikely(size > heap->size)' 'false'
plant heap/format.c 'the gap before an aligned block can be less than a block' \
	'format->min_block + (-(payload + format->min_block) & (align - 1))' \
	'-payload & (align - 1)'
plant heap/heap.c 'a free does not reach the index that is about to take over' \
	'ffh_mirror_leaf(region, (start + block->len) / 64);' ''
plant heap/heap.c 'the rest of a split hole does not tell its right neighbour' \
	'publish(region, end);' ';'
plant heap/resize.c 'a block that is being moved can be freed' \
	'block.word | WORD_BUSY' 'block.word'
plant heap/lazy.c 'merged blocks still count as marked' 'heap->marked_len -=' 'err ='
plant heap/check.c 'a check compares totals although the pool changed under it' \
	'check->disturbed = true;' ''
plant heap/damage.c 'damage leaves the fast paths open' 'ffh_update_fast_path(heap);' ''
plant heap/region.c 'a second region repeats the offsets of the first' \
	'region->offset = heap->size;' ''
plant heap/cache.h 'the cache ignores its bound' '(long)len <= cache->room' 'true'

plant pool/pool.h 'the lock leaves interrupts on' \
	'raw_spin_lock_irqsave(__lock, __flags);' \
	'local_save_flags(__flags); raw_spin_lock(__lock);' contexts
plant pool/alloc.c 'a request fails while other CPUs cache the room for it' \
	'pool->caches ? nr_cpu_ids : 0' 'pool->caches ? 1 : 0' percpu
plant pool/resize.c 'a zeroing shrink keeps the bytes past the new size' \
	'ffp_zero(pool, resize.to, kept);' 'ffp_zero(pool, resize.to, resize.old_usable);' zeroing
plant pool/grow.c 'a failed growth leaks its index' \
	'ffp_put_index(&pool->source, &index);' '' faults
plant pool/grow.c 'regions merge across a jump in DMA addresses' \
	'last->ram.dma + last->ram.len == ram->dma' 'true' memory
plant pool/create.c 'destroy does not wait for the waiters' \
	'ffp_dismiss_waiters(pool);' 'pool->closed = true; ffp_wake_now(pool);' 'waiting.discard_waits*'
plant pool/cache.h 'race: two frees can both claim a block' 'ptr, false)' 'ptr, true)' \
	'races.of_two_frees*'
plant pool/inspect.c 'race: a walk does without the lock' \
	'ffp_locked(pool, ffh_walk(&pool->heap, &walk))' 'ffh_walk(&pool->heap, &walk)' \
	'races.every_call*' kcsan

tap_done
