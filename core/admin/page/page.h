/* SPDX-License-Identifier: MIT */
/* The files in page/, which embed.py turns into strings. */
#ifndef TIDE_ADMIN_PAGE_H
#define TIDE_ADMIN_PAGE_H

extern const char tide_page_html[], tide_page_css[], tide_page_js[];

#endif
