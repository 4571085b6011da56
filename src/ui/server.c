/* Starting and ending. */
#include "server.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "box/net.h"

#define HEARTBEAT_SECONDS 15
#define LISTEN_QUEUE 128

/* The port is reserved before it listens, so there is no moment at which a gateway would connect to it. */
static int listen_at(struct ui *ui, uint16_t port, struct error *err)
{
	cleanup_close int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
	const int on = 1;

	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
	    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) == 0 &&
	    bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }) == 0 &&
	    (ui->reservation = net_reserve_port(ntohs(address.sin_port))) >= 0 &&
	    listen(fd, LISTEN_QUEUE) == 0 && evhttp_accept_socket(ui->http, fd) == 0) {
		ui->origin = xformat("http://127.0.0.1:%u", ntohs(address.sin_port));
		fd_take(&fd);
		return 0;
	}
	error_sys(err, "cannot listen on 127.0.0.1:%u", ntohs(address.sin_port));
	return port ? error_hint(err, "Choose another port, or leave out --port for any free one.") : -1;
}

/* Only by writing do we learn that the other end of a tunnel has gone, and the page that we have not. */
static void on_heartbeat(int fd, short what, void *context)
{
	struct ui *ui = context;
	struct visitor *visitor;

	(void)fd, (void)what;
	TAILQ_FOREACH (visitor, &ui->visitors, link)
		reply_line(visitor->reply, "\n", 1);
}

static void prepare_process(void)
{
	struct rlimit core = { 0 };

	/* A core dump would put the key in a file, most likely in the project. */
	getrlimit(RLIMIT_CORE, &core);
	core.rlim_cur = 0;
	setrlimit(RLIMIT_CORE, &core);
	/* A parent that ignores its children would hand that down, and we could not wait for ours. */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
}

int ui_open(struct ui **opened, uint16_t port, struct error *err)
{
	cleanup_ui struct ui *ui = xcalloc(1, sizeof(*ui));

	ui->reservation = -1;
	TAILQ_INIT(&ui->visitors);
	TAILQ_INIT(&ui->jobs);
	if (!(ui->page_dir = files_find(err)))
		return -1;
	prepare_process();
	secret_make(&ui->key);
	if (!(ui->base = event_base_new()) || !(ui->http = evhttp_new(ui->base)) ||
	    !(ui->heartbeat = event_new(ui->base, -1, EV_PERSIST, on_heartbeat, ui)))
		return error_sys(err, "cannot start the server");
	event_add(ui->heartbeat, &(struct timeval){ .tv_sec = HEARTBEAT_SECONDS });
	evhttp_set_max_body_size(ui->http, BODY_LIMIT);
	evhttp_set_max_headers_size(ui->http, HEADERS_LIMIT);
	evhttp_set_timeout(ui->http, SILENCE_SECONDS);
	evhttp_set_allowed_methods(ui->http, EVHTTP_REQ_GET | EVHTTP_REQ_POST | EVHTTP_REQ_OPTIONS);
	evhttp_set_bevcb(ui->http, visitor_arrives, ui);
	evhttp_set_gencb(ui->http, request_arrives, ui);
	if (listen_at(ui, port, err) < 0)
		return -1;
	*opened = mem_take(&ui);
	return 0;
}

struct event_base *ui_events(const struct ui *ui)
{
	return ui->base;
}

const char *ui_origin(const struct ui *ui)
{
	return ui->origin;
}

/* A browser sends no fragment, so the token is in no request but the one that spends it. */
char *ui_invite(struct ui *ui, const char *box)
{
	return xformat("%s/#token=%s%s%s", ui->origin, token_make(ui), box ? "&box=" : "", box ? box : "");
}

void ui_close(struct ui **closed)
{
	struct ui *ui = *closed;

	if (!ui)
		return;
	if (ui->http)
		evhttp_free(ui->http);
	jobs_free(ui);
	if (ui->heartbeat)
		event_free(ui->heartbeat);
	if (ui->base)
		event_base_free(ui->base);
	fd_close(&ui->reservation);
	free(ui->page_dir);
	free(ui->origin);
	mem_free_pointer(closed);
}
