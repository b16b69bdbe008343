/* SPDX-License-Identifier: MIT */
/*
 * The steps of parallel_sort() that one thread takes alone.
 *
 * No scan counts on meeting an element that stops it, so a comparison that is no strict weak order
 * gives a wrong order but stays within the range. One that throws leaves every element in the range.
 */
#ifndef TIDEPOOL_SERIAL_SORT_HPP
#define TIDEPOOL_SERIAL_SORT_HPP

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace tide
{
namespace detail
{

template <class It> using element_of = typename std::iterator_traits<It>::value_type;
template <class It> using distance_of = typename std::iterator_traits<It>::difference_type;

/* An element that has been lifted out, and the gap that it goes back into. */
template <class It> struct lifted {
	~lifted() noexcept(std::is_nothrow_move_assignable_v<element_of<It>>)
	{
		*gap = std::move(element);
	}

	element_of<It> element;
	It gap;
};

template <class It, class Less> void insertion_sort(It first, It last, Less &less)
{
	for (It next = first; next != last && ++next != last;) {
		if (!less(*next, *(next - 1)))
			continue;
		lifted<It> held{ std::move(*next), next };

		do {
			*held.gap = std::move(*(held.gap - 1));
		} while (--held.gap != first && less(held.element, *(held.gap - 1)));
	}
}

template <class It, class Less>
void sift_down(It heap, distance_of<It> size, distance_of<It> node, Less &less)
{
	while (node < size / 2) {
		distance_of<It> child = 2 * node + 1;

		if (child + 1 < size && less(heap[child], heap[child + 1]))
			child++;
		if (!less(heap[node], heap[child]))
			return;
		std::iter_swap(heap + node, heap + child);
		node = child;
	}
}

template <class It, class Less> void heap_sort(It first, It last, Less &less)
{
	distance_of<It> size = last - first;

	for (distance_of<It> node = size / 2; node > 0; node--)
		sift_down(first, size, node - 1, less);
	while (--size > 0) {
		std::iter_swap(first, first + size);
		sift_down(first, size, 0, less);
	}
}

/* The median of three samples, each of which is chosen likewise if the range is long. */
template <class It, class Less> It choose_pivot(It first, distance_of<It> size, Less &less)
{
	distance_of<It> eighth = size / 8;
	It a = first, b = first + 4 * eighth, c = first + 7 * eighth;

	if (eighth >= 8) {
		a = choose_pivot(a, eighth, less);
		b = choose_pivot(b, eighth, less);
		c = choose_pivot(c, eighth, less);
	}
	bool is_under_b = static_cast<bool>(less(*a, *b));

	if (is_under_b != static_cast<bool>(less(*a, *c)))
		return a;
	return is_under_b == static_cast<bool>(less(*b, *c)) ? b : c;
}

/* It moves every element, but has no branch that random keys would have mispredicted. */
template <class It, class Test> It partition_without_branches(It first, It last, Test goes_left)
{
	It border = first, next = first;

	/* Counted, since g++ warns that it cannot unroll a loop that compares iterators. */
#pragma GCC unroll 4
	for (distance_of<It> left = last - first; left > 0; left--, ++next) {
		element_of<It> element = std::move(*next);
		bool is_left = goes_left(element);

		*next = std::move(*border);
		*border = std::move(element);
		border += is_left;
	}
	return border;
}

template <class It, class Test> It partition_by_swaps(It first, It last, Test goes_left)
{
	for (;; ++first) {
		while (first != last && goes_left(*first))
			++first;
		do {
			if (first == last || first == --last)
				return first;
		} while (!goes_left(*last));
		std::iter_swap(first, last);
	}
}

/*
 * The pivot is at @first. It ends up at the result, with just those before it for which
 * goes_left(element, pivot) holds.
 */
template <class It, class Test> It partition_around_first(It first, It last, Test goes_left)
{
	using element = element_of<It>;
	It border;

	if constexpr (std::is_trivially_copyable_v<element> && sizeof(element) <= 32) {
		/* A copy can stay in a register, while the range is written to. */
		element pivot = std::move(*first);

		border = partition_without_branches(
			first + 1, last, [&](element &each) { return goes_left(each, pivot); });
	} else {
		border = partition_by_swaps(first + 1, last,
					    [&](element &each) { return goes_left(each, *first); });
	}
	if (--border != first)
		std::iter_swap(first, border);
	return border;
}

} // namespace detail
} // namespace tide

#endif
