// SPDX-License-Identifier: MIT
#include <tidepool/pool_ref.hpp>

#include "subjects/team.h"

void team_sort(void *team, uint32_t *keys, size_t count)
{
	tide::pool_ref(static_cast<tide_pool *>(team)).parallel_sort(keys, keys + count);
}
