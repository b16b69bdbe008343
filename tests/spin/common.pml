/* SPDX-License-Identifier: MIT */

/* A promise is a variable that stays 0. It is there to put a name into Spin's complaint. */
#define PROMISE hidden byte
#define check(promise, holds) assert(promise || (holds))

#define least(a, b) ((a) < (b) -> (a) : (b))
#define most(a, b) ((a) > (b) -> (a) : (b))
#define excess(a, b) ((a) > (b) -> (a) - (b) : 0)

/* For loops inside one step. */
hidden byte i, j;
