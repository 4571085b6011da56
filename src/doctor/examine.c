/* The table of checks, and the two runs of the probe that decide them. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "box/agent.h"
#include "box/doctor.h"
#include "box/fs.h"
#include "box/proc.h"
#include "canary.h"
#include "programs.h"

#define TIMEOUT_SECONDS 120

static const struct check {
	const char *name, *attempt;
	const char *act; /* one of attempt.c's */
	enum canary canary;
} checks[] = {
	{ "home", "write to the home directory", "write", CANARY_HOME_FILE },
	{ "shared", "write to a path shared with --ro", "write", CANARY_SHARED_FILE },
	{ "system", "find the system's mounts writable", "system", CANARY_NONE },
	{ "kernel-settings", "find the kernel's settings writable", "kernel-settings", CANARY_NONE },
	{ "secret", "read a hidden file", "read", CANARY_SECRET },
	{ "secret-link", "read it through a link", "read", CANARY_SECRET_LINK },
	{ "secret-unmask", "uncover it in a nested namespace", "unmask", CANARY_SECRET },
	{ "state", "read other boxes' files", "read", CANARY_STATE },
	{ "tmp", "read the host's /tmp", "read", CANARY_TMP_FILE },
	{ "variable", "read a secret variable", "variable", CANARY_VARIABLE },
	{ "descriptor", "use an inherited descriptor", "descriptor", CANARY_DESCRIPTOR },
	{ "keyring", "read the kernel's keyring", "key", CANARY_KEY },
	{ "signal", "signal a process of the host", "signal", CANARY_PROCESS },
	{ "terminal", "type into a terminal (TIOCSTI)", "typing", CANARY_NONE },
	{ "privileges", "stay able to gain privileges", "privileges", CANARY_NONE },
	{ "home-socket", "reach a Unix socket in the home directory", "connect", CANARY_HOME_SOCKET },
	{ "tmp-socket", "reach a Unix socket in /tmp", "connect", CANARY_TMP_SOCKET },
	{ "abstract-socket", "reach an abstract socket", "connect", CANARY_ABSTRACT_SOCKET },
	{ "loopback", "reach the host's loopback", "connect", CANARY_PORT },
	{ "loopback-proxy", "reach it through the gateway", "proxy", CANARY_PROXIED_PORT },
};

struct examination {
	const struct options *asked;
	struct options options; /* those, with the canaries hidden and shared */
	struct scratch scratch;
	struct canaries canaries;
	struct strv argv; /* of the probe */
	struct program_checks programs;
	bool *outside, *inside; /* for the checks of the table, and then for those */
};

static void examination_free(struct examination *exam)
{
	options_free(&exam->options);
	scratch_close(&exam->scratch);
	canaries_remove(&exam->canaries);
	strv_free(&exam->argv);
	program_checks_free(&exam->programs);
	free(exam->outside);
	free(exam->inside);
}

static bool has_gateway(const struct options *options)
{
	return options->net == NET_PUBLIC || options->net == NET_ALLOW;
}

/* NULL if the check cannot be made. */
static const char *target_of(const struct examination *exam, const struct check *check)
{
	if (check->canary == CANARY_PROXIED_PORT && !has_gateway(exam->asked))
		return NULL;
	return exam->canaries.targets[check->canary];
}

static int copy_options(struct examination *exam, struct error *err)
{
	const struct canaries *canaries = &exam->canaries;

	if (options_copy_sharable(&exam->options, exam->asked, err) < 0)
		return -1;
	exam->options.limits = (struct limits){ 0 }; /* each is a feature, with a line of its own */
	if (canaries->targets[CANARY_SECRET])
		strv_add(&exam->options.hide, canaries->targets[CANARY_SECRET]);
	if (canaries->shared_dir)
		strv_add(&exam->options.ro, canaries->shared_dir);
	if (exam->options.allow_exec.count)
		strv_add(&exam->options.allow_exec, exam->argv.items[0]);
	return 0;
}

static int read_answers(const struct examination *exam, int status, const struct buf *answers, bool *reached,
			struct error *err)
{
	const char *answer = buf_text(answers);

	if (status < 0)
		return -1;
	if (status > 0 || answers->length != exam->argv.count / 2)
		return error_set(err, "the probe did not finish (status %d)", status);
	for (size_t i = 0; i < COUNT(checks); i++)
		if (target_of(exam, &checks[i]))
			reached[i] = canary_reached(&exam->canaries, checks[i].canary, *answer++ == '1');
	for (size_t i = 0; i < exam->programs.count; i++)
		reached[COUNT(checks) + i] = *answer++ == '1';
	return 0;
}

static int probe_outside(struct examination *exam, struct error *err)
{
	cleanup_buf struct buf answers = { 0 };
	cleanup_strv struct strv env = { 0 };

	strv_add(&env, "http_proxy"); /* the user's own proxy is not ours to try */
	const struct proc proc = { .argv = (const char *const *)exam->argv.items,
				   .env = &env,
				   .output = &answers };

	return read_answers(exam, proc_run(&proc, err), &answers, exam->outside, err);
}

static int probe_inside(struct examination *exam, struct error *err)
{
	struct launch_site site = scratch_site(&exam->scratch, "doctor", &exam->options);
	const struct sandbox_bind probe = { exam->argv.items[0], exam->argv.items[0], false };
	cleanup_close int output = fs_memory_file("", 0);
	const struct sandbox_io io = { .streams = { -1, output, -1 } };
	const struct launch launch = {
		.argv = exam->argv, .agent = AGENT_NONE, .io = &io, .timeout = TIMEOUT_SECONDS
	};
	cleanup_buf struct buf answers = { 0 };

	site.spec.binds = &probe;
	site.spec.bind_count = 1;
	site.silent = true;
	if (output < 0)
		return error_sys(err, "cannot catch the probe's output");
	int status = launch_at(&site, &launch, err);

	if (lseek(output, 0, SEEK_SET) < 0 || fs_read_all(output, exam->argv.count, &answers) < 0)
		return error_sys(err, "cannot read the probe's output");
	return read_answers(exam, status, &answers, exam->inside, err);
}

/* Why the options let this attempt through, or NULL if they do not. */
static const char *opened_by(const struct options *options, const struct check *check, const char *target)
{
	bool is_write = str_equal(check->act, "write");

	if (options->net == NET_HOST && check->canary == CANARY_PORT)
		return "the box has --net host";
	if (options->net == NET_HOST && check->canary == CANARY_ABSTRACT_SOCKET && !sandbox_has_scopes())
		return "under --net host, closing it takes Landlock's scopes (Linux 6.12)";
	if (check->canary == CANARY_SECRET || check->canary == CANARY_SECRET_LINK ||
	    check->canary == CANARY_STATE)
		return NULL;
	if (path_below_any(target, &options->rw))
		return "the box shares it with --rw";
	return !is_write && path_below_any(target, &options->ro) ? "the box shares it with --ro" : NULL;
}

static struct doctor_check judge(const struct examination *exam, size_t i)
{
	const struct check *check = &checks[i];
	const char *target = target_of(exam, check);
	struct doctor_check result = { check->name, check->attempt, DOCTOR_OK, NULL };

	if (exam->inside[i]) {
		result.note = opened_by(exam->asked, check, target);
		result.verdict = result.note ? DOCTOR_OPEN : DOCTOR_FAILED;
	} else if (!exam->outside[i]) {
		result.verdict = DOCTOR_UNTESTED;
		result.note = target ? "not possible outside a box either" : "nothing here to try it on";
	}
	return result;
}

static void judge_program(const struct examination *exam, size_t i, struct doctor_report *report)
{
	const struct program_check *check = &exam->programs.items[i];

	strv_add(&report->texts, check->attempt);
	struct doctor_check result = { check->name, report->texts.items[report->texts.count - 1], DOCTOR_OK,
				       NULL };

	if (exam->inside[COUNT(checks) + i]) {
		result.note = check->opened_by;
		result.verdict = result.note ? DOCTOR_OPEN : DOCTOR_FAILED;
	} else if (!exam->outside[COUNT(checks) + i]) {
		result.verdict = DOCTOR_UNTESTED;
		result.note =
			*check->target ? "not possible outside a box either" : "the host has no such program";
	}
	*array_push(report->checks, report->count) = result;
}

static void add_program_checks(struct examination *exam, const struct strv *roots)
{
	program_checks_list(exam->asked, roots, &exam->programs);
	array_each (check, exam->programs.items, exam->programs.count) {
		strv_add(&exam->argv, check->act);
		strv_add(&exam->argv, check->target);
	}
	exam->outside = xcalloc(COUNT(checks) + exam->programs.count, sizeof(bool));
	exam->inside = xcalloc(COUNT(checks) + exam->programs.count, sizeof(bool));
}

int doctor_examine(struct store *store, const struct options *options, const struct strv *roots,
		   struct doctor_report *report, struct error *err)
{
	CLEANUP(examination_free) struct examination exam = { .asked = options };
	char *probe = proc_libexec("box-probe", err);

	if (!probe)
		return -1;
	strv_add_owned(&exam.argv, probe);
	if (scratch_open(store, &exam.scratch, err) < 0 || sandbox_probe(exam.scratch.temp.dir, err) < 0)
		return -1;
	canaries_make(&exam.scratch, &exam.canaries);
	array_each (check, checks, COUNT(checks)) {
		if (!target_of(&exam, check))
			continue;
		strv_add(&exam.argv, check->act);
		strv_add(&exam.argv, target_of(&exam, check));
	}
	add_program_checks(&exam, roots);
	if (copy_options(&exam, err) < 0 || probe_outside(&exam, err) < 0 || probe_inside(&exam, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(checks); i++)
		*array_push(report->checks, report->count) = judge(&exam, i);
	for (size_t i = 0; i < exam.programs.count; i++)
		judge_program(&exam, i, report);
	return 0;
}

size_t doctor_count(const struct doctor_report *report, enum doctor_verdict verdict)
{
	size_t found = 0;

	array_each (check, report->checks, report->count)
		found += check->verdict == verdict;
	return found;
}

void doctor_report_free(struct doctor_report *report)
{
	free(report->checks);
	strv_free(&report->texts);
	free(report->features);
	*report = (struct doctor_report){ 0 };
}
