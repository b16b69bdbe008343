/* SPDX-License-Identifier: MIT */
#include "http/listener.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"

static bool is_port(const char *text)
{
	return *text && !text[strspn(text, TIDE_DIGITS)] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

static int resolve(const char *address, struct addrinfo **found)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	bool bracket = *address == '[';
	size_t length = strcspn(address + bracket, bracket ? "]" : ":");
	const char *port = tide_after(address + bracket + length, bracket ? "]:" : ":");
	char host[NI_MAXHOST];
	int err;

	if (!length || length >= sizeof(host) || !port || !is_port(port))
		return tide_fail(-EINVAL, "the address \"%.64s\" is not like 127.0.0.1:9180 or %s",
				 address, "[::1]:9180");
	snprintf(host, length + 1, "%s", address + bracket);
	err = getaddrinfo(host, port, &hints, found);
	return err ? tide_fail(-EINVAL, "cannot resolve %.64s: %s", host, gai_strerror(err)) : 0;
}

static int bind_to(const struct addrinfo *where, const char *address, int *port)
{
	int fd = socket(where->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	union {
		struct sockaddr_in6 v6;
		struct sockaddr_in v4;
		struct sockaddr any;
	} bound = { 0 };
	socklen_t size = sizeof(bound);
	int on = 1, err;

	if (fd >= 0 && !setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) &&
	    !bind(fd, where->ai_addr, where->ai_addrlen) && !listen(fd, SOMAXCONN) &&
	    !getsockname(fd, &bound.any, &size)) {
		*port = ntohs(where->ai_family == AF_INET ? bound.v4.sin_port : bound.v6.sin6_port);
		return fd;
	}
	err = tide_fail_errno("listen on", address);
	if (fd >= 0)
		close(fd);
	return err;
}

int tide_listener_open(const char *address, const char *token, struct tide_guard *guard, int *port)
{
	struct addrinfo *found;
	int result = address ? resolve(address, &found) : tide_fail(-EINVAL, "address is NULL");

	if (result)
		return result;
	result = tide_guard_init(guard, found->ai_addr, token);
	if (!result)
		result = bind_to(found, address, port);
	freeaddrinfo(found);
	return result;
}
