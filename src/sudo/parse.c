/* Sudo's command line. */
#include <getopt.h>
#include <string.h>

#include "box/sudo.h"

enum {
	OPTION_PRESERVE = 256,
	OPTION_PAST_MODES
};

/* Those about passwords are taken and mean nothing. */
static const char letters[] = "+:AbBD:Eeg:HhiKklNnPp:Ssu:Vv";
static const struct option words[] = {
	{ "askpass", no_argument, NULL, 'A' },
	{ "background", no_argument, NULL, 'b' },
	{ "bell", no_argument, NULL, 'B' },
	{ "chdir", required_argument, NULL, 'D' },
	{ "edit", no_argument, NULL, 'e' },
	{ "group", required_argument, NULL, 'g' },
	{ "help", no_argument, NULL, 'h' },
	{ "list", no_argument, NULL, 'l' },
	{ "login", no_argument, NULL, 'i' },
	{ "no-update", no_argument, NULL, 'N' },
	{ "non-interactive", no_argument, NULL, 'n' },
	{ "preserve-env", optional_argument, NULL, OPTION_PRESERVE },
	{ "preserve-groups", no_argument, NULL, 'P' },
	{ "prompt", required_argument, NULL, 'p' },
	{ "remove-timestamp", no_argument, NULL, 'K' },
	{ "reset-timestamp", no_argument, NULL, 'k' },
	{ "set-home", no_argument, NULL, 'H' },
	{ "shell", no_argument, NULL, 's' },
	{ "stdin", no_argument, NULL, 'S' },
	{ "user", required_argument, NULL, 'u' },
	{ "validate", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, 'V' },
	{ &SUDO_PAST_MODES[2], no_argument, NULL, OPTION_PAST_MODES },
	{ 0 },
};

static void take_option(struct sudo_request *request, int option)
{
	static const struct {
		int option;
		enum sudo_action action;
	} actions[] = { { 'e', SUDO_EDIT }, { 'K', SUDO_NOTHING }, { 'v', SUDO_NOTHING },
			{ 'l', SUDO_LIST }, { 'h', SUDO_HELP },	   { 'V', SUDO_VERSION } };

	array_each (known, actions, COUNT(actions))
		if (known->option == option)
			request->action = known->action;
	if (option == 'u')
		request->user = optarg;
	else if (option == 'g')
		request->group = optarg;
	else if (option == 'D')
		request->dir = optarg;
	else if (option == OPTION_PRESERVE && optarg)
		strv_split(&request->kept, optarg, ",");
	request->keep_environment |= option == 'E' || (option == OPTION_PRESERVE && !optarg);
	request->login |= option == 'i';
	request->shell |= option == 's';
	request->background |= option == 'b';
	request->set_home |= option == 'H';
	request->keep_groups |= option == 'P';
	request->past_modes |= option == OPTION_PAST_MODES;
}

static bool is_setting(const char *word)
{
	size_t length = strcspn(word, "=/");

	return length && word[length] == '=';
}

static int misused(struct error *err)
{
	return error_hint(err, "'sudo --help' lists what a box's sudo takes.");
}

int sudo_parse(int argc, char **argv, struct sudo_request *request, struct error *err)
{
	bool forgets = false;

	opterr = optind = 0;
	/* Options and settings may alternate, until "--" or the command. */
	for (;;) {
		int at = optind ? optind : 1, option = getopt_long(argc, argv, letters, words, NULL);

		if (option == ':' || option == '?') {
			error_set(err, option == ':' ? "%s needs a value" : "unknown option %s", argv[at]);
			return misused(err);
		}
		forgets |= option == 'k';
		if (option >= 0)
			take_option(request, option);
		else if (optind == at && optind < argc && is_setting(argv[optind]))
			strv_add(&request->settings, argv[optind++]);
		else
			break;
	}
	while (optind < argc)
		strv_add(&request->command, argv[optind++]);
	if (request->login && request->shell)
		return error_set(err, "-i and -s do not go together");
	if (request->command.count || request->login || request->shell ||
	    (request->action != SUDO_RUN && request->action != SUDO_EDIT))
		return 0;
	if (forgets) {
		request->action = SUDO_NOTHING;
		return 0;
	}
	error_set(err, request->action == SUDO_EDIT ? "-e needs a file" : "no command is given");
	return misused(err);
}

void sudo_request_free(struct sudo_request *request)
{
	strv_free(&request->kept);
	strv_free(&request->settings);
	strv_free(&request->command);
}
