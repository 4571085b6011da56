#include "box/ui.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "box/cmd.h"
#include "box/ops/overview.h"
#include "box/proc.h"

#define FIRST_UNPRIVILEGED 1024

struct console {
	struct ui *ui;
	const char *box;
	struct event *input, *pause, *signals;
};

static void console_free(struct console *console)
{
	struct event *events[] = { console->input, console->pause, console->signals };

	array_each (event, events, COUNT(events))
		if (*event)
			event_free(*event);
	ui_close(&console->ui);
}

/* A box can read most of the user's files, and under --net host it could use what it finds. */
static int print_address(const struct console *console, struct error *err)
{
	struct stat st;

	if (fstat(STDOUT_FILENO, &st) == 0 && S_ISREG(st.st_mode)) {
		error_set(
			err,
			"the page's address is a secret, and standard output is a file that a box might read");
		return error_hint(err, "Run 'box ui' on a terminal, or read the address from a pipe.");
	}
	cleanup_free char *address = ui_invite(console->ui, console->box);

	return puts(address) < 0 || fflush(stdout) != 0 ? error_sys(err, "cannot print the address") : 0;
}

/* With no display, xdg-open would start a browser for the terminal, which runs no script. */
static int find_browser(struct strv *argv, struct error *err)
{
	const char *chosen = getenv("BROWSER");
	cleanup_free char *command = chosen && *chosen ? xstrndup(chosen, strcspn(chosen, ":")) : NULL;

	if (command && config_words(command, argv, err) < 0)
		return error_wrap(err, "BROWSER is not a command");
	strv_remove(argv, "%s");
	if (!command && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")))
		strv_add(argv, "xdg-open");
	cleanup_free char *found =
		argv->count && !strchr(*argv->items, '/') ? proc_which(*argv->items) : NULL;

	return argv->count && (found || access(*argv->items, X_OK) == 0);
}

/* It outlives us, and what it prints, which may quote the address, goes into no log. */
static void start_browser(const struct strv *argv)
{
	pid_t pid = fork();
	sigset_t none;

	if (pid != 0) {
		if (pid > 0)
			proc_wait(pid);
		return;
	}
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	close_range(0, ~0U, 0);
	if (open("/dev/null", O_RDWR) == 0 && dup(0) == 1 && dup(0) == 2 && setsid() >= 0 && fork() == 0)
		execvp(*argv->items, argv->items);
	_exit(0);
}

static int let_in(const struct console *console, bool opens, struct error *err)
{
	cleanup_strv struct strv browser = { 0 };
	int found = opens ? find_browser(&browser, err) : 0;

	if (found < 0 || (!found && print_address(console, err) < 0))
		return -1;
	if (!found) {
		notice_info(
			"Open that address in a browser. It works once; Enter prints another, and Ctrl-C ends this.");
		return 0;
	}
	strv_add_owned(&browser, ui_invite(console->ui, console->box));
	start_browser(&browser);
	notice_info(
		"The page at %s is opening in your browser. Enter prints an address to open by hand, and Ctrl-C "
		"ends this.",
		ui_origin(console->ui));
	return 0;
}

static void on_input(int fd, short what, void *context)
{
	struct console *console = context;
	struct error err = { 0 };
	char typed[256];
	ssize_t count = read(fd, typed, sizeof(typed));

	(void)what;
	for (ssize_t i = 0; i < count; i++)
		if (typed[i] == '\n' && print_address(console, &err) < 0)
			notice_error(&err);
	/* A job in the background cannot read its terminal, but it may come back. */
	if (count < 0)
		evtimer_add(console->pause, &(struct timeval){ .tv_sec = 1 });
	else if (count > 0)
		event_add(console->input, NULL);
}

static void on_pause_over(int fd, short what, void *context)
{
	(void)fd, (void)what;
	event_add(((struct console *)context)->input, NULL);
}

static void on_signal(int fd, short what, void *base)
{
	(void)fd, (void)what;
	event_base_loopexit(base, NULL);
}

/* Blocked, and not caught, as a child would inherit the handler. */
static int block_signals(void)
{
	sigset_t ending, blocked;

	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	blocked = ending;
	sigaddset(&blocked, SIGTTIN);
	return sigprocmask(SIG_BLOCK, &blocked, NULL) < 0 ? -1 : signalfd(-1, &ending, SFD_CLOEXEC);
}

static int watch_console(struct console *console, int signals, struct error *err)
{
	struct event_base *base = ui_events(console->ui);
	struct stat st;

	if (signals < 0 || !(console->signals = event_new(base, signals, EV_READ, on_signal, base)) ||
	    !(console->input = event_new(base, STDIN_FILENO, EV_READ, on_input, console)) ||
	    !(console->pause = evtimer_new(base, on_pause_over, console)) ||
	    event_add(console->signals, NULL) < 0)
		return error_sys(err, "cannot wait for Ctrl-C");
	if (isatty(STDIN_FILENO) ||
	    (fstat(STDIN_FILENO, &st) == 0 && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode))))
		event_add(console->input, NULL);
	return 0;
}

int cmd_ui(const struct args *args, struct error *err)
{
	const char *given = args_value(args, "port");
	cleanup_box struct box *box = NULL;
	long long port = 0;

	if (given && !str_to_number(given, FIRST_UNPRIVILEGED, UINT16_MAX, &port))
		return error_usage(err, "--port takes a number from %d to %d, not '%s'", FIRST_UNPRIVILEGED,
				   UINT16_MAX, given);
	if (args_word(args, 0) && op_look_up(args->session, args_word(args, 0), &box, NULL, err) < 0)
		return -1;
	if (port && op_check_unpublished(args->session, (uint16_t)port, err) < 0)
		return -1;
	store_close(&args->session->store);
	cleanup_close int signals = block_signals();
	CLEANUP(console_free) struct console console = { .box = box ? box->name : NULL };

	if (ui_open(&console.ui, (uint16_t)port, err) < 0)
		return -1;
	if (box)
		ui_review_ahead(console.ui, box->name);
	if (watch_console(&console, signals, err) < 0 ||
	    let_in(&console, !args_has(args, "no-open"), err) < 0)
		return -1;
	return event_base_dispatch(ui_events(console.ui)) < 0 ? error_sys(err, "the server has failed") : 0;
}
