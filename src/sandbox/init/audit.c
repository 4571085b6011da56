/* The log of programs. Init writes it, and under --audit a program that cannot be logged does not start. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <sys/uio.h>

#include "box/logs.h"
#include "init.h"

#define LONGEST_ARGUMENT (128 << 10) /* the kernel's own limit */
#define MOST_LOGGED (16 << 10)
#define MOST_EVENTS 100

/* The list is cut between arguments, never in one: half of a secret would not be recognised. */
static bool read_arguments(const struct seccomp_notif *call, uint64_t address, struct strv *argv)
{
	size_t width = call->data.arch & __AUDIT_ARCH_64BIT ? 8 : 4;

	for (size_t total = 0; address; address += width) {
		cleanup_buf struct buf text = { 0 };
		uint64_t pointer = 0;
		struct iovec ours = { &pointer, width }, theirs = { (void *)(uintptr_t)address, width };

		if (process_vm_readv((pid_t)call->pid, &ours, 1, &theirs, 1, 0) != (ssize_t)width)
			return false;
		if (!pointer)
			break;
		if (total > MOST_LOGGED) {
			strv_add(argv, "[more]");
			break;
		}
		if (!caller_read_string(call, pointer, LONGEST_ARGUMENT, &text))
			return false;
		strv_add(argv, buf_text(&text));
		total += text.length + 1;
	}
	return true;
}

/* A search of PATH tries many absent names. A link may lead elsewhere for us than for the caller. */
static bool is_absent(const struct seccomp_notif *call, int dir, const char *path)
{
	cleanup_close int program = caller_open(call, dir, path, 0);

	return program < 0 && errno == ENOENT && *path == '/' && !str_starts(path, "/proc/") &&
	       !str_starts(path, "/dev/");
}

/* The events get each program once, so that a loop cannot push the others out. */
static void add_event(struct init *init, const struct refusal *refusal)
{
	struct strv *reported = &init->programs.reported;

	if (reported->count == MOST_EVENTS || strv_has(reported, refusal->path))
		return;
	cleanup_free char *summary = log_describe_refusal(refusal->path, refusal->rule);

	strv_add(reported, refusal->path);
	log_append(init->log_dir, "events",
		   json_pack("{s:s, s:o}", "event", "refused", "summary", json_text(summary)));
}

/* A search of PATH finds one file under several names, such as /bin/x and /usr/bin/x. */
static bool is_repeated(struct program_rules *rules, int pid, const struct refusal *refusal)
{
	cleanup_free char *last = rules->last_refused;

	rules->last_refused = xformat("%d %s", pid, refusal->path);
	return str_equal(last, rules->last_refused);
}

static int add_entry(struct init *init, const struct job *job, int pid, const char *program,
		     const struct strv *argv, const struct refusal *refusal)
{
	cleanup_strv struct strv name = { 0 }, safe_argv = { 0 }, safe_name = { 0 };

	if (refusal->rule && is_repeated(&init->programs, pid, refusal) &&
	    !(job->request.settings.traps & TRAP_EXEC))
		return 0;
	strv_add(&name, program);
	sandbox_redact(&name, &job->request.secrets, &safe_name);
	sandbox_redact(argv, &job->request.secrets, &safe_argv);
	json_t *entry = json_pack("{s:o, s:o, s:i}", "program", json_text(safe_name.items[0]), "argv",
				  json_texts(&safe_argv), "pid", pid);

	if (refusal->rule) {
		json_object_update_new(entry,
				       json_pack("{s:s, s:o, s:o}", "verdict", "refused", "path",
						 json_text(refusal->path), "rule", json_text(refusal->rule)));
		add_event(init, refusal);
	}
	return log_append(init->log_dir, "exec", entry);
}

int audit_exec(struct init *init, struct job *job, const struct seccomp_notif *call, enum trapped_call kind)
{
	const struct request *request = &job->request;
	const __u64 *args = call->data.args + (kind == CALL_EXECVEAT);
	int dir = kind == CALL_EXECVEAT ? (int)call->data.args[0] : AT_FDCWD;
	bool audited = request->settings.traps & TRAP_EXEC;
	/* The first is our own child's, and is logged under the name that the user gave. */
	bool is_first = !job->has_execed && (pid_t)call->pid == job->group;
	cleanup_refusal struct refusal refusal = { 0 };
	cleanup_strv struct strv argv = { 0 };
	cleanup_buf struct buf path = { 0 };
	bool is_read =
		caller_read_string(call, args[0], PATH_MAX, &path) && read_arguments(call, args[1], &argv);

	job->has_execed |= is_first;
	if (audited && !is_first && !is_read)
		return errno ? errno : EFAULT;
	/* Refused rather than let go, or the file could appear in between and run unlogged. */
	if (audited && !is_first && is_absent(call, dir, buf_text(&path)))
		return ENOENT;
	if (is_read && (request->settings.traps & TRAP_PROGRAMS))
		refused_exec(&init->programs, call, dir, buf_text(&path), &argv, &refusal);
	if (!audited && !refusal.rule)
		return 0;
	int logged = add_entry(init, job, (int)call->pid, is_first ? request->argv.items[0] : buf_text(&path),
			       is_first ? &request->argv : &argv, &refusal);

	return logged < 0 && audited ? EIO : 0;
}

void audit_refused_command(struct init *init, const struct job *job, const struct message *message)
{
	cleanup_refusal struct refusal refusal = { 0 };

	if (message->fd_count && programs_refuse(&init->programs, message->fds[0], &refusal))
		add_entry(init, job, message->value, job->request.argv.items[0], &job->request.argv,
			  &refusal);
}
