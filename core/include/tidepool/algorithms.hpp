/* SPDX-License-Identifier: MIT */
/* The calls of a pool, or of a reference to one, that are built on its loops and forks. */
#ifndef TIDEPOOL_ALGORITHMS_HPP
#define TIDEPOOL_ALGORITHMS_HPP

#include <tidepool/reduce.hpp>
#include <tidepool/sort.hpp>

namespace tide
{
namespace detail
{

/* As std::less<>, whose header takes long to compile. */
struct ascending {
	template <class T> bool operator()(const T &a, const T &b) const
	{
		return a < b;
	}
};

/* Indices, grains and exceptions are as in parallel_for(). Threads share each callable. */
template <class Pool> class algorithms
{
public:
	/* As tide_parallel_width(). */
	unsigned int parallel_width() const noexcept
	{
		return tide_parallel_width(handle());
	}

	/* Call fn(slot, i), or fn(slot, from, to). No two calls have one slot at once. */
	template <class Begin, class End, class Fn>
	void parallel_for_slots(std::size_t slots, Begin begin, End end, Fn &&fn) const
	{
		parallel_for_slots(slots, begin, end, 0, fn);
	}

	template <class Begin, class End, class Fn>
	void parallel_for_slots(std::size_t slots, Begin begin, End end, std::size_t grain,
				Fn &&fn) const
	{
		check(try_parallel_for_slots(slots, begin, end, grain, fn));
	}

	template <class Begin, class End, class Fn>
	[[nodiscard]] std::error_code try_parallel_for_slots(std::size_t slots, Begin begin,
							     End end, std::size_t grain,
							     Fn &&fn) const
	{
		using index = index_for<Begin, End>;
		index_range<index> indices(begin, end);
		first_exception thrown;
		auto piece = [&](unsigned int slot, std::size_t from, std::size_t to) {
			if (!thrown.has_come())
				thrown.call([&] {
					call_for_range(fn, indices[from], indices[to], slot);
				});
		};
		int err = tide_parallel_for_slots(
			handle(), static_cast<unsigned int>(std::min<std::size_t>(slots, ~0U)), 0,
			indices.count(), grain, call_at<decltype(piece)>, &piece);

		thrown.rethrow();
		return code_of(err);
	}

	/*
	 * fold(from, to, partial) returns @partial, a copy of @identity, with those indices added, and
	 * join(left, right) returns two neighbours joined. Both get rvalues. The cuts and the joins are
	 * those of tide_parallel_reduce(), so the result is the same on any pool.
	 */
	template <class Begin, class End, class T, class Fold, class Join>
	[[nodiscard]] T parallel_reduce(Begin begin, End end, T identity, Fold &&fold,
					Join &&join) const
	{
		return parallel_reduce(begin, end, 0, std::move(identity), fold, join);
	}

	template <class Begin, class End, class T, class Fold, class Join>
	[[nodiscard]] T parallel_reduce(Begin begin, End end, std::size_t grain, T identity,
					Fold &&fold, Join &&join) const
	{
		check(try_parallel_reduce(begin, end, grain, identity, fold, join));
		return identity;
	}

	/* @result comes in as the identity. */
	template <class Begin, class End, class T, class Fold, class Join>
	[[nodiscard]] std::error_code try_parallel_reduce(Begin begin, End end, std::size_t grain,
							  T &result, Fold &&fold, Join &&join) const
	{
		using index = index_for<Begin, End>;
		using folded = std::decay_t<std::invoke_result_t<Fold &, index, index, T>>;
		static_assert(!std::is_arithmetic_v<T> || !std::is_arithmetic_v<folded> ||
				      std::is_same_v<std::common_type_t<T, folded>, T> ||
				      (sizeof(T) < sizeof(int) && std::is_same_v<folded, int>),
			      "the identity's type would cut off what the fold returns: write 0.0, "
			      "not 0");
		reducer<T, index, Fold, Join> job{ result, { begin, end }, fold, join };

		return code_of(job.reduce(handle(), grain));
	}

	/*
	 * As std::sort(): in place, not stable, and never quadratic. The order of equal elements is the
	 * same on any pool. If @less throws, the range keeps its elements, in some order.
	 */
	template <class It, class Less = ascending>
	void parallel_sort(It first, It last, Less less = Less()) const
	{
		check(try_parallel_sort(first, last, std::move(less)));
	}

	template <class It, class Less = ascending>
	[[nodiscard]] std::error_code try_parallel_sort(It first, It last, Less less = Less()) const
	{
		static_assert(std::is_same_v<decltype(*first), element_of<It> &>,
			      "threads must be able to write the elements side by side");
		return code_of(sorter<It, Less>(handle(), first, last, less).sort());
	}

private:
	tide_pool *handle() const noexcept
	{
		return static_cast<const Pool &>(*this).native();
	}
};

} // namespace detail
} // namespace tide

#endif
