/* The children that carry out calls. Their lines go to the page as they are. */
#include <stdlib.h>
#include <string.h>

#include "box/notice.h"
#include "box/web.h"
#include "server.h"

/* A call that waits for its turn, or for its outcome. */
struct waiting {
	STAILQ_ENTRY(waiting) link;
	json_t *order; /* for a review's child; NULL for the call that started the job */
	struct reply *reply; /* NULL if it is the server's own */
};

struct job {
	TAILQ_ENTRY(job) link;
	struct ui *ui;
	struct worker *worker;
	struct event *events[WORKER_POLLS];
	STAILQ_HEAD(, waiting) calls; /* the child is at the first */
	size_t call_count;
	char *review; /* its name, for as long as it takes calls */
	char *question; /* the id of the one that is open, or NULL */
};

static void on_event(int fd, short what, void *context);

/* No event may outlast its descriptor, which worker_serve can close. */
static void stop_watching(struct job *job)
{
	array_each (event, job->events, WORKER_POLLS) {
		if (*event)
			event_free(*event);
		*event = NULL;
	}
}

static void watch(struct job *job)
{
	struct pollfd polls[WORKER_POLLS];

	stop_watching(job);
	worker_watch(job->worker, polls);
	for (size_t i = 0; i < WORKER_POLLS; i++) {
		if (polls[i].fd < 0)
			continue;
		job->events[i] =
			event_new(job->ui->base, polls[i].fd,
				  EV_READ | (polls[i].events & POLLOUT ? EV_WRITE : 0), on_event, job);
		if (!job->events[i] || event_add(job->events[i], NULL) < 0)
			abort();
	}
}

static struct reply *present_reply(const struct job *job)
{
	return STAILQ_EMPTY(&job->calls) ? NULL : STAILQ_FIRST(&job->calls)->reply;
}

static void add_call(struct job *job, json_t *order, struct reply *reply)
{
	struct waiting *call = xcalloc(1, sizeof(*call));

	*call = (struct waiting){ .order = order, .reply = reply };
	STAILQ_INSERT_TAIL(&job->calls, call, link);
	if (!job->call_count++ && order)
		worker_say(job->worker, order);
	watch(job);
}

static void end_call(struct job *job)
{
	struct waiting *call = STAILQ_FIRST(&job->calls);

	STAILQ_REMOVE_HEAD(&job->calls, link);
	job->call_count--;
	reply_end(call->reply);
	json_decref(call->order);
	free(call);
	if (job->call_count)
		worker_say(job->worker, STAILQ_FIRST(&job->calls)->order);
}

/* Unless it is `all`, only whole lines, so that no character is cut in two. */
static void pass_printed(struct job *job, bool all)
{
	struct buf *printed = &job->worker->printed;
	const char *newline = memrchr(buf_text(printed), '\n', printed->length);
	size_t length = all ? printed->length : newline ? (size_t)(newline - printed->data) + 1 : 0;

	if (!length)
		return;
	reply_message(present_reply(job), json_pack("{s:o}", "printed", web_bytes(printed->data, length)));
	buf_drop(printed, length);
}

static void note_question(struct job *job, const char *line, size_t length)
{
	cleanup_json json_t *message = json_loadb(line, length, 0, NULL);
	const char *id = NULL;

	json_unpack(message, "{s:{s:s}}", "question", "id", &id);
	free(job->question);
	job->question = xstrdup_or_null(id);
}

static void relay(void *context, const char *line, size_t length)
{
	struct job *job = context;

	pass_printed(job, true);
	if (str_starts(line, "{\"question\":"))
		note_question(job, line, length);
	reply_line(present_reply(job), line, length);
	if (job->call_count && (str_starts(line, "{\"result\":") || str_starts(line, "{\"error\":")))
		end_call(job);
}

static json_t *closed_review(void)
{
	struct error err;

	error_set(&err, "this review is no longer open");
	error_hint(&err, "Load it again.");
	return web_failure("closed", &err);
}

static void job_free(struct job *job)
{
	while (job->call_count) {
		reply_message(present_reply(job), STAILQ_FIRST(&job->calls)->order
							  ? closed_review()
							  : web_failure("failed", &job->worker->error));
		end_call(job);
	}
	stop_watching(job);
	TAILQ_REMOVE(&job->ui->jobs, job, link);
	worker_free(&job->worker);
	free(job->review);
	free(job->question);
	free(job);
}

static void on_event(int fd, short what, void *context)
{
	struct job *job = context;
	struct pollfd polls[WORKER_POLLS];

	(void)fd, (void)what;
	stop_watching(job);
	worker_watch(job->worker, polls);
	poll(polls, WORKER_POLLS, 0);
	bool ended = worker_serve(job->worker, polls);

	pass_printed(job, ended);
	if (ended)
		job_free(job);
	else
		watch(job);
}

/* Nobody is left to answer a question, or to read what is only being read. */
static void on_abandoned(void *context)
{
	struct job *job = context;

	mem_free_pointer(&job->question);
	mem_free_pointer(&job->review);
	worker_hang_up(job->worker);
	worker_cancel(job->worker);
}

/* The calls that it has already are still answered. */
static void close_review(struct job *job, struct reply *reply)
{
	mem_free_pointer(&job->review);
	add_call(job, json_pack("{s:s}", "call", "close"), reply);
}

static void make_room_for_review(struct ui *ui)
{
	struct job *job, *oldest = NULL;
	size_t open = 0;

	TAILQ_FOREACH (job, &ui->jobs, link)
		if (job->review && !open++)
			oldest = job;
	if (open >= MOST_REVIEWS)
		close_review(oldest, NULL);
}

static void refuse_as_busy(struct evhttp_request *http)
{
	struct error err;

	error_set(&err, "the server has too many calls under way");
	error_hint(&err, "Close some of its tabs, or try again in a moment.");
	reply_refuse(http, HTTP_SERVUNAVAIL, "request", &err);
}

/* Not by counting, as a tab may still know the reviews of an earlier server on this port. */
static char *name_review(void)
{
	struct secret name;

	secret_make(&name);
	return xstrdup(name.text);
}

void ui_review_ahead(struct ui *ui, const char *box)
{
	struct ahead *ahead = &ui->ahead;

	ahead->request = json_pack("{s:s, s:{s:s}, s:{s:b, s:[]}, s:b}", "box", box, "view", "kind", "all",
				   "select", "untracked", false, "include", "partial", true);
	ahead->review = name_review();
	cleanup_json json_t *request = json_copy(ahead->request);

	json_object_set_new(request, "ahead", json_true());
	/* If it fails, the page's own call will say why. */
	web_start(&ahead->worker, "review", request, ahead->review, &(struct error){ 0 });
}

/* The child that has made this review ahead, or NULL. */
static struct worker *take_ahead(struct ahead *ahead, const json_t *request, char **review)
{
	if (!ahead->worker || !json_equal(request, ahead->request))
		return NULL;
	cleanup_json json_t *go_on = json_object();

	free(*review);
	*review = mem_take(&ahead->review);
	worker_say(ahead->worker, go_on);
	return mem_take(&ahead->worker);
}

static void start_job(struct visitor *visitor, struct evhttp_request *http, const char *name, json_t *request)
{
	struct ui *ui = visitor->ui;
	cleanup_free char *review = str_equal(name, "review") ? name_review() : NULL;
	struct worker *worker = NULL;
	struct error err = { 0 };
	struct job *job;
	size_t count = 0;

	TAILQ_FOREACH (job, &ui->jobs, link)
		count++;
	if (count >= MOST_JOBS) {
		refuse_as_busy(http);
		return;
	}
	if (review)
		worker = take_ahead(&ui->ahead, request, &review);
	if (!worker && web_start(&worker, name, request, review, &err) < 0) {
		reply_refuse(http, HTTP_OK, "failed", &err);
		return;
	}
	if (review)
		make_room_for_review(ui);
	struct reply *reply = reply_start(visitor, http);

	job = xcalloc(1, sizeof(*job));
	*job = (struct job){ .ui = ui, .worker = worker, .review = mem_take(&review) };
	STAILQ_INIT(&job->calls);
	TAILQ_INSERT_TAIL(&ui->jobs, job, link);
	worker->relay = relay;
	reply->abandoned = on_abandoned;
	worker->relay_context = reply->context = job;
	add_call(job, NULL, reply);
}

static void call_review(struct visitor *visitor, struct evhttp_request *http, const char *name,
			json_t *request)
{
	struct ui *ui = visitor->ui;
	struct job *job;

	TAILQ_FOREACH (job, &ui->jobs, link)
		if (str_equal(job->review, json_string_value(json_object_get(request, "review"))))
			break;
	if (!job) {
		reply_at_once(http, HTTP_OK,
			      str_equal(name, "close") ? json_pack("{s:{}}", "result") : closed_review());
	} else if (str_equal(name, "close")) {
		close_review(job, reply_start(visitor, http));
	} else if (job->call_count >= MOST_WAITING) {
		refuse_as_busy(http);
	} else {
		TAILQ_REMOVE(&ui->jobs, job, link);
		TAILQ_INSERT_TAIL(&ui->jobs, job, link);
		add_call(job, json_pack("{s:s, s:O}", "call", name, "request", request),
			 reply_start(visitor, http));
	}
}

void jobs_call(struct visitor *visitor, struct evhttp_request *http, const char *name, json_t *request)
{
	(web_is_of_review(name) ? call_review : start_job)(visitor, http, name, request);
}

bool jobs_answer(struct ui *ui, const char *question, bool yes)
{
	cleanup_json json_t *answer = json_pack("{s:b}", "yes", yes);
	struct job *job;

	TAILQ_FOREACH (job, &ui->jobs, link) {
		if (!job->question || !str_equal(job->question, question))
			continue;
		mem_free_pointer(&job->question);
		worker_say(job->worker, answer);
		watch(job);
		return true;
	}
	return false;
}

void jobs_free(struct ui *ui)
{
	bool goes_on = false;

	for (struct job *job = TAILQ_FIRST(&ui->jobs), *next; job; job = next) {
		next = TAILQ_NEXT(job, link);
		goes_on |= job->worker->manner == WORKER_CHANGES;
		worker_cancel(job->worker);
		job_free(job);
	}
	if (ui->ahead.worker)
		worker_cancel(ui->ahead.worker);
	worker_free(&ui->ahead.worker);
	json_decref(ui->ahead.request);
	free(ui->ahead.review);
	if (goes_on)
		notice_info(
			"An operation from the page, such as an apply, is still under way, and goes on to its "
			"end. 'box log NAME' will show it.");
}
