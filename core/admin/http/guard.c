/* SPDX-License-Identifier: MIT */
#include "http/guard.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/text.h"

static bool is_loopback(const struct sockaddr *address)
{
	const struct sockaddr_in *v4 = (const void *)address;
	const struct sockaddr_in6 *v6 = (const void *)address;

	if (address->sa_family == AF_INET)
		return ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
}

int tide_guard_init(struct tide_guard *guard, const struct sockaddr *address, const char *token)
{
	*guard = (struct tide_guard){ .loopback = is_loopback(address) };
	if (!token && !guard->loopback)
		return tide_fail(-EINVAL, "an address beyond loopback needs a token");
	if (!token)
		return 0;
	if (!*token || strlen(token) > TIDE_TOKEN_MAX)
		return tide_fail(-EINVAL, "the token must have 1 to %d characters, or be NULL",
				 TIDE_TOKEN_MAX);
	for (size_t i = 0; token[i]; i++) {
		if (token[i] < '!' || token[i] > '~')
			return tide_fail(-EINVAL, "byte %zu of the token is not visible ASCII",
					 i + 1);
		guard->token[i] = token[i];
	}
	return 0;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* In constant time, so that the delay does not tell how much of a guess was right. */
static bool is_token(const struct tide_guard *guard, const char *offered)
{
	char padded[sizeof(guard->token)] = { 0 };
	volatile int difference = 0;

	memcpy(padded, offered, strnlen(offered, sizeof(padded)));
	for (size_t i = 0; i < sizeof(padded); i++)
		difference = difference | (padded[i] ^ guard->token[i]);
	return !difference;
}

/*
 * A site can point its own name at 127.0.0.1, and the browser then lets it read the answers (DNS
 * rebinding). Its requests carry that name in Host; it cannot own "localhost" or an address.
 */
static bool cannot_be_rebound(const char *host)
{
	bool v6 = *host == '[';
	char name[INET6_ADDRSTRLEN];
	size_t length = strcspn(host + v6, v6 ? "]" : ":");
	struct in6_addr address;

	if (length >= sizeof(name))
		return false;
	snprintf(name, length + 1, "%s", host + v6);
	return tide_same_word(name, "localhost") ||
	       inet_pton(v6 ? AF_INET6 : AF_INET, name, &address) == 1;
}

static bool is_from_another_site(struct MHD_Connection *connection, const char *host)
{
	const char *origin = header(connection, MHD_HTTP_HEADER_ORIGIN);
	const char *site = header(connection, "Sec-Fetch-Site");
	const char *authority = origin ? strstr(origin, "://") : NULL;

	/* Trust Sec-Fetch-Site first: behind a proxy that rewrites Host, Origin would not match. */
	if (!origin || (site && strcmp(site, "same-origin") == 0))
		return false;
	return !authority || !host || !tide_same_word(authority + strlen("://"), host);
}

unsigned int tide_guard_judge(const struct tide_guard *guard, struct MHD_Connection *connection,
			      const char *host, bool needs_token)
{
	const char *credentials = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
	const char *offered = credentials ? tide_after(credentials, "Bearer ") : NULL;

	if (!host)
		host = header(connection, MHD_HTTP_HEADER_HOST);
	if (is_from_another_site(connection, host))
		return tide_fail(MHD_HTTP_FORBIDDEN, "requests from another site are refused");
	if (offered && *guard->token) {
		if (is_token(guard, offered + strspn(offered, TIDE_BLANKS)))
			return MHD_HTTP_OK;
		return tide_fail(MHD_HTTP_UNAUTHORIZED, "the token is wrong");
	}
	if (!needs_token && guard->loopback && (!host || cannot_be_rebound(host)))
		return MHD_HTTP_OK;
	if (*guard->token)
		return tide_fail(MHD_HTTP_UNAUTHORIZED, "this needs Authorization: Bearer TOKEN");
	if (needs_token)
		return tide_fail(MHD_HTTP_FORBIDDEN,
				 "the server has no token, so it is read-only and gives no dump");
	return tide_fail(MHD_HTTP_FORBIDDEN,
			 "the server has no token, so Host must be localhost or an IP address");
}
