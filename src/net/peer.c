/* Whose socket is at the other end of a connection on loopback. */
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <string.h>
#include <unistd.h>

#include "box/net.h"
#include "netlink.h"

bool net_peer_is_stranger(int connection)
{
	cleanup_close int fd = netlink_open(NETLINK_SOCK_DIAG);
	union endpoint ours = { 0 }, theirs = { 0 };
	struct netlink batch = { 0 };
	struct inet_diag_msg found;

	if (fd < 0 || getsockname(connection, &ours.any, &(socklen_t){ sizeof(ours) }) < 0 ||
	    getpeername(connection, &theirs.any, &(socklen_t){ sizeof(theirs) }) < 0)
		return false;
	const struct inet_diag_req_v2 request = {
		.sdiag_family = AF_INET,
		.sdiag_protocol = IPPROTO_TCP,
		.idiag_states = ~0U,
		.id = { .idiag_sport = theirs.v4.sin_port,
			.idiag_dport = ours.v4.sin_port,
			.idiag_src = { theirs.v4.sin_addr.s_addr },
			.idiag_dst = { ours.v4.sin_addr.s_addr },
			.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } },
	};

	netlink_begin(&batch, SOCK_DIAG_BY_FAMILY, 0, &request, sizeof(request));
	if (netlink_call(fd, &batch) < 0 || batch.aligned.nlmsg_type != SOCK_DIAG_BY_FAMILY)
		return false;
	memcpy(&found, batch.bytes + NLMSG_HDRLEN, sizeof(found));
	return found.idiag_uid != 0 && found.idiag_uid != geteuid();
}
