/* SPDX-License-Identifier: MIT */
/* The command line of a test program: choose cases, run each in a child, and report in TAP. */
#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

struct test_options test_options = { .seconds = 1, .watchdog = 120 };

static struct test_case *cases, **cases_end = &cases;
static bool list_only;

void test_register(struct test_case *test)
{
	*cases_end = test;
	cases_end = &test->next;
}

static double parse_seconds(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds > 0 && seconds < 1e9))
		errx(2, "\"%s\" is not a positive number of seconds", text);
	return seconds;
}

static uint64_t parse_seed(const char *text)
{
	char *end;
	uint64_t seed = strtoull(text, &end, 0);

	if (*end || end == text)
		errx(2, "the seed \"%s\" is not a number", text);
	return seed;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "list", no_argument, NULL, 'l' },
		{ "seed", required_argument, NULL, 'r' },
		{ "seconds", required_argument, NULL, 's' },
		{ "watchdog", required_argument, NULL, 'w' },
		{ 0 },
	};
	int option;

	test_options.seed = (uint64_t)now();
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'l')
			list_only = true;
		else if (option == 'r')
			test_options.seed = parse_seed(optarg);
		else if (option == 's')
			test_options.seconds = parse_seconds(optarg);
		else if (option == 'w')
			test_options.watchdog = parse_seconds(optarg);
		else
			errx(2, "usage: [--list] [--seed N] [--seconds S] [--watchdog S] "
				"[[!]GLOB...]");
	}
}

/* The last pattern to match decides. One that starts with "!" leaves its cases out. */
static bool is_chosen(const char *name, char **patterns)
{
	bool chosen = !*patterns || **patterns == '!';

	for (; *patterns; patterns++) {
		bool negated = **patterns == '!';

		if (fnmatch(*patterns + negated, name, 0) == 0)
			chosen = !negated;
	}
	return chosen;
}

static bool passes(const struct test_case *test)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		test_run(test);
		exit(EXIT_SUCCESS); /* not _exit(): the sanitizers give their verdict here */
	}
	if (child < 0 || waitpid(child, &status, 0) != child)
		err(2, "cannot run a case");
	if (WIFSIGNALED(status))
		test_note("killed by a signal: %s", strsignal(WTERMSIG(status)));
	return status == 0;
}

int main(int argc, char **argv)
{
	unsigned int count = 0, failed = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	parse_options(argc, argv);
	if (!list_only)
		test_note("--seed %" PRIu64, test_options.seed);

	for (const struct test_case *test = cases; test; test = test->next) {
		const char *file = basename(test->file);
		char name[128];

		snprintf(name, sizeof(name), "%.*s/%s", (int)strcspn(file, "."), file, test->name);
		if (!is_chosen(name, argv + optind))
			continue;
		count++;
		if (list_only) {
			puts(name);
		} else if (passes(test)) {
			printf("ok %u - %s\n", count, name);
		} else {
			printf("not ok %u - %s\n", count, name);
			failed++;
		}
	}
	if (!count)
		errx(2, "no case matches; see --list");
	if (!list_only)
		printf("1..%u\n", count);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
