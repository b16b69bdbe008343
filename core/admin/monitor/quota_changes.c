/* SPDX-License-Identifier: MIT */
#include "monitor/quota_changes.h"

static void report_count(const struct tide_member *member, int id, unsigned int old,
			 unsigned int new)
{
	char message[TIDE_MESSAGE_SIZE];
	const char *key = tide_keys[id].name;
	struct tide_report report = {
		.kind = TIDE_EVENT_CHANGE,
		.pool = member->name,
		.subject = key,
		.message = message,
	};

	if (old == new)
		return;
	snprintf(message, sizeof(message),
		 "%s changed from %u to %u (quota): it is auto, and the CPU quota has changed", key,
		 old, new);
	report.details = json_pack("{ss sI sI ss}", "key", key, "old", (json_int_t)old, "new",
				   (json_int_t) new, "source", "quota");
	tide_events_post(member->events, &report);
}

/* The program may have resized the pool just before the sample, unknown to the member. */
static bool still_has_settings(struct tide_pool *pool, const struct tide_quota_changes *seen)
{
	struct tide_config config = TIDE_CONFIG_INIT;

	return !tide_pool_get_config(pool, &config) && config.core_threads == seen->given_core &&
	       config.max_threads == seen->given_max;
}

void tide_quota_changes_check(struct tide_quota_changes *last, const struct tide_member *member,
			      const struct tide_sample *sample)
{
	struct tide_quota_changes now = {
		.given_core = member->settings.of[TIDE_KEY_CORE_THREADS],
		.given_max = member->settings.of[TIDE_KEY_MAX_THREADS],
		.core = sample->stats.core_threads,
		.max = sample->stats.max_threads,
	};

	if (!still_has_settings(member->pool, &now))
		now.given_core = 0;
	if (now.given_core == TIDE_AUTO && last->given_core == TIDE_AUTO &&
	    now.given_max == last->given_max) {
		report_count(member, TIDE_KEY_CORE_THREADS, last->core, now.core);
		report_count(member, TIDE_KEY_MAX_THREADS, last->max, now.max);
	}
	*last = now;
}
