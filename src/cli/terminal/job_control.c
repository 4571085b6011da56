/* The terminal's side of a run. To the user's shell, this process is the command. */
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "box/proc.h"
#include "box/term.h"
#include "box/term_io.h"
#include "joined.h"

static const int watched_signals[] = {
	SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGWINCH,
};

enum {
	POLL_SIGNALS = 0,
	POLL_OUTPUT = 1,
	POLL_KEYS = 2,
};

struct job_control {
	struct joined joined;
	int signals;
	sigset_t usual_mask;
};

static int first_terminal(int a, int b, int c)
{
	return isatty(a) ? a : isatty(b) ? b : isatty(c) ? c : -1;
}

/* In a pipeline, the keys may be for another program, such as a pager. */
static bool is_alone_at_terminal(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

static void describe(void *context, bool detach, struct sandbox_look *look)
{
	int keyboard = first_terminal(0, 1, 2);
	struct winsize size;

	(void)context;
	if (ioctl(first_terminal(1, 2, 0), TIOCGWINSZ, &size) == 0 && (size.ws_col || !detach))
		look->size = size;
	if (detach)
		return;
	look->wanted = keyboard >= 0;
	look->foreground = is_alone_at_terminal() && keyboard_is_ours(keyboard);
	look->has_modes = keyboard_is_ours(keyboard) && tcgetattr(keyboard, &look->modes) == 0 &&
			  (look->foreground || (look->modes.c_lflag & ICANON));
}

static int hold_signals(void *context, sigset_t *usual, struct error *err)
{
	struct job_control *control = context;
	struct sigaction action;
	sigset_t watched;

	/* What we have printed comes before what the command prints. */
	fflush(stdout);
	sigemptyset(&watched);
	/* What nohup has us ignore is not passed on. */
	array_each (number, watched_signals, COUNT(watched_signals))
		if (sigaction(*number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&watched, *number);
	control->signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
	if (control->signals < 0)
		return error_sys(err, "cannot watch for signals");
	sigprocmask(SIG_BLOCK, &watched, &control->usual_mask);
	*usual = control->usual_mask;
	return 0;
}

static void release_signals(void *context)
{
	struct job_control *control = context;

	sigprocmask(SIG_SETMASK, &control->usual_mask, NULL);
	fd_close(&control->signals);
}

static void join(void *context, struct sandbox_link *link)
{
	struct joined *joined = &((struct job_control *)context)->joined;

	*joined = (struct joined){ .link = link, .wants_input = link->attached || is_alone_at_terminal() };
	if (link->attached) {
		joined->keyboard = isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
		joined->screen = STDOUT_FILENO;
	} else {
		joined->keyboard = first_terminal(0, 1, 2);
		joined->screen = first_terminal(1, 2, 0);
	}
	joined_take(joined);
	if (link->attached)
		joined_catch_up(joined);
	joined_resize(joined);
	/* A program that draws the whole screen does so again on SIGWINCH. */
	if (link->history_is_cut && isatty(joined->screen))
		joined_nudge(joined);
	else if (link->attached)
		sandbox_signal(link, SIGWINCH);
}

static void leave(void *context, bool detached)
{
	joined_end(&((struct job_control *)context)->joined, detached);
}

/* Stops us until the user's shell says `fg` or `bg`, then lets the command go on too. */
static void suspend(void *context)
{
	struct joined *joined = &((struct job_control *)context)->joined;
	/* While we pass the keys on, the rest of our job has not seen the Ctrl-Z. */
	pid_t who = joined->raw ? 0 : getpid();
	sigset_t stop, before;

	joined_show_last_output(joined);
	joined_give_back(joined);
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	kill(who, SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
	joined_take(joined);
	joined_resize(joined);
	sandbox_signal(joined->link, SIGCONT);
}

static void on_wants_input(void *context)
{
	struct joined *joined = &((struct job_control *)context)->joined;

	joined_show_output(joined);
	joined->wants_input = true;
	/* In the background, we stop as the command would have. */
	if (joined->keyboard >= 0 && !keyboard_is_ours(joined->keyboard))
		raise(SIGTTIN);
	joined_take(joined);
}

static bool may_interject(void *context)
{
	return !term_quiet() && joined_is_between_lines(&((struct job_control *)context)->joined);
}

static void interject(void *context, const struct notice *notice)
{
	joined_interject(&((struct job_control *)context)->joined, notice);
}

/* True if the signal detaches us. */
static bool on_signal(struct job_control *control)
{
	struct joined *joined = &control->joined;
	struct signalfd_siginfo info;

	if (read(control->signals, &info, sizeof(info)) < 0)
		return false;
	int number = (int)info.ssi_signo;

	if (number == SIGWINCH || number == SIGCONT) {
		joined_take(joined);
		joined_resize(joined);
	} else if (joined->link->attached) {
		return true;
	} else if (number == SIGHUP && joined->link->held) {
		/* It ends us once we have let go, so that a script does not take the agent for done. */
		raise(SIGHUP);
		return true;
	} else if (number == SIGTSTP && joined->link->master < 0) {
		/* With no terminal the command leads a session, and the kernel drops a SIGTSTP. */
		sandbox_signal(joined->link, SIGSTOP);
		suspend(control);
	} else {
		sandbox_signal(joined->link, number);
	}
	return false;
}

static int watch(void *context, struct pollfd polls[SANDBOX_TERMINAL_POLLS])
{
	const struct job_control *control = context;
	const struct joined *joined = &control->joined;

	polls[POLL_SIGNALS] = (struct pollfd){ control->signals, POLLIN, 0 };
	polls[POLL_OUTPUT] = (struct pollfd){ joined->link->output, POLLIN, 0 };
	polls[POLL_KEYS] = joined_watch_keys(joined);
	if (joined->nudged_until)
		return JOINED_PATIENCE_MS;
	/* Nothing tells a running job that `fg` has brought it forward. */
	return joined->wants_input && !joined->raw && joined->keyboard >= 0 ? JOINED_PATIENCE_MS : -1;
}

static bool serve(void *context, const struct pollfd polls[SANDBOX_TERMINAL_POLLS])
{
	struct job_control *control = context;

	joined_take(&control->joined);
	if (control->joined.nudged_until && control->joined.nudged_until <= proc_now_ms())
		joined_end_nudge(&control->joined);
	if (polls[POLL_OUTPUT].revents)
		joined_show_output(&control->joined);
	if (polls[POLL_SIGNALS].revents)
		return on_signal(control);
	return polls[POLL_KEYS].revents && joined_pass_keys(&control->joined);
}

/* The process has one terminal, and runs one command at a time. */
static struct job_control the_job = { .signals = -1 };

static const struct sandbox_terminal the_terminal = {
	.describe = describe,
	.hold_signals = hold_signals,
	.join = join,
	.watch = watch,
	.serve = serve,
	.on_wants_input = on_wants_input,
	.on_stopped = suspend,
	.may_interject = may_interject,
	.interject = interject,
	.leave = leave,
	.release_signals = release_signals,
	.context = &the_job,
};

const struct sandbox_io term_io = { { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO }, &the_terminal };
