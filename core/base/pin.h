/* SPDX-License-Identifier: MIT */
/* Keeping the library's code in memory, for threads that nobody will join. */
#ifndef TIDE_PIN_H
#define TIDE_PIN_H

/* From now on no dlclose() unloads the shared object that this code is in, if it is in one. */
void tide_pin_library(void);

#endif
