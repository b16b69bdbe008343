// SPDX-License-Identifier: MIT
#include "harness/shim.h"

#include <algorithm>
#include <benchmark/benchmark.h>
#include <charconv>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <getopt.h>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "harness/cpus.h"
#include "subjects/subject.h"

namespace
{

struct named_case {
	std::string name;
	void (*workload)();
};

struct running_case {
	const std::string &name;
	benchmark::State &state;
	std::map<std::string, std::string> arguments{};
	std::set<std::string> asked_for{};
	std::optional<double> seconds{};
	bool impossible = false;
};

/* Written by the main thread, while no workload has a thread of its own. */
running_case *current;
double scale = 1;
bool with_series;

/* Filled by constructors, which may run before this file's. */
std::vector<named_case> &listed_cases()
{
	static std::vector<named_case> cases;

	return cases;
}

std::string format(const char *pattern, va_list values)
{
	char text[256];

	vsnprintf(text, sizeof(text), pattern, values);
	return text;
}

std::string workload_of(const std::string &name)
{
	return name.substr(0, name.find('/'));
}

void parse_arguments(running_case &run)
{
	std::istringstream parts(run.name);
	std::string part;

	std::getline(parts, part, '/');
	while (std::getline(parts, part, '/')) {
		size_t colon = part.find(':');

		if (colon == std::string::npos)
			bench_fail("\"%s\" is not of the form key:value", part.c_str());
		run.arguments[part.substr(0, colon)] = part.substr(colon + 1);
	}
}

const std::string *find_argument(const char *key)
{
	auto found = current->arguments.find(key);

	current->asked_for.insert(key);
	return found == current->arguments.end() ? nullptr : &found->second;
}

void refuse_unknown_arguments(const running_case &run)
{
	for (const auto &argument : run.arguments)
		if (!run.impossible && !run.asked_for.count(argument.first))
			bench_fail("the workload has no argument \"%s\"", argument.first.c_str());
}

void run_case(benchmark::State &state, const named_case &chosen)
{
	using clock = std::chrono::steady_clock;

	while (state.KeepRunning()) {
		running_case run{ chosen.name, state };
		auto start = clock::now();

		current = &run;
		parse_arguments(run);
		cpus_confine(bench_arg_or("cpus", 0));
		chosen.workload();
		refuse_unknown_arguments(run);
		current = nullptr;

		std::chrono::duration<double> whole = clock::now() - start;
		state.SetIterationTime(run.seconds.value_or(whole.count()));
	}
}

named_case case_named(const std::string &name)
{
	for (const auto &listed : listed_cases())
		if (workload_of(listed.name) == workload_of(name))
			return { name, listed.workload };
	bench_fail("there is no workload \"%s\"", workload_of(name).c_str());
}

void register_case(const named_case &chosen)
{
	/* The library owns what it allocates here, which the analyser cannot see. */
#ifdef __clang_analyzer__
	(void)chosen;
	(void)run_case;
#else
	benchmark::RegisterBenchmark(chosen.name.c_str(), run_case, chosen)
		->Iterations(1)
		->UseManualTime()
		->MeasureProcessCPUTime()
		->Unit(benchmark::kMillisecond);
#endif
}

/* Google Benchmark then prints its own, and exits. Before 1.6.2 it takes no function for this. */
void print_help_if_asked(int argc, char **argv)
{
	if (std::find(argv + 1, argv + argc, std::string("--help")) != argv + argc)
		puts("usage: [--scale=FACTOR] [--series] [--describe] [FLAG...] [CASE...]\n"
		     "With no CASE, such as throughput/producers:2/workers:8, the listed ones "
		     "run.\n"
		     "The flags are those of Google Benchmark:");
}

double parse_scale(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (*end || !(value > 0 && value <= 100))
		bench_fail("--scale must be above 0 and at most 100, not \"%s\"", text);
	return value;
}

void parse_options(int argc, char **argv)
{
	static const option options[] = { { "scale", required_argument, nullptr, 's' },
					  { "series", no_argument, nullptr, 'S' },
					  { "describe", no_argument, nullptr, 'd' },
					  {} };

	for (;;) {
		switch (getopt_long(argc, argv, "", options, nullptr)) {
		case -1:
			return;
		case 's':
			scale = parse_scale(optarg);
			break;
		case 'S':
			with_series = true;
			break;
		case 'd':
			printf("%s\n%s\n%s\n", subject.role, subject.version, subject.note);
			exit(EXIT_SUCCESS);
		default:
			bench_fail("see --help");
		}
	}
}

} // namespace

// NOLINTBEGIN(cert-dcl50-cpp): the callers are C, which has no parameter packs.
void bench_case(void (*workload)(), const char *name, ...)
{
	va_list values;

	va_start(values, name);
	listed_cases().push_back({ format(name, values), workload });
	va_end(values);
}

void bench_report(double value, const char *name, ...)
{
	va_list values;

	/* A counter that is always zero puts NaN, which is not JSON, into the aggregates. */
	if (value == 0)
		value = std::numeric_limits<double>::min();
	va_start(values, name);
	current->state.counters[format(name, values)] = value;
	va_end(values);
}

/* SkipWithError() would leave the exit status 0. */
void bench_fail(const char *why, ...)
{
	va_list values;

	va_start(values, why);
	fprintf(stderr, "%s: %s\n", current ? current->name.c_str() : program_invocation_short_name,
		format(why, values).c_str());
	va_end(values);
	_Exit(EXIT_FAILURE);
}
// NOLINTEND(cert-dcl50-cpp)

size_t bench_arg_or(const char *key, size_t fallback)
{
	const std::string *text = find_argument(key);
	size_t value = 0;

	if (!text)
		return fallback;

	const char *end = text->data() + text->size();
	auto parsed = std::from_chars(text->data(), end, value);

	if (parsed.ec != std::errc() || parsed.ptr != end)
		bench_fail("%s must be a whole number, not \"%s\"", key, text->c_str());
	return value;
}

size_t bench_arg(const char *key, size_t least)
{
	size_t value = bench_arg_or(key, 0);

	if (!find_argument(key) || value < least)
		bench_fail("%s must be given, and at least %zu", key, least);
	return value;
}

size_t bench_arg_within(const char *key, size_t least, size_t most)
{
	size_t value = bench_arg(key, least);

	if (value > most)
		bench_fail("%s must be at most %zu", key, most);
	return value;
}

unsigned int bench_choice(const char *key, const char *const *choices)
{
	const std::string *text = find_argument(key);

	for (unsigned int i = 0; choices[i]; i++)
		if (!text || *text == choices[i])
			return i;
	bench_fail("%s cannot be \"%s\"", key, text ? text->c_str() : "");
}

int64_t bench_scaled(int64_t amount)
{
	return std::max<int64_t>(1, static_cast<int64_t>(static_cast<double>(amount) * scale));
}

size_t bench_sized(size_t size)
{
	return scale < 0.1 ? bench_scaled(static_cast<int64_t>(size)) : size;
}

void bench_report_point(const char *series, double x, double y)
{
	if (with_series)
		bench_report(y, "%s@%g", series, x);
}

void bench_report_time(int64_t ns)
{
	current->seconds = static_cast<double>(ns) / 1e9;
}

bool bench_cannot(bool lacking, const char *reason)
{
	if (lacking) {
		current->state.SetLabel(std::string("cannot: ") + reason);
		current->impossible = true;
	}
	return lacking;
}

void bench_check(int error, const char *call)
{
	if (error)
		bench_fail("%s: %s", call, strerror(abs(error)));
}

void *bench_alloc(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		bench_fail("out of memory");
	return memory;
}

int main(int argc, char **argv)
{
	print_help_if_asked(argc, argv);
	benchmark::Initialize(&argc, argv);
	parse_options(argc, argv);
	benchmark::AddCustomContext("subject_version", subject.version);

	if (optind == argc)
		for (const auto &listed : listed_cases())
			register_case(listed);
	for (int i = optind; i < argc; i++)
		register_case(case_named(argv[i]));

	size_t matched = benchmark::RunSpecifiedBenchmarks();

	benchmark::Shutdown();
	return matched ? EXIT_SUCCESS : EXIT_FAILURE;
}
