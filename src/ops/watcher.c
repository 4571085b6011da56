/* The watcher's start and its event loop. */
#include "watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/ops/watch.h"
#include "box/proc.h"
#include "box/workspace.h"
#include "shared.h"

/* For an interface that does not say when it is up. */
#define RAW_WITHIN_MS 30000

enum {
	POLL_WITNESS,
	POLL_BELL,
	POLL_INBOX,
	POLL_TYPING,
	POLLS
};

static void watcher_free(struct watcher *watcher)
{
	box_free(&watcher->box);
	free(watcher->conversation);
	free(watcher->answer);
	free(watcher->arrived.text);
}

/* Nobody is there to read a notice, so what has gone wrong is left in the box's log. */
static void log_notice(void *context, const struct notice *notice)
{
	const struct watcher *watcher = context;

	if (watcher->box && notice->level != NOTICE_INFO)
		workspace_log(watcher->box, "warning", "%s", notice->text);
}

static void ask_preset(struct watcher *watcher, const char *name)
{
	cleanup_agents struct agents agents = { 0 };
	struct error ignored;
	const struct agent *agent =
		agents_load(&agents, &ignored) < 0 ? NULL : agents_find(&agents, name, &ignored);

	if (!agent || !agent_reports(agent))
		return;
	watcher->reports_start = agent_reports_start(agent);
	if (!agent_reports_ready(agent) && watcher->kind == RUN_INTERFACE)
		watcher->guess_by = proc_now_ms() + RAW_WITHIN_MS;
}

static bool note_started(struct watcher *watcher, struct turns *turns, const void *unused)
{
	struct turn_record *record = &turns->record;
	bool has_message = record->sending;

	(void)unused;
	watcher->kind = record->kind;
	watcher->in_turn = record->in_turn;
	if (watcher->kind != RUN_ONE_TURN)
		ask_preset(watcher, record->agent);
	watcher_note_arrival(watcher, record);
	return has_message;
}

static void on_started(struct watcher *watcher, int master)
{
	watcher->started = watcher->rung = true;
	watcher->typing.master = master;
	watcher_update(watcher, note_started, NULL);
	channel_send(watcher->starter, "", 1, NULL, 0, MSG_DONTWAIT);
}

static int timeout_for(const int64_t *times, size_t count)
{
	int64_t first = 0;

	array_each (time, times, count)
		if (*time && (!first || *time < first))
			first = *time;
	int64_t left = first - proc_now_ms();

	return !first ? -1 : left < 0 ? 0 : (int)left;
}

/* Returns whether init has something to say. */
static bool serve_once(struct watcher *watcher)
{
	struct pollfd polls[POLLS] = {
		[POLL_WITNESS] = { watcher->witness, POLLIN, 0 },
		[POLL_BELL] = { watcher->bell, POLLIN, 0 },
	};
	cleanup_turn_event struct turn_event event = TURN_EVENT_INIT;
	int64_t times[3] = { watcher_serve_interface(watcher) };

	times[1] = inbox_watch(&watcher->inbox, &polls[POLL_INBOX]);
	times[2] = typing_watch(&watcher->typing, &polls[POLL_TYPING]);
	store_disconnect(watcher->session->store);
	if (poll(polls, POLLS, timeout_for(times, COUNT(times))) < 0)
		return errno != EINTR;
	if (polls[POLL_BELL].revents) {
		cleanup_close int rang = accept4(watcher->bell, NULL, NULL, SOCK_CLOEXEC);

		watcher->rung |= rang >= 0;
	}
	if (inbox_take(&watcher->inbox, &event))
		watcher_on_event(watcher, &event);
	return polls[POLL_WITNESS].revents != 0;
}

static void watch(struct watcher *watcher)
{
	struct sandbox_news news = sandbox_hear(watcher->witness);

	if (news.kind == NEWS_STARTED) {
		on_started(watcher, news.master);
		while (!serve_once(watcher))
			continue;
		news = sandbox_hear(watcher->witness);
	}
	if (news.kind == NEWS_NO_MORE)
		news = (struct sandbox_news){ .status = watcher->started ? 128 + SIGKILL : STATUS_BOX_FAILED,
					      .by_force = true };
	fd_close(&watcher->witness);
	fd_close(&watcher->bell);
	watcher_on_exit(watcher, news.status, news.by_force);
}

/* It has to outlive the terminal, and keep nothing of its starter's open: a pipe, a lock or a directory. */
static int leave_starter(struct store *store)
{
	sigset_t none;

	for (int fd = WATCHER_CLAIM; fd < WATCHER_FDS_END; fd++)
		if (fcntl(fd, F_SETFD, FD_CLOEXEC) < 0)
			return -1;
	if (getenv("BOX_HOME") && setenv("BOX_HOME", store_home(store), 1) < 0)
		return -1;
	store_disconnect(store);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGCHLD, SIG_DFL);
	pid_t pid = setsid() < 0 || chdir("/") < 0 ? -1 : fork();

	if (pid > 0)
		_exit(0);
	return pid;
}

int watch_main(int argc, char **argv)
{
	CLEANUP(watcher_free)
	struct watcher watcher = {
		.claim = WATCHER_CLAIM,
		.witness = WATCHER_WITNESS,
		.bell = WATCHER_BELL,
		.starter = WATCHER_STARTER,
		.inbox = { .listener = WATCHER_INBOX, .caller = -1 },
		.typing = { .master = -1 },
	};
	cleanup_session struct session session =
		session_open(&(struct front){ .listener = { .notice = log_notice, .context = &watcher } });
	cleanup_turns_view struct turns_view view = { 0 };
	struct error err = { 0 };

	if (argc != 3 || fcntl(WATCHER_STARTER, F_GETFD) < 0)
		return STATUS_USAGE;
	close_range(WATCHER_FDS_END, ~0U, 0);
	/* Not through the session, which would finish a crashed apply while our starter holds locks. */
	if (store_open(&session.store, &err) < 0 ||
	    store_load_box(session.store, argv[1], &watcher.box, &err) < 0)
		return STATUS_BOX_FAILED;
	cleanup_close int attendance = turns_attend(watcher.box);

	if (attendance < 0 || leave_starter(session.store) < 0)
		return STATUS_BOX_FAILED;
	watcher.session = &session;
	watcher.dir = argv[2];
	turns_view(watcher.box, &view);
	watcher.count = view.count;
	watch(&watcher);
	return 0;
}
