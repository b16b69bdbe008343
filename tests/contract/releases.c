/* SPDX-License-Identifier: MIT */
/* Programs that were built when the structs were shorter. */
#include "shorthand.h"

#define OLD_TASK offsetof(struct tide_task, delay)
#define OLD_CONFIG offsetof(struct tide_config, spin)
#define OLD_STATS offsetof(struct tide_stats, parked)
#define OLD_WORKER_INFO offsetof(struct tide_worker_info, label)

/* What lies behind an old struct in its caller's memory. */
#define LITTER 0xa5

static void make_old(void *object, size_t old_size, size_t size)
{
	memcpy(object, &old_size, sizeof(old_size));
	memset((char *)object + old_size, LITTER, size - old_size);
}

static void check_littered(const void *object, size_t from, size_t to)
{
	while (from < to)
		CHECK_EQ(((const unsigned char *)object)[from++], LITTER);
}

static struct tide_task old_task(struct job *job)
{
	struct tide_task task = task_for(job);

	make_old(&task, OLD_TASK, sizeof(task));
	return task;
}

TEST(an_old_task_is_read_up_to_its_size)
{
	struct tide_task task = old_task(&quick);
	struct tide_work *work;

	pool_open(1, 1, 0);
	CHECK_EQ(take_outcome(future_of(task)), TIDE_COMPLETED);
	task.done = NULL;
	work = work_from(task);
	tide_work_release(work);
}

TEST(a_batch_of_old_tasks_has_their_stride)
{
	static struct job jobs[3];
	struct tide_task packed[3];

	for (int i = 0; i < 3; i++) {
		struct tide_task task = old_task(&jobs[i]);

		memcpy((char *)packed + i * OLD_TASK, &task, sizeof(task));
	}
	pool_open(1, 1, 2);
	CHECK_OK(tide_submit_all(pool, packed, 3));
	pool_wait_idle();
	for (int i = 0; i < 3; i++)
		CHECK_EQ(jobs[i].turn, 1 + i);
}

TEST(an_old_config_is_read_and_written_up_to_its_size)
{
	struct tide_config current = TIDE_CONFIG_INIT;

	make_old(&config, OLD_CONFIG, sizeof(config));
	pool_open(1, 1, 0);
	CHECK_OK(tide_pool_configure(pool, &config, TIDE_SET_GROWTH));
	CHECK_OK(tide_pool_get_config(pool, &current));
	CHECK(!current.high_reserve && !current.paused && !current.expire_on_time);
	CHECK_OK(tide_pool_get_config(pool, &config));
	CHECK_EQ(config.size, OLD_CONFIG);
	check_littered(&config, OLD_CONFIG, sizeof(config));
}

TEST(old_statistics_are_written_up_to_their_size)
{
	struct tide_stats figures = TIDE_STATS_INIT;

	make_old(&figures, OLD_STATS, sizeof(figures));
	pool_open(1, 1, 0);
	SUBMIT(TASK(&quick, .delay = AGES));
	CHECK_OK(tide_pool_stats(pool, &figures));
	CHECK(figures.size == OLD_STATS && figures.queued == 1);
	check_littered(&figures, OLD_STATS, sizeof(figures));
}

TEST(old_worker_infos_have_their_stride)
{
	struct tide_worker_info packed[3], info;
	size_t count = 3;

	config.timing = true;
	pool_open_full(3, 0);
	make_old(packed, OLD_WORKER_INFO, sizeof(packed));
	CHECK_OK(tide_pool_workers(pool, packed, &count));
	for (size_t i = 0; i < 3; i++) {
		memcpy(&info, (char *)packed + i * OLD_WORKER_INFO, OLD_WORKER_INFO);
		CHECK(info.fn == hold && info.number == i + 1);
	}
	check_littered(packed, 3 * OLD_WORKER_INFO, sizeof(packed));
}

static int give_size(void *context, const struct tide_task *task)
{
	(void)context;
	CHECK(task->fn == run && task->arg == &quick);
	if (task->size > OLD_TASK)
		CHECK(!task->delay && !task->key && !task->label);
	return -(int)task->size;
}

TEST(an_overflow_hook_gets_the_submitters_own_task_or_else_a_whole_one)
{
	config.overflow = TIDE_CUSTOM;
	config.on_overflow = give_size;
	pool_open_full(1, 0);
	CHECK_EQ(-try_submit(old_task(&quick)), OLD_TASK);
	CHECK_EQ(-try_submit(task_for(&quick)), sizeof(struct tide_task));
	CHECK_EQ(-submit_run(&quick), sizeof(struct tide_task));
}
