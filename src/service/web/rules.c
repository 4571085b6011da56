/* What a box may touch, from the table of options. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/ops/allow.h"
#include "box/ops/deny.h"
#include "box/ops/overview.h"
#include "box/ops/set.h"
#include "calls.h"

/* It is no option of `box set`, but a command of its own. */
#define DENY "deny"

static const char *const moments[] = {
	[MOMENT_NOW] = "now",
	[MOMENT_NEXT_COMMAND] = "next-command",
	[MOMENT_NEXT_START] = "next-start",
	[MOMENT_NEXT_RESET] = "next-reset",
};

static const char *kind_name(const struct option_key *key)
{
	if (key->kind == OPTION_FLAG || key->kind == OPTION_CHOICE)
		return key->kind == OPTION_FLAG ? "flag" : "choice";
	return option_key_is_list(key) ? "list" : "text";
}

static json_t *rule_json(const struct options *options, const struct option_key *key)
{
	cleanup_strv struct strv values = { 0 }, choices = { 0 };
	json_t *list = json_array();

	options_values(options, key, &values);
	option_key_choices(key, &choices);
	strv_each (value, &values) {
		if (key->kind == OPTION_VARIABLES)
			*strchrnul(*value, '=') = '\0';
		cleanup_free char *unset =
			option_key_is_list(key) ? xformat("%s=%s", key->name, *value) : xstrdup(key->name);

		json_array_append_new(list, json_pack("{s:o, s:o}", "text", web_name(*value), "unset",
						      web_key_json(unset)));
	}
	bool denies = str_equal(key->name, DENY);

	return json_pack("{s:s, s:s, s:s?, s:s, s:o, s:s, s:o}", "name", key->name, "help",
			 denies ? "refuse a host or *.domain" : key->help, "placeholder",
			 denies ? "HOST[:PORT]" : key->value, "kind", kind_name(key), "choices",
			 json_texts(&choices), "moment", moments[key->moment], "values", list);
}

int web_rules(const struct call *call, struct error *err)
{
	cleanup_box struct box *box = NULL;

	if (op_look_up(call->session, call->box, &box, NULL, err) < 0)
		return -1;
	json_t *rules = json_array();

	option_keys_each (key)
		if (key->place != PLACE_CONFIG || str_equal(key->name, DENY))
			json_array_append_new(rules, rule_json(&box->options, key));
	return call_answer(call, "{s:o}", "rules", rules);
}

static int read_hosts(const struct call *call, struct strv *hosts, struct error *err)
{
	call_texts(call, "hosts", hosts);
	return hosts->count ? 0 : error_usage(err, "no host is named");
}

int web_allow(const struct call *call, struct error *err)
{
	cleanup_strv struct strv hosts = { 0 };
	cleanup_allow_result struct allow_result result = { 0 };

	if (read_hosts(call, &hosts, err) < 0)
		return -1;
	return op_allow(call->session, &(struct allow_request){ .box = call->box, .hosts = hosts }, &result,
			err);
}

static int deny(const struct call *call, const struct strv *hosts, struct error *err)
{
	cleanup_deny_result struct deny_result result = { 0 };

	return op_deny(call->session, &(struct deny_request){ call->box, *hosts }, &result, err);
}

int web_deny(const struct call *call, struct error *err)
{
	cleanup_strv struct strv hosts = { 0 };

	return read_hosts(call, &hosts, err) < 0 ? -1 : deny(call, &hosts, err);
}

struct edits {
	struct option_changes changes;
	struct strv denied, unset;
};

static void edits_free(struct edits *edits)
{
	free(edits->changes.items);
	strv_free(&edits->denied);
	strv_free(&edits->unset);
}

static int read_edit(json_t *given, struct edits *edits, struct error *err)
{
	const struct call edit = { .request = given };
	struct option_change change = { call_text(&edit, "name"), call_text(&edit, "value") };

	if (web_check_fields(given, change.name ? "name:s value:s" : "unset:s", err) < 0)
		return -1;
	if (str_equal(change.name, DENY)) {
		strv_add(&edits->denied, change.value);
		return 0;
	}
	if (!change.name) {
		char *setting = web_unkey(call_text(&edit, "unset"), err);

		if (!setting)
			return -1;
		strv_add_owned(&edits->unset, setting);
		change = (struct option_change){ "unset", setting };
	}
	*array_push(edits->changes.items, edits->changes.count) = change;
	return 0;
}

int web_set(const struct call *call, struct error *err)
{
	CLEANUP(edits_free) struct edits edits = { 0 };
	cleanup_set_result struct set_result result = { 0 };
	cleanup_box struct box *box = NULL;
	json_t *given;
	size_t i;

	json_array_foreach (json_object_get(call->request, "changes"), i, given)
		if (read_edit(given, &edits, err) < 0)
			return -1;
	if (op_look_up(call->session, call->box, &box, NULL, err) < 0)
		return -1;
	if (chdir(box->project) < 0)
		return error_sys(err, "cannot enter the project, %s", box->project);
	if ((edits.denied.count && deny(call, &edits.denied, err) < 0) ||
	    ((edits.changes.count || !edits.denied.count) &&
	     op_set(call->session, &(struct set_request){ call->box, edits.changes }, &result, err) < 0))
		return -1;
	json_t *effects = json_array();

	array_each (effect, result.effects, result.count)
		json_array_append_new(effects, json_pack("{s:o, s:s}", "option", web_name(effect->option),
							 "moment", moments[effect->moment]));
	call_answer(call, "{s:o, s:b}", "effects", effects, "live", result.live);
	return web_rules(call, err);
}
