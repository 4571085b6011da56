/* The gateway's start, its control socket, and its end. */
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/gateway.h"
#include "connection.h"

#define CONNECTION_LIMIT 4096
/* For listeners, pipes, lookups and the log. */
#define SPARE_DESCRIPTORS 256

struct orders {
	json_t *request, *doors;
	int link, control, awaited;
};

static void on_request(int fd, short what, void *context)
{
	cleanup_close int channel = fd;
	cleanup_json json_t *request = control_receive(channel);

	(void)what;
	if (request)
		control_send(channel, settings_apply(context, request));
}

static void on_control(int fd, short what, void *context)
{
	struct gateway *gateway = context;
	int channel = accept4(fd, NULL, NULL, SOCK_CLOEXEC);

	(void)what;
	if (channel >= 0)
		event_base_once(gateway->base, channel, EV_READ, on_request, gateway, NULL);
}

static void on_box_ended(int fd, short what, void *context)
{
	(void)fd, (void)what;
	event_base_loopexit(context, NULL);
}

static size_t connection_limit(void)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	return MIN(CONNECTION_LIMIT, (MAX(files.rlim_cur, 2 * SPARE_DESCRIPTORS) - SPARE_DESCRIPTORS) / 2);
}

static int open_door(struct gateway *gateway, int fd, struct error *err)
{
	union endpoint bound = { 0 };
	struct address address;

	if (getsockname(fd, &bound.any, &(socklen_t){ sizeof(bound) }) < 0)
		return error_sys(err, "cannot use a socket of the box");
	switch (address_from_endpoint(&bound, &address)) {
	case PORT_DNS:
		gateway->box_socket = fd;
		gateway->stub = stub_new(gateway, fd);
		break;
	case PORT_PROXY:
		listener_new(gateway, fd, VIA_PROXY, 0);
		break;
	case PORT_BROKER:
		listener_new(gateway, fd, VIA_BROKER, 0);
		break;
	default:
		listener_new(gateway, fd, VIA_DIRECT, 0);
	}
	return 0;
}

static int start(struct gateway *gateway, struct error *err)
{
	cleanup_json json_t *text = json_loadfd(STDIN_FILENO, 0, NULL);
	struct orders orders;

	/* That file holds the keys. */
	dup2(STDOUT_FILENO, STDIN_FILENO);
	if (json_unpack(text, "{s:o,s:o,s:i,s:i,s:b}", "request", &orders.request, "doors", &orders.doors,
			"link", &orders.link, "control", &orders.control, "awaited", &orders.awaited) < 0)
		return error_set(err, "box-gateway got no orders that it can read");
	control_read_list(json_object_get(text, "proxies"), &gateway->proxies);
	if (!(gateway->base = event_base_new()))
		return error_sys(err, "cannot start the gateway's event loop");
	if (!(gateway->resolver = resolver_new(gateway, err)))
		return -1;
	for (size_t i = 0; i < json_array_size(orders.doors); i++)
		if (open_door(gateway, (int)json_integer_value(json_array_get(orders.doors, i)), err) < 0)
			return -1;
	cleanup_json json_t *reply = settings_apply(gateway, orders.request);

	event_add(watch_new(gateway, orders.control, EV_READ | EV_PERSIST, on_control, gateway), NULL);
	event_base_once(gateway->base, orders.link, EV_READ, on_box_ended, gateway->base, NULL);
	if (orders.awaited)
		control_send(orders.link, json_incref(reply));
	/* If init has the error, it tells the user and ends the box. */
	return orders.awaited ? 0 : control_check_reply(reply, err);
}

int gateway_run(const char *log_dir, struct error *err)
{
	/* Static, as lookups' threads may outlast this function. */
	static struct gateway gateway = { .socket_maker = -1, .rules.mode = NET_OFF };

	/* The keys must not end up in a core dump. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(SIGPIPE, SIG_IGN);
	gateway.log_dir = log_dir;
	gateway.routes = json_object();
	gateway.connection_limit = connection_limit();
	if (start(&gateway, err) < 0) {
		link_log_failure(log_dir, err);
		return -1;
	}
	event_base_dispatch(gateway.base);
	ports_update(&gateway, &(struct port_maps){ 0 }, err);
	while (!LIST_EMPTY(&gateway.connections))
		connection_close(LIST_FIRST(&gateway.connections));
	return 0;
}
