/* SPDX-License-Identifier: MIT */
/* HTTP over bare sockets on loopback, so that a case decides every byte. */
#ifndef TEST_CLIENT_H
#define TEST_CLIENT_H

#include "watched.h"

#define TOKEN "open-sesame"
#define AUTHORIZED "Authorization: Bearer " TOKEN "\r\n"

/* The calling thread's last answer, headers included. */
const char *answer(void);

/* Listen on a free port of loopback, with TOKEN. */
void admin_listen(void);

int dial(void);
int dial_with(int fd); /* a socket that was made earlier */
void say(int fd, const char *text);

/* Read until the server closes, and close too. Returns the status, or 0 if there was no answer. */
int hang_up(int fd);

int send_raw(const char *request);

/* @line is like "GET /pools". Each of @headers ends in CRLF, and Host is added unless first. */
int send_with(const char *line, const char *headers, const char *body);

int get(const char *path);
int patch(const char *body); /* to "orders", with the token */

/* A value in JSON, by a path like "pools/0/name": a string bare, and the rest as JSON. */
const char *json_at(const char *json, const char *path);

/* The same, in the last answer. */
const char *field(const char *path);

#endif
