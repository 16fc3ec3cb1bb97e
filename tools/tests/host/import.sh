#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# ffpool import.
. tools/tests/tap.sh

samples=tools/tests/import
whole='a 0 56,a 1 4096,f 1,a 2 640,f 0'
alloc='sh-1 [000] 1.0: kmalloc: call_site=f+0x1/0x2 ptr=00000000000000a0 bytes_req=8'

# gives OPERATIONS ARG...: OPERATIONS are separated by commas.
gives() {
	(shift && ffpool import -o "$tmp/trace" "$@" 2>"$tmp/notes") &&
		equal "$1" "$(paste -sd, "$tmp/trace")"
}

# notes TEXT OPERATIONS ARG...
notes() {
	(shift && gives "$@") && grep -F -- "$1" "$tmp/notes"
}

# events LINE...: into $tmp/events.
events() {
	printf '%s\n' "$@" >"$tmp/events"
}

# refuses TEXT ARG...: and keeps the old output.
refuses() {
	echo old >"$tmp/trace"
	text=$1
	shift
	fails_with "$text" ffpool import -o "$tmp/trace" "$@" && equal old "$(cat "$tmp/trace")"
}

for tool in ftrace perf trace-cmd; do
	check "the text of $tool is read" gives "$whole" $samples/$tool.txt
	check "--caller finds a function in it" gives 'a 0 4096,f 0' --caller getname_flags \
		$samples/$tool.txt
done
check "standard input is the default" gives "$whole" <$samples/ftrace.txt
sed 's/$/\r/' $samples/ftrace.txt | iconv -t UTF-16 >"$tmp/events"
check "a copy saved on Windows is read alike" gives "$whole" "$tmp/events"
sed "s/ /$(printf '\302\240')/g" $samples/ftrace.txt >"$tmp/events"
check "so is one pasted from a web page" gives "$whole" "$tmp/events"
check "--module keeps its blocks, whoever frees them" gives 'a 0 56,f 0' --module ext4 \
	$samples/ftrace.txt
check "filters add up" gives 'a 0 56,a 1 640,f 0' --module ext4 --caller 'alloc_*' \
	$samples/ftrace.txt
check "a free of an older block is left out and counted" notes 'older than the recording: 1' \
	"$whole" $samples/ftrace.txt

check "--pool picks a pool; a moved block keeps its id" notes 'failed calls left out: 1' \
	'a 0 100,a 1 24,r 0 300,f 0' --pool rx $samples/pools.txt
check "a pool's name may hold a blank" gives 'a 0 64' --pool 'tx ring' $samples/pools.txt
sed 's/tx ring/tx  ring /' $samples/pools.txt >"$tmp/events"
check "or several" gives 'a 0 64' --pool 'tx  ring' "$tmp/events"
check "a block stays its allocator's when another resizes it" gives 'a 0 100,r 0 300,f 0' \
	--pool rx --module my-nic $samples/pools.txt
check "and does not become the resizer's" gives 'a 0 24' --pool rx --caller helper \
	$samples/pools.txt
check "two pools need a choice" refuses ":2: events of pools 'rx' and 'tx ring'" $samples/pools.txt
sed "s/tx ring/$(printf '\033')c/" $samples/pools.txt >"$tmp/events"
check "a name's control characters stay out of the message" refuses "'?c'" "$tmp/events"
cat $samples/ftrace.txt $samples/pools.txt >"$tmp/both"
check "so do kmem and a pool" refuses '--kmem or --pool' "$tmp/both"
check "--kmem makes it" gives "$whole" --kmem "$tmp/both"

events "$alloc" "$alloc"
check "a free that was not traced is added" notes 'frees added' 'a 0 8,f 0,a 1 8' "$tmp/events"
events "$alloc" 'kmalloc: call_site=g+0x1/0x2 ptr=a0 bytes_req=99'
check "also if the address went to a caller that is left out" gives 'a 0 8,f 0' --caller f \
	"$tmp/events"
events 'kmalloc: call_site=f+0x1/0x2 ptr=          (null) bytes_req=99' "$alloc"
check "a failed kmalloc is no block" notes 'failed calls' 'a 0 8' "$tmp/events"
events ' 1) | /* kmalloc: call_site=f+0x1/0x2 (0xffffffff81) ptr=0xa0 (160) bytes_req=0x10 (16) */'
check "the graph tracer and the fields option are read" gives 'a 0 16' "$tmp/events"
for loss in 'CPU:1 [LOST 12 EVENTS]' 'CPU:1 [12 EVENTS DROPPED]' 'sh 1 PERF_RECORD_LOST lost 12' \
	'# entries-in-buffer/entries-written: 8/20   #P:2'; do
	events "$loss" "$alloc"
	check "loss is reported: ${loss%% *}" notes 'lost 12 events' 'a 0 8' "$tmp/events"
done
events '##### CPU 1 buffer started ####' "$alloc"
check "also without a number" notes 'lost some events' 'a 0 8' "$tmp/events"

events "$alloc" 'kfree: call_site=f+0x1/0x2 ptr=(____ptrval____)'
check "a hidden pointer is refused with the cure" refuses 'hash-ptr' "$tmp/events"
events "$alloc" "${alloc%8}"
check "a line that was cut is named" refuses 'events:2: bytes_req=' "$tmp/events"
events "${alloc}9999999999999999999999"
check "a size past 64 bits is refused" refuses 'events:1: bytes_req=' "$tmp/events"
events '# tracer: nop'
check "a text with no events is refused" refuses 'no kmem or ffpool events' "$tmp/events"
check "so is a filter that selects nothing" refuses 'that the options select' --pool rxx \
	$samples/pools.txt
check "the input is never overwritten" refuses 'would replace' "$tmp/trace"
tap_done
