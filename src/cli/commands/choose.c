#include "choose.h"

#include <ctype.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/editor.h"
#include "box/fs.h"
#include "box/offer.h"
#include "box/ops/keep_picks.h"
#include "box/term_keys.h"
#include "box/verdict.h"

#define NONE SIZE_MAX
#define LISTED_HUNKS 20
#define LISTED_WIDTH 72

struct dialogue {
	struct output out;
	const char *prompt_color, *help_color, *header_color;
	const struct args *args;
	struct offer offer;
	size_t at; /* the piece in question */
	bool single_key, quits;
	struct buf answer;
};

static void dialogue_free(struct dialogue *dialogue)
{
	buf_free(&dialogue->answer);
}

PRINTF(3) static void print(const struct dialogue *dialogue, const char *color, const char *format, ...)
{
	cleanup_buf struct buf safe = { 0 };
	va_list args;

	va_start(args, format);
	cleanup_free char *text = xvformat(format, args);
	bool ends = str_ends(text, "\n");

	va_end(args);
	escape_text(&safe, text, strlen(text) - ends);
	color = output_color(&dialogue->out, color);
	fprintf(dialogue->out.stream, "%s%s%s%s", color, buf_text(&safe), *color ? TERM_RESET : "",
		ends ? "\n" : "");
}

/* Returns 1, 0 at the end of input, or -1. Nothing is asked that could not be shown. */
static int ask(struct dialogue *dialogue, bool one_key, const char *question, struct error *err)
{
	FILE *stream = dialogue->out.stream;

	print(dialogue, dialogue->prompt_color, "%s ", question);
	if (fflush(stream) != 0 || ferror(stream))
		return error_sys(err, "cannot show the hunks");
	int status = term_read_answer(one_key && dialogue->single_key, &dialogue->answer, err);

	/* Only a terminal in its usual mode has shown the answer by itself. */
	if (status == 0 || (one_key && dialogue->single_key) || !isatty(STDIN_FILENO) ||
	    !isatty(fileno(stream)))
		print(dialogue, "", "%s\n", isatty(STDIN_FILENO) ? buf_text(&dialogue->answer) : "");
	dialogue->quits |= status == 0;
	return status;
}

static int show_piece(const struct dialogue *dialogue, const struct piece *piece, struct error *err)
{
	const struct file_diff diff = change_diff(dialogue->offer.change);
	const char *meta = output_paint(&dialogue->out, PAINT_META);
	cleanup_free char *from = show_path(&dialogue->out, diff.old_path),
			  *to = show_path(&dialogue->out, diff.new_path);
	cleanup_free char *header = piece->kind == PIECE_HUNK ? piece_header(piece) : NULL;
	static const char no_end[] = "\n\\ No newline at end of file\n";
	struct output screen = dialogue->out;

	/* A binary file is named, and not spelled out. */
	screen.screen = true;
	if (piece->kind == PIECE_FILE)
		return show_patch(&screen, dialogue->offer.set->objects, &diff, &(struct line_counts){ 0 },
				  err);
	if (piece->kind == PIECE_NAME)
		print(dialogue, meta, "rename from %s\nrename to %s\n", from, to);
	if (piece->kind == PIECE_MODE)
		print(dialogue, meta, "old mode %06o\nnew mode %06o\n", diff.before.mode, diff.after.mode);
	if (header)
		show_hunk_line(&dialogue->out, '@', header, strlen(header));
	array_each (line, piece->lines, piece->count) {
		show_hunk_line(&dialogue->out, line->origin, line->text, line->length);
		if (!line->length || line->text[line->length - 1] != '\n')
			show_hunk_line(&dialogue->out, '\\', no_end, strlen(no_end));
	}
	return 0;
}

/* The mode and the name are pieces of their own, and come with their questions. */
static void show_header(const struct dialogue *dialogue)
{
	const struct offer *offer = &dialogue->offer;
	struct file_diff diff = change_diff(offer->change);

	diff.before.mode = diff.before.mode ? diff.after.mode : 0;
	diff.old_path = diff.new_path;
	if (offer->pieces->kind != PIECE_FILE)
		show_patch_header(&dialogue->out, &diff, offer->hunks.count, false);
}

/* What `box diff` says below the patch belongs with each question here. */
static void show_remarks(const struct dialogue *dialogue)
{
	const struct change *change = dialogue->offer.change;
	const struct rule *usual = change_usual_rule(change);
	cleanup_free char *name = show_path(&dialogue->out, change->path);

	if (dialogue->offer.way == PICK_BACK)
		return;
	if (usual && usual->fact == FACT_UNTRACKED)
		print(dialogue, TERM_YELLOW, "check   %s: not added to git in the box\n", name);
	array_each (flag, change->flags, change->flag_count)
		print(dialogue, TERM_YELLOW, "check   %s: %s\n", name, flag->text);
}

static size_t find_undecided(const struct dialogue *dialogue, int step)
{
	const struct offer *offer = &dialogue->offer;

	for (size_t i = dialogue->at + (size_t)step; i < offer->count; i += (size_t)step)
		if (offer->pieces[i].decision == UNDECIDED)
			return i;
	return NONE;
}

static struct piece *current(const struct dialogue *dialogue)
{
	return &dialogue->offer.pieces[dialogue->at];
}

/* Each `lacks` gives the reason why its key does nothing at the moment, or NULL. */
static const char *lacks_earlier_undecided(const struct dialogue *dialogue)
{
	return find_undecided(dialogue, -1) == NONE ? "No previous hunk is undecided" : NULL;
}

static const char *lacks_earlier(const struct dialogue *dialogue)
{
	return dialogue->at ? NULL : "No previous hunk";
}

static const char *lacks_later_undecided(const struct dialogue *dialogue)
{
	return find_undecided(dialogue, 1) == NONE ? "No next hunk is undecided" : NULL;
}

static const char *lacks_later(const struct dialogue *dialogue)
{
	return dialogue->at + 1 < dialogue->offer.count ? NULL : "No next hunk";
}

static const char *lacks_others(const struct dialogue *dialogue)
{
	return dialogue->offer.count > 1 ? NULL : "This file has no other hunk";
}

static const char *lacks_parts(const struct dialogue *dialogue)
{
	return piece_parts(current(dialogue)) > 1 ? NULL : "This hunk cannot be split";
}

static const char *lacks_lines(const struct dialogue *dialogue)
{
	return current(dialogue)->kind == PIECE_HUNK ? NULL : "This change cannot be edited";
}

/* What each key does. They return -1 only for what ends the dialogue. */
static int decide(struct dialogue *dialogue, char key, struct error *err)
{
	size_t next = find_undecided(dialogue, 1);

	(void)err;
	current(dialogue)->decision = key == 'n' ? LEFT : TAKEN;
	dialogue->at = next == NONE ? 0 : next;
	return 0;
}

/* Those that are taken in this way are printed, so that nothing is taken that was never shown. */
static int decide_rest(struct dialogue *dialogue, char key, struct error *err)
{
	array_each (piece, current(dialogue), dialogue->offer.count - dialogue->at) {
		if (piece->decision != UNDECIDED)
			continue;
		piece->decision = key == 'a' ? TAKEN : LEFT;
		if (key == 'a' && piece != current(dialogue) && show_piece(dialogue, piece, err) < 0)
			return -1;
	}
	dialogue->at = 0;
	dialogue->quits |= key == 'q';
	return 0;
}

static int move(struct dialogue *dialogue, char key, struct error *err)
{
	int step = tolower(key) == 'j' ? 1 : -1;

	(void)err;
	dialogue->at = islower(key) ? find_undecided(dialogue, step) : dialogue->at + (size_t)step;
	return 0;
}

/* Adds a piece's text, or only its header and the first line that says something. */
static void describe(const struct piece *piece, bool briefly, struct buf *text)
{
	cleanup_free char *header = piece->kind == PIECE_HUNK ? piece_header(piece) : NULL;

	if (!header)
		buf_puts(text, piece->kind == PIECE_NAME ? "rename\n" : "mode change\n");
	else if (briefly)
		buf_printf(text, "%-20.*s", (int)(strstr(header, " @@") - header - 3), header + 3);
	else
		buf_puts(text, header);
	array_each (line, piece->lines, piece->count) {
		if (briefly && line->origin == ' ')
			continue;
		buf_add(text, &line->origin, 1);
		buf_add(text, line->text, line->length);
	}
}

/* Returns where it has stopped. */
static size_t list_pieces(const struct dialogue *dialogue, size_t from)
{
	static const char signs[] = { [UNDECIDED] = ' ', [LEFT] = '-', [TAKEN] = '+' };
	size_t i = from;

	for (; i < dialogue->offer.count && i < from + LISTED_HUNKS; i++) {
		const struct piece *piece = &dialogue->offer.pieces[i];
		cleanup_buf struct buf text = { 0 };

		describe(piece, true, &text);
		size_t length = strcspn(buf_text(&text), "\r\n");

		print(dialogue, "", "%c%2zu:  %.*s\n", signs[piece->decision], i + 1,
		      (int)(length < LISTED_WIDTH ? length : LISTED_WIDTH), buf_text(&text));
	}
	return i;
}

/* What follows the key on its line. */
static const char *argument(struct dialogue *dialogue)
{
	buf_drop(&dialogue->answer, 1 + strspn(buf_text(&dialogue->answer) + 1, " \t"));
	return buf_text(&dialogue->answer);
}

static int go_to(struct dialogue *dialogue, char key, struct error *err)
{
	size_t count = dialogue->offer.count;
	size_t from = dialogue->at > LISTED_HUNKS / 2 ? dialogue->at - LISTED_HUNKS / 2 : 0;
	long long number;

	(void)key;
	for (argument(dialogue); !dialogue->answer.length;) {
		from = list_pieces(dialogue, from);
		int status =
			ask(dialogue, false,
			    from < count ? "Go to which hunk (Enter for more)?" : "Go to which hunk?", err);

		if (status <= 0)
			return status;
	}
	if (str_to_number(buf_text(&dialogue->answer), 1, (long long)count, &number))
		dialogue->at = (size_t)number - 1;
	else
		print(dialogue, dialogue->help_color, "'%s' is not a number from 1 to %zu\n",
		      buf_text(&dialogue->answer), count);
	return 0;
}

static bool find_match(struct dialogue *dialogue, const regex_t *regex)
{
	for (size_t i = 0; i < dialogue->offer.count; i++) {
		size_t at = (dialogue->at + i) % dialogue->offer.count;
		cleanup_buf struct buf text = { 0 };

		describe(&dialogue->offer.pieces[at], false, &text);
		if (regexec(regex, buf_text(&text), 0, NULL, 0) == 0) {
			dialogue->at = at;
			return true;
		}
	}
	return false;
}

static int search(struct dialogue *dialogue, char key, struct error *err)
{
	int status = *argument(dialogue) ? 1 : ask(dialogue, false, "Search for which regex?", err);
	char why[200];
	regex_t regex;

	(void)key;
	if (status <= 0 || !dialogue->answer.length)
		return status < 0 ? -1 : 0;
	status = regcomp(&regex, buf_text(&dialogue->answer), REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
	if (status != 0) {
		regerror(status, &regex, why, sizeof(why));
		print(dialogue, dialogue->help_color, "That is no regex: %s\n", why);
		return 0;
	}
	if (!find_match(dialogue, &regex))
		print(dialogue, dialogue->help_color, "No hunk of this file matches\n");
	regfree(&regex);
	return 0;
}

static int split(struct dialogue *dialogue, char key, struct error *err)
{
	(void)key, (void)err;
	print(dialogue, dialogue->header_color, "Split into %zu hunks.\n", piece_parts(current(dialogue)));
	offer_split(&dialogue->offer, dialogue->at);
	return 0;
}

/* In a file of the state directory, which no box can reach. */
static int edit_text(const struct dialogue *dialogue, struct buf *text, struct error *err)
{
	cleanup_tempdir struct tempdir temp = { 0 };

	if (tempdir_make(dialogue->args->session->store, &temp, err) < 0)
		return -1;
	cleanup_free char *file = path_join(temp.dir, "hunk.diff");

	if (fs_write_file(AT_FDCWD, file, text->data, text->length, 0600, err) < 0 ||
	    term_edit_file(dialogue->offer.set->project, file, err) < 0)
		return -1;
	buf_clear(text);
	return fs_read_file(AT_FDCWD, file, text, err);
}

/* 1 for yes. */
static int ask_to_edit_again(struct dialogue *dialogue, struct error *err)
{
	for (;;) {
		int status = ask(dialogue, true, "Edit it again (no drops the edit) [y/n]?", err);
		int key = tolower((unsigned char)*buf_text(&dialogue->answer));

		if (status <= 0 || key == 'y' || key == 'n')
			return status <= 0 ? status : key == 'y';
	}
}

static int edit(struct dialogue *dialogue, char key, struct error *err)
{
	cleanup_buf struct buf text = { 0 };

	offer_draft(&dialogue->offer, dialogue->at, &text);
	for (;;) {
		struct error trouble = { 0 };

		fflush(dialogue->out.stream);
		if (edit_text(dialogue, &text, &trouble) < 0) {
			print(dialogue, dialogue->help_color, "The hunk is as it was: %s. %s\n",
			      trouble.message, trouble.hint);
			return 0;
		}
		int status = offer_edit(&dialogue->offer, dialogue->at, &text, &trouble);

		if (status >= 0)
			return status ? 0 : decide(dialogue, key, err);
		print(dialogue, dialogue->help_color, "Your edited hunk does not fit: %s\n", trouble.message);
		if ((status = ask_to_edit_again(dialogue, err)) <= 0)
			return status;
	}
}

static int stay(struct dialogue *dialogue, char key, struct error *err)
{
	(void)dialogue, (void)key, (void)err;
	return 0;
}

static int help(struct dialogue *dialogue, char key, struct error *err);

/* In the order of git's prompt. */
static const struct key {
	char key;
	int (*act)(struct dialogue *dialogue, char key, struct error *err);
	const char *(*lacks)(const struct dialogue *dialogue);
	const char *help, *help_back;
} keys[] = {
	{ 'y', decide, NULL, .help = "land this hunk", "take this hunk back" },
	{ 'n', decide, NULL, .help = "leave this hunk in the box" },
	{ 'q', decide_rest, NULL, .help = "quit: land what you have chosen, and leave all the rest",
	  "quit: take back what you have chosen, and leave all the rest" },
	{ 'a', decide_rest, NULL, .help = "land this hunk and the file's later ones",
	  "take back this hunk and the file's later ones" },
	{ 'd', decide_rest, NULL, .help = "leave this hunk and the file's later ones" },
	{ 'k', move, lacks_earlier_undecided, .help = "decide later, and go to the previous undecided hunk" },
	{ 'K', move, lacks_earlier, .help = "decide later, and go to the previous hunk" },
	{ 'j', move, lacks_later_undecided, .help = "decide later, and go to the next undecided hunk" },
	{ 'J', move, lacks_later, .help = "decide later, and go to the next hunk" },
	{ 'g', go_to, lacks_others, .help = "go to a hunk by its number" },
	{ '/', search, lacks_others, .help = "go to a hunk that matches a regex" },
	{ 's', split, lacks_parts, .help = "split this hunk into smaller ones" },
	{ 'e', edit, lacks_lines, .help = "edit this hunk" },
	{ 'p', stay, NULL, .help = "print this hunk again" },
	{ '?', help, NULL, .help = "print this help" },
};

static bool is_usable(const struct dialogue *dialogue, const struct key *key)
{
	return !key->lacks || !key->lacks(dialogue);
}

static int help(struct dialogue *dialogue, char key, struct error *err)
{
	(void)key, (void)err;
	array_each (known, keys, COUNT(keys))
		if (is_usable(dialogue, known))
			print(dialogue, dialogue->help_color, "%c - %s\n", known->key,
			      dialogue->offer.way == PICK_BACK && known->help_back ? known->help_back
										   : known->help);
	print(dialogue, dialogue->help_color, "Ctrl-C - quit, and change nothing at all\n");
	return 0;
}

static const char *subject(const struct dialogue *dialogue)
{
	const struct file_diff diff = change_diff(dialogue->offer.change);
	enum piece_kind kind = current(dialogue)->kind;

	if (!diff.before.mode || !diff.after.mode)
		return diff.after.mode ? "addition" : "deletion";
	return kind == PIECE_NAME   ? "rename"
	       : kind == PIECE_MODE ? "mode change"
	       : kind == PIECE_FILE ? "this file"
				    : "this hunk";
}

static char *prompt(const struct dialogue *dialogue)
{
	struct buf text = { 0 };

	buf_printf(&text, "(%zu/%zu) %s %s ", dialogue->at + 1, dialogue->offer.count,
		   dialogue->offer.way == PICK_BACK ? "Take back" : "Land", subject(dialogue));
	array_each (known, keys, COUNT(keys))
		if (is_usable(dialogue, known))
			buf_printf(&text, "%c%c", known == keys ? '[' : ',', known->key);
	buf_puts(&text, "]?");
	return buf_take(&text);
}

/* As in git, the first letter counts, and the five that decide may be capitals. */
static int obey(struct dialogue *dialogue, struct error *err)
{
	char letter = *buf_text(&dialogue->answer);

	if (!letter)
		return 0;
	if (strchr("YNQAD", letter))
		letter = (char)tolower(letter);
	array_each (known, keys, COUNT(keys)) {
		if (known->key != letter)
			continue;
		if (is_usable(dialogue, known))
			return known->act(dialogue, letter, err);
		print(dialogue, dialogue->help_color, "%s\n", known->lacks(dialogue));
		return 0;
	}
	return help(dialogue, letter, err);
}

static bool is_settled(const struct dialogue *dialogue)
{
	return current(dialogue)->decision != UNDECIDED && find_undecided(dialogue, 1) == NONE &&
	       find_undecided(dialogue, -1) == NONE;
}

static int go_through(struct dialogue *dialogue, struct error *err)
{
	show_header(dialogue);
	for (dialogue->at = 0; !dialogue->quits && !is_settled(dialogue);) {
		cleanup_free char *question = prompt(dialogue);

		if (show_piece(dialogue, current(dialogue), err) < 0)
			return -1;
		show_remarks(dialogue);
		int status = ask(dialogue, true, question, err);

		if (status < 0 || (status && obey(dialogue, err) < 0))
			return -1;
	}
	print(dialogue, "", "\n");
	return 0;
}

static int offer_change(struct dialogue *dialogue, const struct change_set *set, const struct change *change,
			enum pick_way way, struct answers *answers, struct error *err)
{
	struct offer *offer = &dialogue->offer;
	bool left = false;
	int status = offer_open(offer, set, change, way, dialogue->out.style, err) < 0
			     ? -1
			     : go_through(dialogue, err);

	offer_pick(offer, &answers->picks);
	array_each (piece, offer->pieces, offer->count) {
		left |= piece->decision != TAKEN || piece->edited;
		answers->edited |= piece->decision == TAKEN && piece->edited;
	}
	answers->left += left;
	offer_free(offer);
	return status;
}

/* Git reads the colour, so any that it knows will do. The caller frees it. */
static char *configured_color(const char *project, const char *slot, const char *usual)
{
	cleanup_free char *key = xformat("color.interactive.%s", slot);
	char *color = git_line(project, GIT_ARGS("config", "--get-color", key, usual), &(struct error){ 0 });

	return color ? color : xstrdup("");
}

static bool is_set(const char *project, const char *type, const char *key, const char *value)
{
	cleanup_free char *found = git_line(project, GIT_ARGS("config", type, key), &(struct error){ 0 });

	return str_equal(found, value);
}

int choose_hunks(const struct args *args, const struct change_sets *sets, enum pick_way way,
		 struct answers *answers, struct error *err)
{
	const char *project = sets->items->project;
	cleanup_patch_look struct patch_look look = { 0 };
	cleanup_strv struct strv colors = { 0 };
	CLEANUP(dialogue_free) struct dialogue dialogue = { .args = args };

	if (patch_look_parse(args, &look, err) < 0)
		return -1;
	dialogue.out = patch_look_start(args, project, false, &look);
	if (args_has(args, "json")) {
		dialogue.out.stream = stderr;
		dialogue.out.screen = term_is_screen(stderr);
		dialogue.out.color = term_colored(stderr);
	}
	bool colored = dialogue.out.color && !is_set(project, "--get", "color.interactive", "never") &&
		       !is_set(project, "--type=bool", "color.interactive", "false");
	static const char *const slots[][2] = { { "prompt", "bold blue" },
						{ "help", "bold red" },
						{ "header", "bold" } };

	for (size_t i = 0; i < COUNT(slots); i++)
		strv_add_owned(&colors,
			       colored ? configured_color(project, slots[i][0], slots[i][1]) : xstrdup(""));
	dialogue.prompt_color = colors.items[0];
	dialogue.help_color = colors.items[1];
	dialogue.header_color = colors.items[2];
	dialogue.single_key =
		isatty(STDIN_FILENO) && is_set(project, "--type=bool", "interactive.singleKey", "true");
	answers->picks.shown = sets;
	array_each (set, sets->items, sets->count) {
		dialogue.out.dir = set->place;
		array_each (change, set->changes, set->count) {
			if (!change_is_offered(change, way)) {
				answers->held +=
					change->selected && !change->gone && !change_is_rename_source(change);
				continue;
			}
			answers->offered++;
			if (dialogue.quits)
				answers->left++;
			else if (offer_change(&dialogue, set, change, way, answers, err) < 0)
				return error_hint(err, "Nothing was changed.");
		}
	}
	struct error trouble = { 0 };

	/* Now, as Ctrl-C during a check leaves no chance to. */
	if (answers->edited &&
	    !(answers->kept = op_keep_picks(args->session, &answers->picks, way, &trouble)))
		notice_warn("cannot keep a copy of your edits: %s", trouble.message);
	return 0;
}

void answers_settle(struct answers *answers)
{
	if (answers->kept)
		unlink(answers->kept);
	mem_free_pointer(&answers->kept);
}

void answers_free(struct answers *answers)
{
	cleanup_free char *name = answers->kept ? fs_abbreviate(answers->kept) : NULL;

	if (name)
		notice_warn("what you chose and edited is kept as a patch, for 'git apply':\n     %s", name);
	mem_free_pointer(&answers->kept);
	picks_free(&answers->picks);
}
