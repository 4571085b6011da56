/*
 * Starting the gateway. Loading libevent and libcurl takes longer than all the rest of a short run, so a
 * plain fork stands in: it holds the sockets, and becomes box-gateway when one of them is first used.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "link.h"
#include "rules.h"

bool link_has_ports(const struct options *options)
{
	cleanup_port_maps struct port_maps maps = { 0 };
	struct error err;

	return port_maps_read(options, &maps, &err) < 0 || maps.count > 0;
}

bool link_needs_gateway(const struct options *options)
{
	return options->net != NET_HOST && (options->net != NET_OFF || link_has_ports(options));
}

/* Leaves the caller's terminal, directory and descriptors. `link` and `control` move to low numbers. */
static int detach(int *link, int *control)
{
	int high_link = fcntl(*link, F_DUPFD, 5), high_control = fcntl(*control, F_DUPFD, 5);
	sigset_t none;

	if (setsid() < 0 || chdir("/") < 0 || (*link = dup2(high_link, 3)) < 0 ||
	    (*control = dup2(high_control, 4)) < 0 || close_range(5, ~0U, 0) < 0 || close_range(0, 2, 0) < 0)
		return -1;
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	return open("/dev/null", O_RDWR) == 0 && dup(0) == 1 && dup(0) == 2 ? 0 : -1;
}

/* False if the box ends first. */
static bool await_use(int link, int control, const struct doors *doors)
{
	struct pollfd watched[2 + DOOR_LIMIT] = { { link, POLLIN, 0 }, { control, POLLIN, 0 } };

	for (size_t i = 0; i < doors->count; i++)
		watched[2 + i] = (struct pollfd){ doors->fds[i], POLLIN, 0 };
	return TEMP_FAILURE_RETRY(poll(watched, 2 + doors->count, -1)) > 0 && !watched[0].revents;
}

/* The gateway reads its first request, and which descriptor is which, from standard input. */
static int become_gateway(const struct net_config *config, int link, int control, const struct doors *doors,
			  struct error *err)
{
	cleanup_free char *program = proc_libexec("box-gateway", err);
	cleanup_json json_t *fds = json_array();

	if (!program)
		return -1;
	for (size_t i = 0; i < doors->count; i++)
		json_array_append_new(fds, json_integer(doors->fds[i]));
	cleanup_json json_t *orders =
		json_pack("{s:o,s:i,s:i,s:O,s:b}", "request", control_request(config), "link", link,
			  "control", control, "doors", fds, "awaited", link_has_ports(config->options));

	json_object_set_new(orders, "proxies", json_texts(&config->site.proxies));
	cleanup_free char *text = json_dumps(orders, JSON_COMPACT);
	cleanup_close int input = text ? fs_memory_file(text, strlen(text)) : -1;

	if (dup2(input, STDIN_FILENO) == STDIN_FILENO)
		execl(program, "box-gateway", config->log_dir, NULL);
	return error_sys(err, "cannot run %s", program);
}

__attribute__((noreturn)) static void stand_in(const struct net_config *config, int link, int control)
{
	struct doors doors;
	struct error err;

	if (detach(&link, &control) < 0)
		_exit(1);
	doors.count = socket_receive_fds(link, doors.fds);
	if (!doors.count || (!link_has_ports(config->options) && !await_use(link, control, &doors)))
		_exit(0);
	become_gateway(config, link, control, &doors, &err);
	link_log_failure(config->log_dir, &err);
	_exit(1);
}

int net_link_open(const struct net_config *config, struct net_link *link, struct error *err)
{
	*link = (struct net_link){ -1, -1, -1 };
	if (!link_needs_gateway(config->options))
		return 0;
	/* The last run's gateway may still hold the ports. */
	if (config->options->publish.count)
		net_await_end(config->run_dir);
	link->control = control_listen(config->run_dir, err);
	if (link->control < 0)
		return -1;
	if (channel_pair(&link->inside, &link->outside, SOCK_SEQPACKET) < 0)
		return error_sys(err, "cannot make a socket for the gateway");
	return 0;
}

int net_start(const struct net_config *config, const struct net_link *link, struct error *err)
{
	if (link->outside < 0)
		return 0;
	pid_t pid = fork();

	if (pid == 0)
		stand_in(config, link->outside, link->control);
	return pid < 0 ? error_sys(err, "cannot start the gateway") : 0;
}

void net_link_close(struct net_link *link)
{
	fd_close(&link->inside);
	fd_close(&link->outside);
	fd_close(&link->control);
}
