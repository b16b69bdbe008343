/* SPDX-License-Identifier: MIT */
/* The watched config file. */
#ifndef TIDE_ADMIN_FILE_H
#define TIDE_ADMIN_FILE_H

#include "state.h"

/* These need the lock, and a file that is being watched. */
void tide_file_welcome(struct tide_admin *admin, struct tide_member *member); /* just added */
bool tide_file_is_applied(const struct tide_file *file);
json_t *tide_file_json(const struct tide_file *file);

/* With no lock held. After the stop, the functions above still work. */
void tide_file_stop(struct tide_file *file);
void tide_file_free(struct tide_file *file);

#endif
