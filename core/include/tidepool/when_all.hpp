/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_WHEN_ALL_HPP
#define TIDEPOOL_WHEN_ALL_HPP

#include <functional>
#include <tidepool/future.hpp>

namespace tide
{
namespace detail
{

template <class T> struct all_of {
	using type = std::vector<T>;
};

template <class T> struct all_of<T &> {
	using type = std::vector<std::reference_wrapper<T>>;
};

template <> struct all_of<void> {
	using type = void;
};

/* It follows its parts one after another. */
template <class T, class All = typename all_of<T>::type> class gathering final : public promise<All>
{
public:
	explicit gathering(std::vector<future<T>> &futures)
	{
		parts_.reserve(futures.size());
		for (future<T> &each : futures)
			parts_.push_back(access::promise_of(each));
		this->later_inputs.assign(parts_.begin(), parts_.end());
	}

	bool proceed() override
	{
		while (followed_ < parts_.size()) {
			/* A copy, since once it is followed another thread may clear the parts. */
			if (this->follow(promise_base::pointer(parts_[followed_++])))
				return false;
		}
		if (!parts_.empty())
			this->home = parts_.back()->home;
		if (!pass_failure_on())
			this->keep_result_of([this] { return gather(); });
		parts_.clear();
		return true;
	}

private:
	bool pass_failure_on()
	{
		for (auto &part : parts_) {
			if (part->result)
				continue;
			this->thrown = std::move(part->thrown);
			this->outcome = part->outcome;
			return true;
		}
		return false;
	}

	All gather()
	{
		if constexpr (!std::is_void_v<T>) {
			All values;

			values.reserve(parts_.size());
			for (auto &part : parts_)
				values.push_back(part->take());
			return values;
		}
	}

	/* Both belong to whoever has ended the part that was followed last. */
	std::vector<std::shared_ptr<promise<T>>> parts_;
	std::size_t followed_ = 0;
};

} // namespace detail

/*
 * A future of all the results, in their order; of void, if theirs are. It is ready once every one is.
 * If any has thrown or was dropped, it ends as the first of those in the vector.
 */
template <class T>
[[nodiscard]] future<typename detail::all_of<T>::type> when_all(std::vector<future<T>> futures)
{
	auto all = detail::need_promise<detail::gathering<T>>(futures);

	for (future<T> &each : futures)
		detail::access::forget(each);
	if (all->proceed())
		all->end();
	return detail::access::future_of<typename detail::all_of<T>::type>(std::move(all));
}

} // namespace tide

#endif
