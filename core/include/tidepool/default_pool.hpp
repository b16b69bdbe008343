/* SPDX-License-Identifier: MIT */
#ifndef TIDEPOOL_DEFAULT_POOL_HPP
#define TIDEPOOL_DEFAULT_POOL_HPP

#include <tidepool/pool_ref.hpp>

namespace tide
{

/* See tide_default_pool(). Keep the result for a series of calls, but not across a fork(). */
inline pool_ref default_pool()
{
	tide_pool *pool = tide_default_pool();

	if (!pool)
		detail::check(-ENOMEM);
	return pool;
}

} // namespace tide

#endif
