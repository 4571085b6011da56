#include "netlink.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* Returns where it went. What is sent is fixed in the source, so an overflow is a bug. */
static size_t append(struct netlink *batch, const void *data, size_t size)
{
	size_t start = batch->length;

	batch->length += NLMSG_ALIGN(size);
	if (batch->length > sizeof(batch->bytes))
		abort();
	memset(batch->bytes + start, 0, NLMSG_ALIGN(size));
	memcpy(batch->bytes + start, data, size);
	memcpy(batch->bytes + batch->current, &(uint32_t){ batch->length - batch->current },
	       sizeof(uint32_t));
	return start;
}

void netlink_begin(struct netlink *batch, uint16_t type, uint16_t flags, const void *header, size_t size)
{
	struct nlmsghdr message = { .nlmsg_type = type, .nlmsg_flags = NLM_F_REQUEST | flags };

	batch->current = batch->length;
	append(batch, &message, sizeof(message));
	append(batch, header, size);
}

void netlink_put(struct netlink *batch, uint16_t type, const void *data, size_t size)
{
	append(batch, &(struct nlattr){ NLA_HDRLEN + size, type }, NLA_HDRLEN);
	append(batch, data, size);
}

size_t netlink_open_nest(struct netlink *batch, uint16_t type)
{
	return append(batch, &(struct nlattr){ 0, type | NLA_F_NESTED }, NLA_HDRLEN);
}

void netlink_close_nest(struct netlink *batch, size_t nest)
{
	memcpy(batch->bytes + nest, &(uint16_t){ batch->length - nest }, sizeof(uint16_t));
}

int netlink_open(int protocol)
{
	return socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol);
}

/* The kernel does the work within send, so an error is already queued when that returns. */
int netlink_call(int fd, struct netlink *batch)
{
	struct nlmsgerr refusal;
	ssize_t sent = send(fd, batch->bytes, batch->length, 0);

	*batch = (struct netlink){ 0 };
	if (sent < 0)
		return -1;
	if (recv(fd, batch->bytes, sizeof(batch->bytes), MSG_DONTWAIT) < 0)
		return errno == EAGAIN ? 0 : -1;
	if (batch->aligned.nlmsg_type != NLMSG_ERROR)
		return 0;
	memcpy(&refusal, batch->bytes + NLMSG_HDRLEN, sizeof(refusal));
	errno = -refusal.error;
	return -1;
}
