/* Pipes and local sockets between box's own processes. A failure is -1 with errno. */
#pragma once

#include <sys/types.h>

#include "box/text.h"

#define CHANNEL_MOST_FDS 16

int channel_pipe(int *reader, int *writer, int flags);
int channel_pair(int *one, int *other, int type);
/* Sequenced sockets called `name` in the open directory `dir`, whose path may be too long for a socket's. */
int channel_listen(int dir, const char *name);
/* The same with another type. */
int channel_listen_for(int dir, const char *name, int type);
int channel_connect(int dir, const char *name);
/* One message, with descriptors. `flags` are send's. */
int channel_send(int channel, const void *data, size_t length, const int *fds, size_t fd_count, int flags);
/* *fd_count is the room in `fds`, then how many came. Returns the length, or 0 if the other end has gone. */
ssize_t channel_receive(int channel, void *data, size_t length, int *fds, size_t *fd_count, int flags);
/* Writes what a non-blocking descriptor takes of `pending`, and drops that; or all, if it is broken. */
void channel_write_some(int fd, struct buf *pending);
