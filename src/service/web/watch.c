/* Every box, whenever one changes. A box is reviewed, for its counts, only when its stamp has moved. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "box/box_json.h"
#include "box/ops/overview.h"
#include "box/proc.h"
#include "calls.h"

#define TICK_MS 400
/* While there are boxes to count, the list is looked at this often. */
#define COUNTING_MS 300
/* Neither looking nor counting a box that keeps changing takes more than one part in so many of the time. */
#define SHARE 10
#define NICENESS 10
/* Each listing has a cost that goes with the number of all boxes, so they are counted in about so many. */
#define BATCHES 10

struct count {
	char id[ID_SIZE];
	uint64_t stamp;
	int64_t next; /* when a live box may be counted again; 0 before the first time */
	bool known;
	struct tally tally;
};

struct watch {
	struct overview overview;
	struct count *counts; /* one for each of those boxes */
	size_t count;
	json_t *told;
};

static void watch_free(struct watch *watch)
{
	overview_free(&watch->overview);
	free(watch->counts);
	json_decref(watch->told);
}

static int compare_ids(const void *a, const void *b)
{
	return strcmp(((const struct count *)a)->id, ((const struct count *)b)->id);
}

static void match_counts(struct watch *watch)
{
	struct count *counts = xcalloc(watch->overview.count + 1, sizeof(*counts));

	array_sort(watch->counts, watch->count, sizeof(*counts), compare_ids);
	for (size_t i = 0; i < watch->overview.count; i++) {
		snprintf(counts[i].id, ID_SIZE, "%s", watch->overview.boxes[i].summary.box->id);
		const struct count *earlier =
			array_find(&counts[i], watch->counts, watch->count, sizeof(*counts), compare_ids);

		if (earlier)
			counts[i] = *earlier;
	}
	free(watch->counts);
	watch->counts = counts;
	watch->count = watch->overview.count;
}

static void tell_if_changed(struct watch *watch)
{
	cleanup_json json_t *boxes = json_array();

	for (size_t i = 0; i < watch->count; i++) {
		struct overview_box *one = &watch->overview.boxes[i];

		one->summary.reviewed = watch->counts[i].known;
		one->summary.tally = watch->counts[i].tally;
		json_t *object = web_spell(box_json(&one->summary));

		json_object_set_new(object, "stamp", web_stamp(one->stamp));
		json_object_set_new(object, "log_stamp", web_stamp(one->log_stamp));
		json_array_append_new(boxes, object);
	}
	if (json_equal(boxes, watch->told))
		return;
	worker_report(json_pack("{s:{s:O}}", "update", "boxes", boxes));
	json_decref(watch->told);
	watch->told = json_incref(boxes);
}

static bool is_due(const struct overview_box *one, const struct count *count, int64_t now)
{
	return !count->next || (count->stamp != one->stamp && (!one->summary.live || now >= count->next));
}

/* Counts the next of those that are due, from `first` on. Returns where it has stopped. */
static size_t count_batch(struct session *session, struct watch *watch, size_t first, int64_t now)
{
	cleanup_list_result struct list_result list = { 0 };
	cleanup_strv struct strv only = { 0 };
	int64_t start = proc_now_ms();
	size_t end = first, listed = 0;

	for (; end < watch->count && only.count <= watch->count / BATCHES; end++)
		if (is_due(&watch->overview.boxes[end], &watch->counts[end], now))
			strv_add(&only, watch->overview.boxes[end].summary.box->name);
	if (only.count)
		op_list(session, &(struct list_request){ .only = &only }, &list, &(struct error){ 0 });
	for (size_t i = first; i < end; i++) {
		const struct overview_box *one = &watch->overview.boxes[i];
		struct count *count = &watch->counts[i];

		if (!is_due(one, count, now))
			continue;
		bool is_listed = listed < list.count &&
				 str_equal(list.boxes[listed].box->name, one->summary.box->name);

		count->known = is_listed && list.boxes[listed].reviewed;
		if (count->known)
			count->tally = list.boxes[listed].tally;
		listed += is_listed;
		count->stamp = one->stamp;
		count->next = start + SHARE * (proc_now_ms() - start) + 1;
	}
	return end;
}

/* Returns false if it has left some for later. */
static bool count_some(struct session *session, struct watch *watch)
{
	int64_t start = proc_now_ms();
	size_t next = 0;

	while (next < watch->count && proc_now_ms() - start <= COUNTING_MS)
		next = count_batch(session, watch, next, start);
	return next == watch->count;
}

int web_watch(const struct call *call, struct error *err)
{
	CLEANUP(watch_free) struct watch watch = { 0 };

	/* A warning would come again at each look. */
	notice_listen((struct listener){ 0 });
	for (bool patient = call_flag(call, "patient");; patient = false) {
		int64_t start = proc_now_ms();

		if (op_overview(call->session, &watch.overview, err) < 0)
			return -1;
		match_counts(&watch);
		tell_if_changed(&watch);
		int64_t pause = MAX(TICK_MS, SHARE * (proc_now_ms() - start));

		/* The page has its list, and what the user asks for next comes first. */
		setpriority(PRIO_PROCESS, 0, NICENESS);
		bool counted = patient || count_some(call->session, &watch);

		tell_if_changed(&watch);
		poll(NULL, 0, counted ? (int)MIN(pause, SHARE * TICK_MS) : 0);
	}
}
