/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting a program with one of our libraries in front of its malloc. */
#ifndef CLI_PRELOAD_H
#define CLI_PRELOAD_H

/*
 * Puts @library in this process's LD_PRELOAD, for the command @argv. Dies if
 * the library would not be loaded into it.
 */
void preload(const char *library, char **argv);

/* Sets a variable of the environment, or with a NULL @value removes it. */
void preload_setting(const char *name, const char *value);

/* On failure, ends the process with the status that a shell would give. */
_Noreturn void preload_exec(char **argv);

#endif
