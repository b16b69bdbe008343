/* SPDX-License-Identifier: MIT */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process.h"
#include "races.h"

#define PROC_FILE_MAX 8192

/* Fails if the file is of a thread that has just gone. */
static bool read_proc_file(const char *path, char text[PROC_FILE_MAX])
{
	int fd = open(path, O_RDONLY);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, text, PROC_FILE_MAX - 1);
	close(fd);
	if (length <= 0)
		return false;
	text[length] = '\0';
	return true;
}

static const char *value_of(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	CHECK(found != NULL);
	found += strlen(key);
	return found + strspn(found, " \t");
}

static pid_t id_in(const char *status)
{
	return (pid_t)strtol(value_of(status, "\nPid:"), NULL, 10);
}

/* Give @visit the status file of every other thread, or NULL for one that has just gone. */
static void visit_threads(void (*visit)(const char *status, void *context), void *context)
{
	DIR *threads = opendir("/proc/self/task");
	char path[64], status[PROC_FILE_MAX];
	struct dirent *entry;

	CHECK(threads != NULL);
	while ((entry = readdir(threads))) {
		long id = strtol(entry->d_name, NULL, 10);

		snprintf(path, sizeof(path), "/proc/self/task/%ld/status", id);
		if (id > 0 && id != gettid())
			visit(read_proc_file(path, status) ? status : NULL, context);
	}
	closedir(threads);
}

struct count {
	const char *prefix;
	struct census census;
};

static void count_thread(const char *status, void *context)
{
	struct count *count = context;
	struct census *census = &count->census;

	if (!status) {
		census->awake++; /* it was, a moment ago */
		return;
	}
	if (strncmp(value_of(status, "Name:"), count->prefix, strlen(count->prefix)) != 0)
		return;
	census->threads++;
	census->awake += *value_of(status, "\nState:") != 'S';
	census->switches += strtoull(value_of(status, "\nvoluntary_ctxt_switches:"), NULL, 10);
}

struct census take_census(const char *prefix)
{
	struct count count = { .prefix = prefix };

	visit_threads(count_thread, &count);
	return count.census;
}

static void note_thread(const char *status, void *unused)
{
	const char *name, *point;
	pid_t id;

	(void)unused;
	if (!status)
		return;
	id = id_in(status);
	name = value_of(status, "Name:");
	point = race_last_of(id);
	test_note("thread %d (%.*s) is %s%s%s", id, (int)strcspn(name, "\n"), name,
		  *value_of(status, "\nState:") == 'S' ? "asleep" : "awake",
		  point ? ", last seen at " : "", point ? point : "");
}

void note_threads(void)
{
	visit_threads(note_thread, NULL);
}

/* Through the kernel, since the memory is another thread's and may have gone. */
static bool read_memory(unsigned long long address, void *to, size_t size)
{
	int fd = open("/proc/self/mem", O_RDONLY);
	bool whole = fd >= 0 && pread(fd, to, size, (off_t)address) == (ssize_t)size;

	if (fd >= 0)
		close(fd);
	return whole;
}

/*
 * An unlock that is preempted can miss a sleeper, whose short timeout then makes up for it. That one is
 * about to go on, which shows in a futex word that no longer has the value that it sleeps on.
 */
static void find_missed_sleeper(const char *status, void *found)
{
	enum {
		NUMBER,
		WORD,
		OPERATION,
		VALUE,
		TIMEOUT,
		FIELDS
	};
	char path[64], text[PROC_FILE_MAX], *next = text;
	unsigned long long call[FIELDS];
	uint32_t word;
	long seconds;

	if (!status)
		return;
	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", id_in(status));
	if (!read_proc_file(path, text))
		return;
	for (int field = 0; field < FIELDS; field++)
		call[field] = strtoull(next, &next, 0);
	if (call[NUMBER] == SYS_futex && call[OPERATION] == WAIT_PRIVATE && call[TIMEOUT] &&
	    read_memory(call[TIMEOUT], &seconds, sizeof(seconds)) && !seconds &&
	    read_memory(call[WORD], &word, sizeof(word)) && word != (uint32_t)call[VALUE])
		*(bool *)found = true;
}

/* One census is not a snapshot. Two that agree prove that nobody ran between them. */
static bool is_quiet(void)
{
	struct census first = take_census(""), second;
	bool one_was_missed = false;

	if (first.awake)
		return false;
	visit_threads(find_missed_sleeper, &one_was_missed);
	second = take_census("");
	return !one_was_missed && !second.awake && first.threads == second.threads &&
	       first.switches == second.switches;
}

void await_quiet(void)
{
	AWAIT(is_quiet());
}

int64_t resident(void)
{
	char rollup[PROC_FILE_MAX];

	CHECK(read_proc_file("/proc/self/smaps_rollup", rollup));
	return strtoll(value_of(rollup, "\nAnonymous:"), NULL, 10) * KIB;
}

void run_in_child(void (*fn)(void))
{
	pid_t child = fork();
	int status;

	CHECK_GE(child, 0);
	if (child == 0) {
		test_set_fixture(NULL, NULL);
		alarm((unsigned int)test_options.watchdog); /* the watchdog thread stayed behind */
		fn();
		_exit(EXIT_SUCCESS);
	}
	CHECK_EQ(waitpid(child, &status, 0), child);
	CHECK_EQ(status, 0);
}
