/* SPDX-License-Identifier: MIT */
#ifndef TEST_PLUGIN_H
#define TEST_PLUGIN_H

#include <pthread.h>

struct plugin {
	pthread_t (*run_task)(void); /* returns the worker that ran it */
	void (*leave_task_running)(void);
};

#endif
