# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# ffpool run and record refuse a program whose sanitizer has a malloc of its own.
# One that their command starts either works, or is told the cause.

. tools/tests/tap.sh

cat >"$tmp/program.c" <<'EOF'
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef ASKS
void __asan_init(void) __attribute__((weak));
void *volatile asked = __asan_init;
#endif
static void *work(void *unused) { void *volatile block = malloc(8); free(block); return NULL; }
int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL))
		return 1;
	if (!fork())
		_exit(0);
	return wait(NULL) > 0 ? 7 : 1;
}
EOF

cause_told() {
	sed 's/.* is built with \([^,]*\),.*/\1/' "$tmp/errors"
}

# ends STATUS CAUSE COMPILER [FLAG]...: how both commands end on the stripped program.
ends() {
	status=$1 cause=$2
	shift 2
	"$@" -s -o "$tmp/program" "$tmp/program.c" || return
	for command in run "record -o $tmp/trace"; do
		# shellcheck disable=SC2086
		"$BUILD/ffpool" $command "$tmp/program" 2>"$tmp/errors"
		equal "$status" $? && equal "$cause" "$(cause_told)" || return
	done
}

# refused CAUSE COMPILER [FLAG]...
refused() {
	check "refused: $(shift && echo "$*")" ends 126 "$@"
}

# child_ends STATUS CAUSE COMPILER [FLAG]...: how the program ends, when run's command starts it.
child_ends() {
	status=$1 cause=$2
	shift 2
	"$@" -o "$tmp/program" "$tmp/program.c" || return
	for cache in '' --cache; do
		"$BUILD/ffpool" run ${cache:+"$cache"} env "$tmp/program" 2>"$tmp/errors"
		equal "$status" $? && equal "$cause" "$(cause_told)" || return
	done
}

# child_refused COMPILER [FLAG]...
child_refused() {
	check "a child is told the cause: $*" child_ends 126 'a sanitizer' "$@"
}

# child_works COMPILER [FLAG]...
child_works() {
	check "a child works: $*" child_ends 7 '' "$@"
}

refused AddressSanitizer gcc -fsanitize=address
refused ThreadSanitizer gcc -fsanitize=thread
refused LeakSanitizer gcc -fsanitize=leak
refused 'a sanitizer' gcc -fsanitize=thread -static-libtsan
check "UBSan alone is no obstacle" ends 7 '' gcc -fsanitize=undefined
check "nor is its static runtime" ends 7 '' gcc -fsanitize=undefined -static-libubsan
check "nor is asking whether there is a sanitizer" ends 7 '' gcc -DASKS

child_refused gcc -fsanitize=thread
child_refused gcc -fsanitize=leak
child_works gcc -fsanitize=address -static-libasan
child_works gcc -fsanitize=thread -static-libtsan
child_works gcc -fsanitize=undefined

if [ -e "$(clang -print-file-name=libclang_rt.asan-x86_64.a 2>/dev/null)" ]; then
	refused AddressSanitizer clang -fsanitize=address
	refused HWAddressSanitizer clang -fsanitize=hwaddress
	refused MemorySanitizer clang -fsanitize=memory
	refused ThreadSanitizer clang -fsanitize=thread
	refused LeakSanitizer clang -fsanitize=leak
	check "clang's UBSan is no obstacle" ends 7 '' clang -fsanitize=undefined
	for sanitizer in address memory thread leak; do
		child_works clang -fsanitize=$sanitizer
	done
else
	skip "clang's sanitizers are refused" "clang or its runtimes are missing"
fi

# The section headers come last in the file, and a program runs without them.
cut_short() {
	gcc -o "$tmp/program" "$tmp/program.c" && truncate -s -1000 "$tmp/program" || return
	ffpool record -o "$tmp/trace" "$tmp/program"
	equal 7 $?
}
check "a program whose symbols cannot be found runs" cut_short

tap_done
