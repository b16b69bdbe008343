/* SPDX-License-Identifier: MIT */
/* The default pool, slots, parallel_reduce() and parallel_sort(). */
#include <string>
#include <vector>

#include "support.hpp"

template <class Fn> static bool throws_seven(Fn fn)
{
	try {
		fn();
	} catch (int thrown) {
		return thrown == 7;
	}
	return false;
}

TEST(the_default_pool_is_the_one_of_c)
{
	CHECK(tide::default_pool().native() == tide_default_pool());
	CHECK(tide::default_pool().try_shutdown().value() == EPERM);
}

TEST(slots_take_indices_or_ranges_and_pass_exceptions_on)
{
	tide::pool pool(4);
	int sums[2] = {};
	auto add = [&](unsigned int slot, int i) { sums[slot] += i; };

	CHECK(pool.parallel_width() == 4);
	pool.parallel_for_slots(2, -1000, 1002, add);
	CHECK(sums[0] + sums[1] == 1001);
	CHECK(pool.try_parallel_for_slots(0, 0, 1, 0, add).value() == EINVAL);
	CHECK(throws_seven([&] {
		pool.parallel_for_slots(3, 0, 100, [](unsigned int, int, int) { throw 7; });
	}));
}

static double add_series(std::size_t from, std::size_t to, double sum)
{
	for (std::size_t i = from; i < to; i++)
		sum += 1.0 / static_cast<double>(i + 1);
	return sum;
}

TEST(a_sum_has_the_same_bits_on_any_pool)
{
	auto sum_on = [](tide::pool_ref pool, int end) {
		return pool.parallel_reduce(0, end, 0.0, add_series,
					    [](double a, double b) { return a + b; });
	};
	double sum = sum_on(tide::pool(1), 100000);

	CHECK(sum > 12.09 && sum < 12.1);
	CHECK(sum_on(tide::pool(5), 100000) == sum);
	CHECK(sum_on(tide::default_pool(), -1) == 0);
}

struct text {
	text(std::string of = "") : letters(std::move(of))
	{
	}

	std::string letters;
	std::shared_ptr<small> life = std::make_shared<small>();
};

TEST(a_reduce_of_objects_keeps_their_order_and_leaks_none)
{
	tide::pool pool(4);
	auto spell = [&](char failing_fold, char failing_join) {
		auto fold = [=](char from, char to, text so_far) {
			for (; from < to; from++)
				so_far.letters += from == failing_fold ? throw 7 : from;
			return so_far;
		};
		auto join = [=](text &&left, text &&right) {
			return right.letters[0] == failing_join
				       ? throw 7
				       : text(left.letters + right.letters);
		};

		return pool.parallel_reduce('a', 'k', text(), fold, join).letters;
	};

	CHECK(spell(0, 0) == "abcdefghij");
	CHECK(throws_seven([&] { spell('e', 0); }) && throws_seven([&] { spell(0, 'c'); }));
	CHECK(alive == 0);
}

/* One instance of the sort serves most cases, since each takes long to compile. */
using keys = std::vector<unsigned int>;
using order = bool (*)(unsigned int, unsigned int);

static std::atomic<std::size_t> comparisons;

static bool counting_less(unsigned int a, unsigned int b)
{
	comparisons.fetch_add(1, std::memory_order_relaxed);
	return a < b;
}

static unsigned int scrambled(unsigned int i)
{
	i *= 2654435761U;
	return (i ^ i >> 15) * 2246822519U >> 8;
}

static keys keys_of(unsigned int size, unsigned int (*key)(unsigned int))
{
	keys made(size);

	for (unsigned int i = 0; i < size; i++)
		made[i] = key(i);
	return made;
}

/* Checks that no key was lost, and returns the comparisons for each. */
static std::size_t sort_keys(tide::pool_ref pool, keys &all, order less)
{
	auto checksum = [&] {
		uint64_t sum = 0;

		for (unsigned int key : all)
			sum += scrambled(key);
		return sum;
	};
	uint64_t before = checksum();

	comparisons = 0;
	throws_seven([&] { pool.parallel_sort(all.data(), all.data() + all.size(), less); });
	CHECK(checksum() == before);
	return comparisons / std::max<std::size_t>(all.size(), 1);
}

TEST(every_shape_is_sorted_within_its_comparisons)
{
	static const struct {
		unsigned int (*key)(unsigned int);
		std::size_t most_each;
	} shapes[] = {
		{ scrambled, 18 },
		{ [](unsigned int i) { return i; }, 1 },
		{ [](unsigned int i) { return ~i / 3; }, 1 },
		{ [](unsigned int) { return 5U; }, 1 },
		{ [](unsigned int i) { return scrambled(i) % 4; }, 5 },
		{ [](unsigned int i) { return i < 10000 ? i : 20000 - i; }, 22 },
		{ [](unsigned int i) { return (i + 1) % 20001; }, 22 },
	};
	tide::pool pool(4);

	for (const auto &shape : shapes) {
		for (unsigned int size :
		     { 0U, 1U, 2U, 3U, 16U, 17U, 33U, 34U, 64U, 513U, 20001U }) {
			keys all = keys_of(size, shape.key);

			CHECK(sort_keys(pool, all, counting_less) <= shape.most_each ||
			      size < 20001);
			CHECK(std::is_sorted(all.begin(), all.end()));
		}
	}
}

/* McIlroy's adversary: a key gets its value as late as it can, so that every pivot is a low one. */
static keys values;

static bool adversary(unsigned int a, unsigned int b)
{
	static unsigned int next_value = 3, candidate;

	if (values[a] == ~0U && values[b] == ~0U)
		values[a == candidate ? a : b] = next_value++;
	if (values[a] == ~0U || values[b] == ~0U)
		candidate = values[a] == ~0U ? a : b;
	return counting_less(values[a], values[b]);
}

TEST(an_adversary_cannot_make_it_quadratic)
{
	keys all = keys_of(1 << 13, [](unsigned int i) { return i; });

	/* These three get it past the search for order. */
	values = { 1, 0, 2 };
	values.resize(all.size(), ~0U);
	std::size_t each = sort_keys(tide::pool(1), all, adversary);

	CHECK(each > 2 * 13 && each < 5 * 13);
	for (std::size_t i = 1; i < all.size(); i++)
		CHECK(values[all[i - 1]] <= values[all[i]]);
}

TEST(a_comparison_that_throws_or_is_no_order_loses_no_key)
{
	static std::size_t failing;
	tide::pool pool(4);
	keys all;

	for (failing = 0; failing < 15000; failing += failing / 2 + 1) {
		all = keys_of(2000, scrambled);
		sort_keys(pool, all, [](unsigned int a, unsigned int b) {
			return comparisons++ == failing ? throw 7 : a < b;
		});
		CHECK(!std::is_sorted(all.begin(), all.end()));
	}
	sort_keys(pool, all, [](unsigned int, unsigned int) { return true; });
	sort_keys(pool, all, [](unsigned int a, unsigned int b) { return a % 3 <= b % 3; });
}

TEST(elements_that_only_move_are_sorted_alike_on_any_pool)
{
	constexpr unsigned int size = 3000;
	static std::unique_ptr<unsigned int> sorted[2][size];

	for (unsigned int turn = 0; turn < 2; turn++) {
		for (unsigned int i = 0; i < size; i++)
			sorted[turn][i] = std::make_unique<unsigned int>(i);
		tide::pool(1 + 3 * turn)
			.parallel_sort(
				sorted[turn], sorted[turn] + size,
				[](const auto &a, const auto &b) { return *a % 100 < *b % 100; });
	}
	for (unsigned int i = 0; i < size; i++)
		CHECK(*sorted[0][i] % 100 == i / 30 && *sorted[0][i] == *sorted[1][i]);
}
