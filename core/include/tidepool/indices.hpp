/* SPDX-License-Identifier: MIT */
/* The indices of a loop, which have any integer type here and count from 0 in the C API. */
#ifndef TIDEPOOL_INDICES_HPP
#define TIDEPOOL_INDICES_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace tide
{
namespace detail
{

template <class Begin, class End, class Common = std::common_type_t<Begin, End>>
using index_for = std::conditional_t<std::is_integral_v<Common>, Common, std::size_t>;

template <class Index, class End> bool is_empty_range(Index begin, End end) noexcept
{
	/* Converted, a negative end would be a huge one. */
	if constexpr (std::is_signed_v<End> && std::is_unsigned_v<Index>) {
		if (end < 0)
			return true;
	}
	return begin >= static_cast<Index>(end);
}

template <class Index> class index_range
{
public:
	template <class Begin, class End>
	index_range(Begin begin, End end) noexcept
		: first_(static_cast<uint64_t>(static_cast<Index>(begin))),
		  count_(is_empty_range(static_cast<Index>(begin), end)
				 ? 0
				 : static_cast<uint64_t>(static_cast<Index>(end)) - first_)
	{
	}

	/* One that the C API refuses, if there are too many. */
	std::size_t count() const noexcept
	{
		return count_ > PTRDIFF_MAX ? SIZE_MAX : static_cast<std::size_t>(count_);
	}

	Index operator[](std::size_t offset) const noexcept
	{
		return static_cast<Index>(first_ + offset);
	}

private:
	/* Unsigned, where a difference or a sum across zero cannot overflow. */
	uint64_t first_, count_;
};

/* A body may well take a std::size_t, though the bounds are written as plain numbers. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
template <class Index, class Fn, class... Slot>
void call_for_range(Fn &fn, Index from, Index to, const Slot &...slot)
{
	if constexpr (std::is_invocable_v<Fn &, const Slot &..., const Index &>) {
		for (Index i = from; i < to; i++)
			static_cast<void>(fn(slot..., std::as_const(i)));
	} else {
		static_cast<void>(fn(slot..., from, to));
	}
}
#pragma GCC diagnostic pop

} // namespace detail
} // namespace tide

#endif
