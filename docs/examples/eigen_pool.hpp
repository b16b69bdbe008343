/* SPDX-License-Identifier: MIT */
/*
 * Eigen's tensors on a tidepool: Eigen::ThreadPoolDevice device(&adapter, adapter.NumThreads()).
 * Eigen waits by its own means, so inside a task put the expression in a blocking region.
 */
#include <functional>
#include <tidepool.h>
#include <unsupported/Eigen/CXX11/ThreadPool>

class eigen_pool : public Eigen::ThreadPoolInterface
{
public:
	explicit eigen_pool(tide_pool *pool) : pool_(pool)
	{
	}

	void Schedule(std::function<void()> fn) override
	{
		using job = std::function<void()>;
		tide_task task = TIDE_TASK_INIT;

		task.arg = new job(std::move(fn));
		/* Eigen counts on every job, so one that is dropped or refused runs too. */
		task.fn = [](void *arg) noexcept { (*static_cast<job *>(arg))(); };
		task.done = [](void *arg, tide_outcome outcome) noexcept {
			if (outcome != TIDE_COMPLETED)
				(*static_cast<job *>(arg))();
			delete static_cast<job *>(arg);
		};
		if (tide_spawn(pool_, &task, nullptr))
			task.done(task.arg, TIDE_DISCARDED);
	}

	int NumThreads() const override
	{
		return static_cast<int>(tide_parallel_width(pool_));
	}

	/* Workers come and go, so none has a number below NumThreads(). */
	int CurrentThreadId() const override
	{
		return -1;
	}

private:
	tide_pool *pool_;
};
