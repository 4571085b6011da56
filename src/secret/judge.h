/* The judge's finer questions, and the cleaners that ask them. */
#pragma once

#include "box/secret.h"

/* What takes the place of a secret where something has to. */
#define WITHHELD "withheld"
#define BLANKS " \t"

/* Whether a setting of this name is meant for a secret. It may be in camelCase. */
bool judge_key(const char *key, size_t length);
/* The same for a list or a table, all of whose values would be. */
bool judge_group(const char *key, size_t length);
/* Whether the setting is a secret as a whole: not a switch, a file's name or a variable's. */
bool judge_setting(const char *key, size_t length, const char *value);
/* Appends `text` less the secrets that show in it by their shape. Returns whether there were any. */
bool judge_text(const char *text, struct buf *clean);
bool judge_holds_secret(const char *text);

/* These append the text less its secrets, and return false if they cannot make sense of it. */
bool clean_git(const char *text, struct buf *clean, struct strv *includes);
bool clean_json(const char *text, struct buf *clean);
bool clean_lines(const char *text, struct buf *clean);
bool clean_xml(const char *text, struct buf *clean);
bool clean_shell(const char *text, struct buf *clean);
/* As secret_clean, and adds the paths that a git config includes, as they are written. */
enum secret_finding clean_file(enum secret_format format, const struct buf *text, struct buf *clean,
			       struct strv *includes);
