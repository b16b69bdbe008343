/* SPDX-License-Identifier: MIT */
/* The C++ header, from one task to a service. Each step prints what it did. */
#include <algorithm>
#include <cstdio>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <tidepool.hpp>

using namespace std::chrono_literals;

static void run_one()
{
	tide::pool pool; // a worker for each CPU; runs what is queued as it goes out of scope

	auto answer = pool.submit([] { return 6 * 7; });
	std::printf("%d\n", answer.get()); // rethrows what the task threw

	auto text = std::make_unique<std::string>("hello");
	pool.post([text = std::move(text)] { std::puts(text->c_str()); }); // no future
}

static void run_many()
{
	std::vector<long long> numbers(10000);

	std::iota(numbers.begin(), numbers.end(), 0);

	tide::pool pool;
	tide::scope tasks(pool);

	for (auto &number : numbers)
		tasks.spawn([&number] { number *= number; });
	tasks.wait(); // rethrows the first exception

	std::printf("%lld\n", std::accumulate(numbers.begin(), numbers.end(), 0LL));
}

static void chain()
{
	tide::pool pool;
	std::vector<tide::future<int>> squares;

	squares.reserve(10);
	for (int i = 0; i < 10; i++)
		squares.push_back(pool.submit([i] { return i * i; }));
	auto sum = tide::when_all(std::move(squares)).then([](const std::vector<int> &all) {
		return std::accumulate(all.begin(), all.end(), 0);
	});
	std::printf("%d\n", sum.get());
}

static void sort(tide::pool &pool, int *first, int *last)
{
	if (last - first < 2)
		return;
	int pivot = first[(last - first) / 2];
	int *equal = std::partition(first, last, [=](int n) { return n < pivot; });
	int *above = std::partition(equal, last, [=](int n) { return n == pivot; });

	pool.parallel_invoke([&] { sort(pool, first, equal); }, [&] { sort(pool, above, last); });
}

static void compute()
{
	std::vector<int> out(10007), expected(out.size());
	tide::pool pool;

	pool.parallel_for(0, out.size(), [&](std::size_t i) { out[i] = int(i * 31 % 10007); });

	sort(pool, out.data(), out.data() + out.size());
	std::iota(expected.begin(), expected.end(), 0);
	std::puts(out == expected ? "sorted" : "not sorted");

	tide::pool_ref shared = tide::default_pool();
	auto add = [&](std::size_t from, std::size_t to, double sum) {
		return std::accumulate(out.data() + from, out.data() + to, sum);
	};

	shared.parallel_sort(out.begin(), out.end(), std::greater<>());
	double total = shared.parallel_reduce(0, out.size(), 0.0, add, std::plus<>());

	std::printf("%d first, %.0f in all\n", out[0], total);
}

struct request {
	uint64_t account;
	const char *verdict = "try later";

	explicit request(uint64_t number) : account(number)
	{
	}

	~request()
	{
		std::printf("account %d: %s\n", int(account), verdict);
	}
};

static void admit(tide::pool &pool, const std::shared_ptr<request> &job)
{
	auto how = tide::options().key(job->account).queue_timeout(30s).submit_timeout(0s);

	if (pool.try_post(how, [job] { job->verdict = "done"; }))
		job->verdict = "busy";
}

static void serve()
{
	tide_config config = TIDE_CONFIG_INIT;
	config.paused = true; // so that it fills
	tide::pool pool(config);

	pool.resize(1, 1, 1);
	for (uint64_t account = 1; account <= 3; account++)
		admit(pool, std::make_shared<request>(account));

	pool.shutdown(TIDE_QUIESCE);
	if (!pool.wait_terminated(30s))
		pool.shutdown(TIDE_ABANDON);
}

static void schedule()
{
	tide::pool pool;

	auto retry = pool.submit(tide::options().delay(1h), [] { std::puts("too late"); });
	if (!retry.wait(20ms))
		retry.cancel();

	tide::work save(pool, [] { std::puts("saved"); });
	save.schedule(30s); // replaces the last timer; a second argument would repeat it
	save.flush();	    // on quitting: save now

	try {
		retry.get();
	} catch (const std::system_error &error) {
		std::puts(error.code() == std::errc::operation_canceled ? "cancelled"
									: error.what());
	}
}

int main()
try {
	run_one();
	run_many();
	chain();
	compute();
	serve();
	schedule();
} catch (const std::exception &error) {
	std::fprintf(stderr, "%s\n", error.what());
	return 1;
}
