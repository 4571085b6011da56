/*
 * A shell waits in the box, and the host reaches the box's mounts through that shell's /proc/PID/root.
 * So writes pass through the overlays, the masks hold, and no program of ours has to be visible inside.
 */
#include "box/view.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/agent.h"
#include "box/channel.h"
#include "box/fs.h"
#include "box/git_env.h"
#include "box/launch.h"
#include "box/notice.h"
#include "box/proc.h"
#include "box/subids.h"
#include "box/sudo.h"
#include "box/workspace.h"

/* Another process of the box may stop the shell, so no wait for it is endless. */
#define PATIENCE_SECONDS 60
#define LARGEST_OUTPUT (1 << 20)

/* A spec, and all that it borrows but the box. */
struct setting {
	struct sandbox_spec spec;
	struct options options;
	struct net_config net;
	struct sandbox_trees trees;
	char *run_dir, *log_dir, *home_dir, *system_dir;
};

static void setting_free(struct setting *setting)
{
	strv_free(&setting->spec.hide);
	sandbox_trees_free(&setting->trees);
	free(setting->run_dir);
	free(setting->log_dir);
	free(setting->home_dir);
	free(setting->system_dir);
}

static int setting_make(struct setting *setting, struct store *store, const struct box *box,
			struct error *err)
{
	cleanup_agents struct agents agents = { 0 };
	cleanup_strv struct strv variables = { 0 };

	setting->run_dir = box_run_dir(box);
	setting->log_dir = box_log_dir(box);
	setting->home_dir = box_home_dir(box);
	setting->options = box->options;
	setting->options.net = NET_OFF;
	setting->options.publish = setting->options.host_port = (struct strv){ 0 };
	setting->options.audit = false;
	/* Work can be fetched from a box that is full, or whose limits this machine cannot enforce. */
	setting->options.limits = (struct limits){ 0 };
	setting->net = (struct net_config){ .run_dir = setting->run_dir,
					    .log_dir = setting->log_dir,
					    .options = &setting->options };
	setting->spec = (struct sandbox_spec){
		.name = box->name,
		.box_home = store_home(store),
		.run_dir = setting->run_dir,
		.log_dir = setting->log_dir,
		.home_dir = setting->home_dir,
		.options = &setting->options,
		.trees = &setting->trees,
		.net = &setting->net,
	};
	if (agents_load(&agents, err) < 0)
		return -1;
	agents_hidden(&agents, &setting->spec.hide, &variables);
	return 0;
}

/* The same for a sandbox that is to run. */
static int setting_make_whole(struct setting *setting, struct store *store, const struct box *box,
			      struct error *err)
{
	if (setting_make(setting, store, box, err) < 0 ||
	    launch_system_dir(box, &box->state, &setting->system_dir, err) < 0)
		return -1;
	setting->spec.system_dir = setting->system_dir;
	return workspace_trees(store, box, &setting->trees, err);
}

int view_hidden_paths(struct store *store, const struct box *box, struct strv *paths, struct error *err)
{
	CLEANUP(setting_free) struct setting setting = { 0 };

	/* The box sees snapshots of these, with masks of their own. */
	state_each_root (root, &box->state)
		root_each_tree (tree, root)
			strv_add(paths, tree->path);
	if (setting_make(&setting, store, box, err) < 0 ||
	    workspace_trees(store, box, &setting.trees, err) < 0)
		return -1;
	return sandbox_hidden_paths(&setting.spec, paths, err);
}

/* The shell answers each line on `channel`. If it cannot be started, `failure` gets the error. */
__attribute__((noreturn)) static void run_client(const struct sandbox_spec *spec, int channel, int failure)
{
	const struct sandbox_io io = { .streams = { channel, channel, -1 } };
	struct sandbox_command command = { .dir = "/", .io = &io, .unrecorded = true };
	struct error err = { 0 };

	/* Our parent tells the user what went wrong. */
	notice_listen((struct listener){ 0 });
	strv_split(&command.argv, "/bin/sh|-c|while read -r line; do echo; done", "|");
	/* The box's other processes could read the shell's variables, and it needs none. */
	for (char **variable = environ; *variable; variable++)
		strv_add_owned(&command.env, xstrndup(*variable, strcspn(*variable, "=")));
	int status = sandbox_run(spec, &command, &err);

	if (status >= 0 && status != STATUS_CANNOT_RUN && status != STATUS_NOT_FOUND)
		_exit(0);
	if (status >= 0) {
		err.status = 0;
		error_hint(&err, "box needs /bin/sh for this. 'box set %s' changes the rules for programs.",
			   spec->name);
	}
	if (status >= 0 && spec->system_dir)
		error_hint(&err,
			   "%s\nIf the box has broken its system, go without that: box set %s --unset root",
			   err.hint, spec->name);
	_exit(fs_write_all(failure, &err, sizeof(err)) < 0 ? 2 : 1);
}

/* The process that answers, by the number that it has here: the kernel adds that to the answer. 0 if none. */
static pid_t ask_who(int channel)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(struct ucred))];
	} control = { 0 };
	char byte;
	struct msghdr message = { .msg_iov = &(struct iovec){ &byte, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	struct ucred sender;

	if (send(channel, "\n", 1, MSG_NOSIGNAL) != 1 || recvmsg(channel, &message, MSG_CMSG_CLOEXEC) != 1 ||
	    control.header.cmsg_type != SCM_CREDENTIALS)
		return 0;
	memcpy(&sender, CMSG_DATA(&control.header), sizeof(sender));
	return sender.pid;
}

static int open_root(struct view *view, int failure, struct error *err)
{
	pid_t shell = ask_who(view->channel);
	cleanup_free char *path = xformat("/proc/%d/root", (int)shell);

	if (!shell && read(failure, err, sizeof(*err)) == sizeof(*err))
		return -1;
	if (shell && (view->root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
		return error_sys(err, "cannot reach the box's files through %s", path);
	/*
	 * The shell is asked again after its root is open. Had it ended meanwhile, its number could by now be
	 * that of a process of the host, and we would copy to and from the host's files as if they were the
	 * box's.
	 */
	if (shell && ask_who(view->channel) == shell)
		return 0;
	error_set(err, "/bin/sh does not answer in the box");
	return error_hint(err, "If the box is live, stop it and try again.");
}

int view_open(struct view *view, struct store *store, const struct box *box, struct error *err)
{
	CLEANUP(setting_free) struct setting setting = { 0 };
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	cleanup_close int ours = -1, theirs = -1, failure = -1, failure_writer = -1;

	if (setting_make_whole(&setting, store, box, err) < 0)
		return -1;
	if (channel_pair(&ours, &theirs, SOCK_STREAM) < 0 ||
	    setsockopt(ours, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) < 0 ||
	    setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) < 0 ||
	    channel_pipe(&failure, &failure_writer, O_NONBLOCK) < 0)
		return error_sys(err, "cannot make a socket");
	store_disconnect(store);
	pid_t client = fork();

	if (client < 0)
		return error_sys(err, "cannot start a process");
	if (client == 0) {
		fd_close(&ours);
		run_client(&setting.spec, theirs, failure_writer);
	}
	fd_close(&theirs);
	*view = (struct view){ .root = -1, .channel = fd_take(&ours), .client = client };
	return open_root(view, failure, err);
}

/* Root may own the files that an errand has to change, its directory and its repository. */
static void get_past_root(struct sandbox_command *command, struct strv *argv, struct strv *env)
{
	strv_extend(env, &command->env);
	git_env_add(env, "safe.directory", "*");
	command->env = *env;
	strv_split(argv, SUDO_PROGRAM " " SUDO_PAST_MODES " -D", " ");
	strv_add(argv, command->dir ? command->dir : "/");
	strv_add(argv, "--");
	strv_extend(argv, &command->argv);
	command->argv = *argv;
	command->dir = "/";
}

int view_run(struct store *store, const struct box *box, const struct sandbox_command *errand,
	     struct buf *output, struct error *err)
{
	CLEANUP(setting_free) struct setting setting = { 0 };
	cleanup_close int file = fs_memory_file("", 0);
	const struct sandbox_io io = { .streams = { errand->io ? errand->io->streams[0] : -1, file, file } };
	struct sandbox_command command = *errand;
	cleanup_strv struct strv argv = { 0 }, env = { 0 };
	struct stat st;

	if (file < 0)
		return error_sys(err, "cannot make a file in memory");
	if (setting_make_whole(&setting, store, box, err) < 0)
		return -1;
	if (sandbox_has_root(&setting.spec))
		get_past_root(&command, &argv, &env);
	command.io = &io;
	command.unrecorded = true;
	int status = sandbox_run(&setting.spec, &command, err);

	if (status < 0)
		return -1;
	if (fstat(file, &st) < 0 ||
	    lseek(file, st.st_size > LARGEST_OUTPUT ? st.st_size - LARGEST_OUTPUT : 0, SEEK_SET) < 0 ||
	    fs_read_all(file, LARGEST_OUTPUT, output) < 0)
		return error_sys(err, "cannot read what was printed in the box");
	return status;
}

int view_call(proc_function *function, void *context, struct buf *out, struct error *err)
{
	return subids_are_needed() ? proc_call_with_access(function, context, out, err)
				   : function(context, out, err);
}

void view_close(struct view *view)
{
	char byte;

	if (!view->client)
		return;
	fd_close(&view->root);
	shutdown(view->channel, SHUT_WR);
	/* The client's end closes when it exits, by when a box that was idle is idle again. */
	if (recv(view->channel, &byte, 1, 0) != 0)
		kill(view->client, SIGKILL);
	proc_wait(view->client);
	fd_close(&view->channel);
	view->client = 0;
}
