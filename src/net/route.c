/* Addresses and routes. */
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <string.h>

#include "link.h"
#include "netlink.h"

#define LOOPBACK_INDEX 1

int loopback_up(void)
{
	cleanup_close int fd = netlink_open(NETLINK_ROUTE);
	struct ifinfomsg link = { .ifi_index = LOOPBACK_INDEX, .ifi_flags = IFF_UP, .ifi_change = IFF_UP };
	struct netlink batch = { 0 };

	netlink_begin(&batch, RTM_NEWLINK, 0, &link, sizeof(link));
	return fd < 0 ? -1 : netlink_call(fd, &batch);
}

/* Without an address besides 127.0.0.1, getaddrinfo's AI_ADDRCONFIG would take the box to be offline. */
static int claim_family(int fd, const char *own)
{
	struct address address = address_of(own);
	size_t size = address_size(&address);
	struct ifaddrmsg assignment = {
		.ifa_family = address_family(&address),
		.ifa_prefixlen = 8 * size,
		.ifa_flags = IFA_F_NODAD,
		.ifa_index = LOOPBACK_INDEX,
	};
	struct rtmsg route = {
		.rtm_family = address_family(&address),
		.rtm_table = RT_TABLE_MAIN,
		.rtm_protocol = RTPROT_STATIC,
		.rtm_scope = RT_SCOPE_HOST,
		.rtm_type = RTN_LOCAL,
	};
	struct netlink batch = { 0 };

	netlink_begin(&batch, RTM_NEWADDR, NLM_F_CREATE, &assignment, sizeof(assignment));
	netlink_put(&batch, IFA_LOCAL, address_bytes(&address), size);
	netlink_begin(&batch, RTM_NEWROUTE, NLM_F_CREATE, &route, sizeof(route));
	netlink_put(&batch, RTA_OIF, &(uint32_t){ LOOPBACK_INDEX }, sizeof(uint32_t));
	/* IPv4 would take the destination for the source too, and replies would then be intercepted. */
	if (address_is_v4(&address))
		netlink_put(&batch, RTA_PREFSRC, address_bytes(&address), size);
	return netlink_call(fd, &batch);
}

int loopback_claim_all(void)
{
	cleanup_close int fd = netlink_open(NETLINK_ROUTE);

	if (fd < 0 || claim_family(fd, BOX_ADDRESS_V4) < 0)
		return -1;
	/* A kernel may have no IPv6. */
	claim_family(fd, BOX_ADDRESS_V6);
	return 0;
}

static bool is_local(const struct address *address)
{
	cleanup_close int fd = netlink_open(NETLINK_ROUTE);
	struct rtmsg route = { .rtm_family = address_family(address),
			       .rtm_dst_len = 8 * address_size(address) };
	struct netlink batch = { 0 };

	if (fd < 0)
		return true;
	netlink_begin(&batch, RTM_GETROUTE, 0, &route, sizeof(route));
	netlink_put(&batch, RTA_DST, address_bytes(address), address_size(address));
	/* These are the answers for no route, and for an unreachable, prohibited or black-hole one. */
	if (netlink_call(fd, &batch) < 0)
		return errno != ENETUNREACH && errno != EHOSTUNREACH && errno != EACCES && errno != EINVAL &&
		       errno != EOPNOTSUPP;
	memcpy(&route, batch.bytes + NLMSG_HDRLEN, sizeof(route));
	return route.rtm_type != RTN_UNICAST;
}

enum scope route_scope(const struct address *address)
{
	enum scope scope = address_scope(address);

	return (scope == SCOPE_PUBLIC || scope == SCOPE_PRIVATE) && is_local(address) ? SCOPE_HOST : scope;
}
