// SPDX-License-Identifier: MIT
#include "headers.c" // NOLINT(bugprone-suspicious-include): one source for both languages
