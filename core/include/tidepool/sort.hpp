/* SPDX-License-Identifier: MIT */
/*
 * parallel_sort(): a quicksort that forks, in place.
 *
 * Keys that are in order already, or in reverse, are found by a loop. A pivot that equals the one
 * before its part gathers its equals, which are then done, so few distinct keys take few passes. A
 * part that has been split too often is heapsorted, so no input is quadratic.
 */
#ifndef TIDEPOOL_SORT_HPP
#define TIDEPOOL_SORT_HPP

#include <tidepool/callable.hpp>
#include <tidepool/parallel.h>
#include <tidepool/serial_sort.hpp>

namespace tide
{
namespace detail
{

template <class It, class Less> class sorter
{
public:
	sorter(tide_pool *pool, It first, It last, Less &less)
		: pool_(pool), first_(first), size_(last - first), less_(less)
	{
	}

	int sort()
	{
		if (!pool_ || size_ < 0)
			return refuse(-EINVAL, pool_ ? "first is past last" : "pool is NULL");
		if (!has_neighbours([this](It at) { return less_(*(at + 1), *at); }))
			return 0;
		if (has_neighbours([this](It at) { return less_(*at, *(at + 1)); }))
			sort_part(first_, first_ + size_, most_splits());
		else
			reverse();
		thrown_.rethrow();
		return 0;
	}

private:
	using distance = distance_of<It>;
	using element = element_of<It>;

	enum : int {
		longest_for_insertion = 16,
		longest_without_fork = 512,
		scan_grain = 8192,
		first_glance = 32
	};

	int most_splits() const
	{
		int splits = 0;

		for (distance left = size_; left > 1; left /= 2)
			splits += 2;
		return splits;
	}

	/* Call @fn for pieces of the range from @begin up to @end. */
	template <class Fn> void scan(distance begin, distance end, Fn fn)
	{
		auto piece = [&](std::size_t from, std::size_t to) {
			thrown_.call([&] {
				fn(first_ + static_cast<distance>(from),
				   first_ + static_cast<distance>(to));
			});
		};

		tide_parallel_for(pool_, static_cast<std::size_t>(begin),
				  static_cast<std::size_t>(end), scan_grain,
				  call_at<decltype(piece)>, &piece);
		thrown_.rethrow();
	}

	/* Whether @test holds for some element and the next. Most ranges tell at once, waking nobody. */
	template <class Test> bool has_neighbours(Test test)
	{
		if (size_ < 2)
			return false;
		distance pairs = size_ - 1, glance = std::min<distance>(pairs, first_glance);
		std::atomic<bool> found{ false }; /* no lock: it publishes nothing */
		auto search = [&](It from, It to) {
			if (found.load(std::memory_order_relaxed))
				return;
#pragma GCC unroll 4
			for (distance left = to - from; left > 0; left--, ++from) {
				if (test(from))
					return found.store(true, std::memory_order_relaxed);
			}
		};

		search(first_, first_ + glance);
		if (!found)
			scan(glance, pairs, search);
		return found;
	}

	void reverse()
	{
		scan(0, size_ / 2, [this](It from, It to) {
			std::swap_ranges(
				from, to,
				std::make_reverse_iterator(first_ + (size_ - (from - first_))));
		});
	}

	/* The element before a part is in its final place, so any thread may read it. */
	void sort_part(It first, It last, int splits_left)
	{
		while (last - first > longest_for_insertion) {
			if (splits_left-- == 0)
				return heap_sort(first, last, less_);
			It pivot = choose_pivot(first, last - first, less_);

			if (pivot != first)
				std::iter_swap(first, pivot);
			if (first != first_ && !less_(*(first - 1), *first)) {
				first = gather_equals(first, last);
				continue;
			}
			pivot = partition_around_first(first, last, [this](element &a, element &b) {
				return static_cast<bool>(less_(a, b));
			});
			if (last - first > longest_without_fork)
				return sort_both_sides(first, pivot, last, splits_left);
			sort_part(first, pivot, splits_left);
			first = pivot + 1;
		}
		insertion_sort(first, last, less_);
	}

	/* No element is less than the one at @first. Returns where the greater ones now begin. */
	It gather_equals(It first, It last)
	{
		return partition_around_first(
			       first, last,
			       [this](element &a, element &b) { return !less_(b, a); }) +
		       1;
	}

	void sort_both_sides(It first, It pivot, It last, int splits_left)
	{
		auto side = [this, splits_left](It from, It to) {
			return [this, splits_left, from, to] {
				if (!thrown_.has_come())
					thrown_.call([&] { sort_part(from, to, splits_left); });
			};
		};
		auto lower = side(first, pivot), upper = side(pivot + 1, last);

		tide_parallel_invoke(pool_, call_at<decltype(lower)>, &lower,
				     call_at<decltype(upper)>, &upper);
	}

	tide_pool *pool_;
	It first_;
	distance size_;
	Less &less_;
	first_exception thrown_;
};

} // namespace detail
} // namespace tide

#endif
