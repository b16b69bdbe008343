/* SPDX-License-Identifier: MIT */
/* One customer floods a pool, and another is served all the same. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tidepool.h>
#include <unistd.h>

struct customer {
	uint64_t id;
	bool pays;
};

static struct tide_pool *pool;
static int rendered; /* by the one worker */

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "error %d: %s", error, tide_last_error());
}

static void render(void *arg)
{
	const struct customer *customer = arg;

	usleep(1000);
	if (customer->pays)
		printf("customer %" PRIu64 " had %d before it\n", customer->id, rendered);
	rendered++;
}

static int request_invoice(struct customer *customer)
{
	struct tide_task task = TIDE_TASK_INIT;

	task.fn = render;
	task.arg = customer;
	task.label = "render invoice";
	task.tenant = customer->id; /* any number but 0 */
	task.weight = customer->pays ? 4 : 1;
	return tide_submit_task(pool, &task, NULL);
}

static void show_tenants(void)
{
	struct tide_tenant_info tenants[TIDE_TENANTS_SHOWN] = { TIDE_TENANT_INFO_INIT };
	size_t count = TIDE_TENANTS_SHOWN;

	must(tide_pool_tenants(pool, tenants, &count));
	for (size_t i = 0; i < count; i++)
		printf("tenant %" PRIu64 " holds %zu\n", tenants[i].tenant, tenants[i].places);
}

static void show_labels(void)
{
	struct tide_label_info labels[TIDE_LABELS_SHOWN] = { TIDE_LABEL_INFO_INIT };
	size_t count = TIDE_LABELS_SHOWN;

	must(tide_pool_labels(pool, labels, &count));
	for (size_t i = 0; i < count; i++)
		printf("%s: %" PRIu64 " completed, %" PRIu64 " refused\n",
		       labels[i].label ? labels[i].label : "the rest", labels[i].completed,
		       labels[i].refused);
}

int main(void)
{
	struct customer flooder = { .id = 1 }, quiet = { .id = 2, .pays = true };
	struct tide_config config = TIDE_CONFIG_INIT;
	int refused = 0;

	config.core_threads = config.max_threads = 1;
	config.queue_capacity = 89;
	config.timing = true;
	config.paused = true; /* so that all the requests are there before the first is served */
	must(tide_pool_create(&pool, &config));

	for (int i = 0; i < 200; i++)
		refused += request_invoice(&flooder) != 0;
	printf("%d of the flood were refused\n", refused);
	must(request_invoice(&quiet));
	show_tenants();

	config.paused = false;
	must(tide_pool_configure(pool, &config, TIDE_SET_PAUSED));
	must(tide_pool_wait_idle(pool, TIDE_FOREVER));
	show_labels();
	return tide_pool_destroy(pool);
}
