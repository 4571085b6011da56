/* The inside of a box's network namespace: loopback, and the sockets that lead to the gateway. */
#include <sys/socket.h>

#include "box/fs.h"
#include "link.h"
#include "netlink.h"
#include "rules.h"

/* Where the kernel has no tproxy, only these work without proxy settings. */
static const uint16_t usual_ports[] = { 22, 80, 443 };

static int add_door(struct doors *doors, int type, const char *host, uint16_t port)
{
	struct address address = address_of(host);
	cleanup_close int fd = socket_open(&address, type);

	if (fd < 0 || (!address_is_v4(&address) && socket_enable(fd, IPPROTO_IPV6, IPV6_V6ONLY) < 0) ||
	    (port == PORT_INTERCEPT && socket_enable(fd, IPPROTO_IP, IP_TRANSPARENT) < 0))
		return -1;
	fd = socket_listen(fd_take(&fd), &address, port);
	if (fd < 0)
		return -1;
	doors->fds[doors->count++] = fd_take(&fd);
	return 0;
}

static int add_interceptors(struct doors *doors)
{
	if (add_door(doors, SOCK_STREAM, "127.0.0.1", PORT_INTERCEPT) < 0)
		return -1;
	bool has_v6 = add_door(doors, SOCK_STREAM, "::1", PORT_INTERCEPT) == 0;

	if (intercept_all(has_v6) == 0)
		return 0;
	array_each (port, usual_ports, COUNT(usual_ports))
		if (add_door(doors, SOCK_STREAM, "0.0.0.0", *port) < 0 ||
		    (has_v6 && add_door(doors, SOCK_STREAM, "::", *port) < 0))
			return -1;
	return 0;
}

static bool is_mapped(const struct options *options, uint16_t port)
{
	cleanup_port_maps struct port_maps maps = { 0 };

	port_maps_read(options, &maps, &(struct error){ 0 });
	array_each (map, maps.items, maps.count)
		if (map->box == port)
			return true;
	return false;
}

/* The gateway stands in for a proxy on the host's loopback, at its port. One that is named twice fails here.
 */
static void add_local_proxies(const struct net_config *config, struct doors *doors)
{
	strv_each (url, &config->site.proxies) {
		struct target proxy;

		if (doors->count < DOOR_LIMIT && link_proxy_target(*url, &proxy) && proxy.numeric &&
		    address_is_loopback(&proxy.address) && !is_mapped(config->options, proxy.port))
			add_door(doors, SOCK_STREAM, proxy.host, proxy.port);
	}
}

static void doors_close(struct doors *doors)
{
	array_each (fd, doors->fds, doors->count)
		fd_close(fd);
}

/* Init keeps none of the sockets, so that if the gateway dies every connection is refused at once. */
static int hand_over_doors(const struct net_config *config, int link, struct error *err)
{
	CLEANUP(doors_close) struct doors doors = { 0 };

	if (loopback_claim_all() < 0)
		return error_sys(err, "cannot set the box's routes");
	if (add_door(&doors, SOCK_DGRAM, "127.0.0.1", PORT_DNS) < 0 ||
	    add_door(&doors, SOCK_STREAM, "127.0.0.1", PORT_PROXY) < 0 ||
	    add_door(&doors, SOCK_STREAM, "127.0.0.1", PORT_BROKER) < 0 || add_interceptors(&doors) < 0)
		return error_sys(err, "cannot make the gateway's sockets");
	add_local_proxies(config, &doors);
	if (socket_send_fds(link, doors.fds, doors.count) < 0)
		return error_sys(err, "cannot reach the gateway");
	return 0;
}

static int await_ports(int link, struct error *err)
{
	cleanup_json json_t *reply = control_receive(link);

	return reply ? control_check_reply(reply, err) : error_sys(err, "the gateway did not start");
}

int net_enter(const struct net_config *config, int link, struct error *err)
{
	if (loopback_up() < 0)
		return error_sys(err, "cannot bring up the box's loopback");
	/* Even root's servers have no capabilities in a box. If /proc/sys is read-only, they do without. */
	fs_write_setting("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
	if (link < 0)
		return 0;
	if (hand_over_doors(config, link, err) < 0)
		return -1;
	return link_has_ports(config->options) ? await_ports(link, err) : 0;
}
