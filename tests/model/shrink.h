/* SPDX-License-Identifier: MIT */
#ifndef TEST_SHRINK_H
#define TEST_SHRINK_H

#include "trial.h"

/*
 * Cut down a sequence that failed with @verdict, and update that. Afterwards it passes without any
 * one or two of its steps, and with any one argument lower.
 */
void shrink(struct sequence *sequence, struct verdict *verdict);

#endif
