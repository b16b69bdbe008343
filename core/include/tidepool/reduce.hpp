/* SPDX-License-Identifier: MIT */
/* parallel_reduce() over tide_parallel_reduce(), which copies its partial results as bytes. */
#ifndef TIDEPOOL_REDUCE_HPP
#define TIDEPOOL_REDUCE_HPP

#include <memory>
#include <tidepool/callable.hpp>
#include <tidepool/indices.hpp>
#include <tidepool/parallel.h>

namespace tide
{
namespace detail
{

template <class T, class Index, class Fold, class Join> struct reducer {
	/* Any other type goes by pointer. Either way the C call needs no memory, so it loses none. */
	using goes_as_bytes = std::bool_constant<std::is_trivially_copyable_v<T> &&
						 sizeof(T) <= 128 && alignof(T) <= 64>;

	int reduce(tide_pool *pool, std::size_t grain)
	{
		if constexpr (goes_as_bytes::value) {
			int err = tide_parallel_reduce(pool, 0, indices.count(), grain,
						       std::addressof(result), sizeof(T),
						       fold_piece, join_pieces, this);

			thrown.rethrow();
			return err;
		} else {
			void *total = nullptr;
			int err =
				tide_parallel_reduce(pool, 0, indices.count(), grain, &total,
						     sizeof(total), fold_piece, join_pieces, this);
			std::unique_ptr<T> owned(static_cast<T *>(total));

			thrown.rethrow();
			if (owned)
				result = std::move(*owned);
			return err;
		}
	}

	static T &value_in(const void *partial)
	{
		if constexpr (goes_as_bytes::value)
			return *static_cast<T *>(const_cast<void *>(partial));
		else
			return *static_cast<T *>(*static_cast<void *const *>(partial));
	}

/* A fold may well take a std::size_t, though the bounds are written as plain numbers. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
	static void fold_piece(void *arg, void *partial, std::size_t from, std::size_t to)
	{
		reducer &self = *static_cast<reducer *>(arg);

		if (self.thrown.has_come())
			return;
		self.thrown.call([&] {
			if constexpr (!goes_as_bytes::value)
				*static_cast<void **>(partial) = new T(std::as_const(self.result));
			T &value = value_in(partial);

			value = T(
				self.fold(self.indices[from], self.indices[to], std::move(value)));
		});
	}
#pragma GCC diagnostic pop

	/* A side has no value only after an exception, which happened before this join. */
	static void join_pieces(void *arg, void *left, const void *right)
	{
		reducer &self = *static_cast<reducer *>(arg);

		if (!self.thrown.has_come())
			self.thrown.call([&] {
				T &value = value_in(left);

				value = T(self.join(std::move(value), std::move(value_in(right))));
			});
		if constexpr (!goes_as_bytes::value)
			delete static_cast<T *>(*static_cast<void *const *>(right));
	}

	T &result; /* the identity, until every piece has returned */
	index_range<Index> indices;
	Fold &fold;
	Join &join;
	first_exception thrown{};
};

} // namespace detail
} // namespace tide

#endif
