#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# ffpool record.
# shellcheck disable=SC2016
. tools/tests/tap.sh

subject=$BUILD/tests/malloc/subject
awkward=$BUILD/tests/record/awkward
page=$(getconf PAGESIZE)
trace=$tmp/out/trace.rep
mkdir "$tmp/out"

# record STATUS ARG...: ends with STATUS and leaves a valid trace.
record() {
	rm -f "$trace"
	(shift && exec ffpool record -o "$trace" "$@")
	equal "$1" $? && ffpool replay --local "$trace"
}

# gives OPERATIONS STATUS ARG...: OPERATIONS are separated by commas.
gives() {
	(shift && record "$@") && equal "$1" "$(paste -sd, "$trace")"
}

threads_lose_nothing() {
	record 0 "$subject" threads && equal '200000 200000 199999' "$(calls 1001)"
}

programs_in_turn_do_not_add_up() {
	record 3 --program subject sh -c 'for i in 1 2 3; do "$0" _exit; done' "$subject" &&
		equal 'a 0 1001,f 0,a 1 1001,f 1,a 2 1001' "$(paste -sd, "$trace")"
}

the_compiler_is_recorded_through_its_driver() {
	record 0 --program cc1 gcc -c -o "$tmp/empty.o" -x c /dev/null &&
		alone=$(wc -l <"$trace") && [ "$alone" -gt 1000 ] &&
		record 0 gcc -c -o "$tmp/empty.o" -x c /dev/null &&
		[ "$(wc -l <"$trace")" -gt "$alone" ]
}

a_signal_is_passed_on() {
	record 5 sh -c 'trap "kill \$!; exit 5" TERM; sleep 60 & (kill $PPID); wait'
}

# calls SIZE: how many blocks of this size were allocated, resized and freed.
calls() {
	awk -v size="$1" '$1 == "a" && $3 == size { ours[$2] } $2 in ours { n[$1]++ }
		END { print n["a"] + 0, n["r"] + 0, n["f"] + 0 }' "$trace"
}

# plays ACT: sets $parent and $child to the rounds of three calls that they finished.
plays() {
	record 0 "$awkward" "$1" >"$tmp/rounds" && read -r parent child <"$tmp/rounds"
}

stopped_children_hold_up_nobody() {
	plays stops && equal "$parent $parent $parent" "$(calls 101)" &&
		equal "$child $child $child" "$(calls 202)"
}

killed_children_hold_up_nobody() {
	plays kills && equal "$parent $parent $parent" "$(calls 101)"
}

# The processes that the handler makes add blocks of their own, but resize and free none.
a_handler_may_fork() {
	plays forks && equal "$child $child" "$(calls 202 | cut -d' ' -f2-)" &&
		equal 0 "$(calls 203 | cut -d' ' -f3)"
}

# outlives SCRIPT: with the recorder gone, a program still queues more than the ring holds.
outlives() {
	ffpool record -o "$tmp/orphan.rep" sh -c "$1" "$subject" | timeout 60 grep -x finished
}

# keeps_old_file TEXT COMMAND...
keeps_old_file() {
	echo old >"$trace"
	fails_with "$@" && equal old "$(cat "$trace")" && equal trace.rep "$(ls -A "$tmp/out")"
}

check "every call of the family is recorded, and no failed one" gives \
	"a 0 1001,r 0 2002,a 1 3003,f 1,a 2 4004 align=64,f 2,a 3 5005 align=64,f 3,\
a 4 6006 align=64,f 4,r 0 7007,f 0,a 5 0" 0 "$subject" every-call
check "alignments are those that the program gets" gives \
	"a 0 1 align=128,a 1 2,a 2 3 align=$page,a 3 4 align=$page" 0 "$awkward" aligns
check "_exit loses nothing, and its status passes through" gives 'a 0 1001' 3 "$subject" _exit
check "nor does SIGKILL" gives 'a 0 1001' 137 "$subject" killed
check "a child of fork has blocks of its own" gives 'a 0 1001,a 1 2002,f 1,r 0 3003' 0 \
	"$subject" forks
check "exec frees the old heap" gives 'a 0 2002,f 0,a 1 1001' 3 "$subject" execs
check "threads lose nothing and keep their order" threads_lose_nothing
check "fork is safe among threads" record 0 --max-ops 1000 "$subject" forks-among-threads
check "a process that is stopped within a call holds up no other, and loses nothing" \
	stopped_children_hold_up_nobody
check "nor does a killed one hold up another" killed_children_hold_up_nobody
check "a signal handler may fork within a call" a_handler_may_fork
check "mlockall works within the usual limit" record 0 "$BUILD/tests/malloc/ordinary" locks-itself
check "a resize keeps its block when another thread gets the old address first" gives \
	'a 0 1001,a 1 2002,f 1,a 2 404,f 2,r 0 3003' 0 --program subject timeout 20 \
	sh -c 'LD_PRELOAD=$LD_PRELOAD:$1 exec "$0" forks' "$subject" "${awkward%/*}/recycler.so"
check "programs that run in turn do not add up" programs_in_turn_do_not_add_up
check "the compiler is recorded through its driver" the_compiler_is_recorded_through_its_driver
check "a program under ffpool run is recorded" gives 'a 0 1001' 3 --program subject \
	"$BUILD/ffpool" run "$subject" _exit
check "--max-ops cuts the trace" gives 'a 0 1001,r 0 2002' 0 --max-ops 2 "$subject" every-call
check "a signal to the tool reaches the program" a_signal_is_passed_on
check "a program outlives a killed recorder" outlives \
	'kill -9 $PPID; i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; echo finished'

check "a missing command leaves the old file" keeps_old_file 'cannot run' \
	ffpool record -o "$trace" "$tmp/missing"
check "so does a static program" keeps_old_file 'statically linked' \
	ffpool record -o "$trace" "$subject-static" _exit
check "so does a --program that never ran" keeps_old_file "no program named 'nobody'" \
	ffpool record -o "$trace" --program nobody true
check "a full disk is an error" fails_with 'cannot write' \
	ffpool record -o /dev/full "$subject" every-call
check "a bad output is refused before the program runs" fails_with 'cannot write' \
	ffpool record -o "$tmp/none/trace" sh -c 'kill -9 $PPID'
tap_done
