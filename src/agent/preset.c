/* Reads [agent NAME] sections: those built in, then the user's. */
#include <stddef.h>
#include <stdlib.h>

#include "box/report.h"
#include "choice.h"

__asm__(".pushsection .rodata\n"
	".global agent_presets\n"
	".hidden agent_presets\n"
	"agent_presets:\n"
	".incbin \"src/agent/claude.ini\"\n"
	".incbin \"src/agent/codex.ini\"\n"
	".incbin \"src/agent/gemini.ini\"\n"
	".incbin \"src/agent/opencode.ini\"\n"
	".incbin \"src/agent/copilot.ini\"\n"
	".incbin \"src/agent/pi.ini\"\n"
	".incbin \"src/agent/qwen.ini\"\n"
	".incbin \"src/agent/kilo.ini\"\n"
	".incbin \"src/agent/crush.ini\"\n"
	".incbin \"src/agent/cline.ini\"\n"
	".byte 0\n"
	".popsection");
extern const char agent_presets[] __attribute__((visibility("hidden")));

#define PRESETS "the presets"
#define FIELD(name) offsetof(struct agent, name)

typedef int check_function(const struct strv *words, struct error *err);

static int check_variables(const struct strv *words, struct error *err)
{
	strv_each (word, words)
		if (options_check_variable(*word, err) < 0)
			return -1;
	return 0;
}

static bool is_url(const char *text)
{
	return str_starts(text, "https://") || str_starts(text, "http://");
}

static int check_url(const struct strv *words, struct error *err)
{
	return is_url(words->items[0]) ? 0 : error_set(err, "the URL must start with https:// or http://");
}

static int check_api(const struct strv *words, struct error *err)
{
	const char *url = words->items[2];

	if (options_check_variable(words->items[0], err) < 0 ||
	    options_check_variable(words->items[1], err) < 0)
		return -1;
	if (!is_url(url) && !str_equal(url, NO_USUAL_URL))
		return error_set(err, "'%s' is no base URL: it must start with https:// or http://", url);
	return 0;
}

static int check_chooser(const struct strv *words, struct error *err)
{
	if (chooser_find(words->items[0]))
		return 0;
	return error_set(err, "'%s' is none of claude, codex, gemini, opencode, kilo, pi and qwen",
			 words->items[0]);
}

static int check_hosts(const struct strv *words, struct error *err)
{
	return net_check_options(&(struct options){ .allow = *words }, err);
}

static int check_settings(const struct strv *words, struct error *err)
{
	cleanup_json json_t *settings = json_loads(words->items[words->count - 1], 0, NULL);

	return json_is_object(settings) ? 0 : error_set(err, "the settings are not a JSON object");
}

static int check_prompt(const struct strv *words, struct error *err)
{
	return agent_words_have(words, MARK_PROMPT)
		       ? 0
		       : error_set(err, "say where the prompt goes, with " MARK_PROMPT);
}

static int check_model(const struct strv *words, struct error *err)
{
	return agent_words_have(words, MARK_MODEL)
		       ? 0
		       : error_set(err, "say where the name goes, with " MARK_MODEL);
}

static int check_events(const struct strv *words, struct error *err)
{
	strv_each (word, words)
		if (report_event_named(*word) == REPORT_NONE)
			return error_set(err, "'%s' is none of ready, start, ask and end", *word);
	return 0;
}

static const struct key {
	const char *name;
	size_t offset;
	enum {
		ADDS,
		REPLACES
	} repeat; /* what a further line does */
	const char *form; /* a name for each word, where their number is fixed */
	check_function *check;
} keys[] = {
	{ "command", FIELD(command), REPLACES, NULL, NULL },
	{ "install", FIELD(install), REPLACES, NULL, NULL },
	{ "env", FIELD(env), ADDS, NULL, check_variables },
	{ "allow", FIELD(allow), ADDS, NULL, check_hosts },
	{ "state", FIELD(state), REPLACES, "DIRECTORY", NULL },
	{ "history", FIELD(history), ADDS, NULL, NULL },
	{ "history-env", FIELD(history_env), ADDS, NULL, check_variables },
	{ "history-except", FIELD(history_except), ADDS, NULL, NULL },
	{ "hide", FIELD(hide), ADDS, NULL, NULL },
	{ "login", FIELD(login), REPLACES, "FILE", NULL },
	{ "login-command", FIELD(login_command), REPLACES, NULL, NULL },
	{ "login-settings", FIELD(login_settings), ADDS, "FILE 'JSON'", check_settings },
	{ "login-lent-with", FIELD(login_lent_with), REPLACES, "'JSON'", check_settings },
	{ "login-refuse", FIELD(login_refuse), ADDS, NULL, NULL },
	{ "login-renews", FIELD(login_renews), ADDS, "URL", check_url },
	{ "login-renews-env", FIELD(login_renews_env), REPLACES, "VARIABLE", check_variables },
	{ "login-dir-env", FIELD(login_dir_env), REPLACES, "VARIABLE", check_variables },
	{ "withhold", FIELD(withhold), ADDS, NULL, NULL },
	{ "api", FIELD(api), ADDS, "KEY_VARIABLE URL_VARIABLE URL", check_api },
	{ "api-args", FIELD(api_args), ADDS, NULL, NULL },
	{ "api-settings", FIELD(api_settings), ADDS, "FILE 'JSON'", check_settings },
	{ "chooses-like", FIELD(chooses_like), REPLACES, "PRESET", check_chooser },
	{ "trust", FIELD(trust), ADDS, NULL, NULL },
	{ "stored-key", FIELD(stored_key), REPLACES, "FILE FIELD", NULL },
	{ "settings", FIELD(settings), ADDS, "FILE 'JSON'", check_settings },
	{ "first-turn", FIELD(first_turn), REPLACES, NULL, check_prompt },
	{ "next-turn", FIELD(next_turn), REPLACES, NULL, check_prompt },
	{ "open", FIELD(open), REPLACES, NULL, check_prompt },
	{ "resume", FIELD(resume), REPLACES, NULL, NULL },
	{ "model", FIELD(model), REPLACES, NULL, check_model },
	{ "fork", FIELD(fork), REPLACES, NULL, NULL },
	{ "answer-field", FIELD(answer_field), REPLACES, "FIELD", NULL },
	{ "conversation-field", FIELD(conversation_field), REPLACES, "FIELD", NULL },
	{ "reports", FIELD(reports), REPLACES, NULL, check_events },
	{ "hooks", FIELD(hooks), ADDS, NULL, NULL },
	{ "hook-file", FIELD(hook_files), ADDS, "FILE 'TEXT'", NULL },
	{ "hook-args", FIELD(hook_args), ADDS, NULL, NULL },
	{ "hook-env", FIELD(hook_env), ADDS, NULL, check_variables },
};

static struct strv *field_of(struct agent *agent, const struct key *key)
{
	return (void *)((char *)agent + key->offset);
}

static int check_form(const struct key *key, const struct strv *words, struct error *err)
{
	size_t wanted = 1;

	for (const char *letter = key->form; letter && *letter; letter++)
		wanted += *letter == ' ';
	if (key->form && words->count != wanted) {
		error_set(err, "write this as '%s = %s'", key->name, key->form);
		return error_hint(err, "A word with a space in it needs quotes.");
	}
	return key->check ? key->check(words, err) : 0;
}

/* The host's files are still where the key said that they were, so they stay hidden. */
static void clear_key(struct agent *agent, const struct key *key)
{
	struct strv *field = field_of(agent, key);

	if (field->count && (field == &agent->state || field == &agent->history || field == &agent->login))
		agent_keep_hidden(agent);
	strv_free(field);
}

/* An empty value clears the key, so that a user can take back what a preset says. */
static int set_key(struct agent *agent, const struct key *key, const char *value, bool check,
		   struct error *err)
{
	cleanup_strv struct strv words = { 0 };

	if (config_words(value, &words, err) < 0 ||
	    (check && words.count && check_form(key, &words, err) < 0))
		return -1;
	if (key->repeat == REPLACES || !words.count)
		clear_key(agent, key);
	strv_extend(field_of(agent, key), &words);
	return 0;
}

static struct agent *find_or_add(struct agents *agents, const char *name)
{
	array_each (agent, agents->items, agents->count)
		if (str_equal(agent->name, name))
			return agent;
	struct agent *added = array_push(agents->items, agents->count);

	added->name = xstrdup(name);
	return added;
}

static int apply_entry(struct agents *agents, const struct config *config, const struct config_entry *entry,
		       struct error *err)
{
	cleanup_strv struct strv known = { 0 };
	const char *name = entry->subject;
	/* Every command reads the presets, so it is the tests that check them. */
	bool is_preset = str_equal(config->file, PRESETS);

	/* It becomes the name of a directory, and part of a URL. */
	if (!str_is_name(name)) {
		error_set(err, "'%s' cannot be an agent's name: use letters, digits and ._-", name);
		return config_blame(config, entry, err);
	}
	array_each (key, keys, COUNT(keys)) {
		if (!str_equal(key->name, entry->key))
			continue;
		if (set_key(find_or_add(agents, name), key, entry->value, !is_preset, err) < 0)
			return config_blame(config, entry, err);
		return 0;
	}
	array_each (key, keys, COUNT(keys))
		strv_add(&known, key->name);
	return config_unknown_key(config, entry, &known, err);
}

static int apply_config(struct agents *agents, const struct config *config, struct error *err)
{
	array_each (entry, config->entries, config->count)
		if (entry->section == SECTION_AGENT && apply_entry(agents, config, entry, err) < 0)
			return -1;
	/* Without this, a slip in "[agent claude]" would quietly define another agent. */
	array_each (entry, config->entries, config->count) {
		if (entry->section != SECTION_AGENT || find_or_add(agents, entry->subject)->command.count)
			continue;
		error_set(err, "[agent %s] has no command", entry->subject);
		error_hint(
			err,
			"A new agent needs a line 'command = PROGRAM'. To change a preset, check its name.");
		return config_blame(config, entry, err);
	}
	return 0;
}

int agents_load(struct agents *agents, struct error *err)
{
	cleanup_config struct config presets = { 0 }, user = { 0 };

	if (config_parse(PRESETS, agent_presets, &presets, err) < 0 || config_read(&user, err) < 0)
		return -1;
	return apply_config(agents, &presets, err) < 0 ? -1 : apply_config(agents, &user, err);
}

const struct agent *agents_find(const struct agents *agents, const char *name, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	array_each (agent, agents->items, agents->count) {
		if (str_equal(agent->name, name))
			return agent;
		strv_add(&names, agent->name);
	}
	cleanup_free char *all = strv_join(&names, ", ");

	error_usage(err, "unknown agent '%s'", name);
	if (!error_suggest(err, name, &names))
		error_hint(err, "The agents are %s. An [agent NAME] section in the config file adds one.",
			   all);
	return NULL;
}

void agents_free(struct agents *agents)
{
	array_each (agent, agents->items, agents->count) {
		array_each (key, keys, COUNT(keys))
			strv_free(field_of(agent, key));
		free(agent->name);
	}
	free(agents->items);
	*agents = (struct agents){ 0 };
}
