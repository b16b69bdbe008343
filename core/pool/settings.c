/* SPDX-License-Identifier: MIT */
#include "pool/settings.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

const struct tide_layout tide_config_layout = {
	.name = "config",
	.size = sizeof(struct tide_config),
	.least = offsetof(struct tide_config, context),
};

#define FIELD(bit, member)                                        \
	{                                                         \
		bit, offsetof(struct tide_config, member),        \
			sizeof(((struct tide_config *)0)->member) \
	}

static const struct {
	uint64_t bit;
	size_t offset, size;
} settable[] = {
	FIELD(TIDE_SET_CORE_THREADS, core_threads),
	FIELD(TIDE_SET_MAX_THREADS, max_threads),
	FIELD(TIDE_SET_QUEUE_CAPACITY, queue_capacity),
	FIELD(TIDE_SET_KEEP_ALIVE, keep_alive),
	FIELD(TIDE_SET_CORE_TIMEOUT, core_timeout),
	FIELD(TIDE_SET_GROWTH, growth),
	FIELD(TIDE_SET_OVERFLOW, overflow),
	FIELD(TIDE_SET_BLOCK_TIMEOUT, block_timeout),
	FIELD(TIDE_SET_QUEUE_TIMEOUT, queue_timeout),
	FIELD(TIDE_SET_STACK_SIZE, stack_size),
	FIELD(TIDE_SET_ON_OVERFLOW, on_overflow),
	FIELD(TIDE_SET_THREAD_HOOKS, on_thread_start),
	FIELD(TIDE_SET_THREAD_HOOKS, on_thread_stop),
	FIELD(TIDE_SET_TIMING, timing),
	FIELD(TIDE_SET_HIGH_RESERVE, high_reserve),
	FIELD(TIDE_SET_PAUSED, paused),
	FIELD(TIDE_SET_EXPIRE_ON_TIME, expire_on_time),
	FIELD(TIDE_SET_SPIN, spin),
};

int tide_config_read(struct tide_config *ours, const struct tide_config *theirs)
{
	static const struct tide_config defaults = TIDE_CONFIG_INIT;
	int err;

	*ours = defaults;
	err = tide_abi_read(&tide_config_layout, ours, theirs);
	if (err)
		return err;
	if (memcmp(ours->reserved, defaults.reserved, sizeof(ours->reserved)) != 0 ||
	    memcmp(ours->reserved2, defaults.reserved2, sizeof(ours->reserved2)) != 0)
		return tide_refuse("config.reserved or reserved2 is not zero");
	if (!ours->name)
		ours->name = defaults.name;
	return 0;
}

int tide_settings_merge(struct tide_settings *settings, const struct tide_config *from,
			uint64_t fields)
{
	uint64_t unknown = fields;

	for (size_t i = 0; i < sizeof(settable) / sizeof(settable[0]); i++) {
		if (fields & settable[i].bit)
			memcpy((char *)&settings->given + settable[i].offset,
			       (const char *)from + settable[i].offset, settable[i].size);
		unknown &= ~settable[i].bit;
	}
	return unknown ? tide_refuse("fields has unknown bits: 0x%" PRIx64, unknown) : 0;
}

static int check_times(const struct tide_config *config)
{
	if (config->keep_alive < 0)
		return tide_refuse("keep_alive (%" PRId64 " ns) is negative", config->keep_alive);
	if (config->block_timeout < TIDE_NOWAIT)
		return tide_refuse("block_timeout (%" PRId64 " ns) is negative and not TIDE_NOWAIT",
				   config->block_timeout);
	if (config->spin < TIDE_NOWAIT)
		return tide_refuse("spin (%" PRId64 " ns) is negative and not TIDE_NOWAIT",
				   config->spin);
	if (config->queue_timeout <= 0)
		return tide_refuse("queue_timeout (%" PRId64 " ns) is not positive",
				   config->queue_timeout);
	return 0;
}

static int check_policies(const struct tide_config *config)
{
	if (config->growth > TIDE_THREADS_FIRST)
		return tide_refuse("growth (%" PRIu32 ") is no enum tide_growth", config->growth);
	if (config->overflow > TIDE_CUSTOM)
		return tide_refuse("overflow (%" PRIu32 ") is no enum tide_overflow",
				   config->overflow);
	if (config->overflow == TIDE_CUSTOM && !config->on_overflow)
		return tide_refuse("overflow is TIDE_CUSTOM, but on_overflow is NULL");
	return 0;
}

int tide_settings_resolve(struct tide_settings *settings)
{
	const struct tide_config *config = &settings->given;
	unsigned int core = config->core_threads, max = config->max_threads;
	int err;

	if (core == TIDE_AUTO)
		core = settings->cpus < max ? settings->cpus : max;
	if (max == TIDE_AUTO)
		max = (unsigned int)tide_least(
			tide_size_add(tide_most(core, 1), settings->room_for_blocked),
			TIDE_AUTO - 1);
	settings->core = core;
	settings->max = max;

	if (!max)
		return tide_refuse("max_threads is 0, and must be at least 1");
	if (core > max)
		return tide_refuse("core_threads (%u) exceeds max_threads (%u)", core, max);
	if (config->stack_size > SIZE_MAX / 2)
		return tide_refuse("stack_size (%zu) is too large", config->stack_size);
	err = check_times(config);
	return err ? err : check_policies(config);
}

unsigned int tide_settings_most_running(const struct tide_settings *settings)
{
	return settings->given.max_threads == TIDE_AUTO ? (unsigned int)tide_most(settings->core, 1)
							: settings->max;
}

size_t tide_settings_places(const struct tide_settings *settings)
{
	return tide_size_add(settings->max, settings->given.queue_capacity);
}
