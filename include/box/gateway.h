/* The gateway: the only way out of a box's network namespace. It needs libevent and libcurl. */
#pragma once

#include "box/error.h"

/* Takes its orders, as net_start wrote them, from standard input, and serves until the box ends. */
int gateway_run(const char *log_dir, struct error *err);
