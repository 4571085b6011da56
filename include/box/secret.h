/* What counts as a secret, where tools keep them, and how a file reads without them. */
#pragma once

#include <jansson.h>
#include <sys/types.h>

#include "box/text.h"

/* The name of a variable, an option or a header that is meant for a secret, whatever its value. */
bool secret_is_name(const char *text, size_t length);
/* Whether a NAME=VALUE of the environment is a secret, by either half. */
bool secret_is_variable(const char *variable);
/* Whether the word has the shape of a well-known service's token. */
bool secret_is_token(const char *word, size_t length);
/* The length of the password or token, with its user, that starts `text`, the part of a URL after "://". */
size_t secret_login_length(const char *text);
/* The length of the name or token that starts `text`. */
size_t secret_word_length(const char *text);

/* The variables that hold options for Java. It ends with NULL. */
extern const char *const secret_java_variables[];
/* Those of the options that hold no secret, or only those about the trust store. The caller frees it. */
char *secret_java_options(const char *options, bool only_trust);
/* Appends the certificates in a PEM file, and nothing else of it. One that cannot be read has none. */
void secret_read_certificates(const char *path, struct buf *out);

enum secret_format {
	SECRET_UNKNOWN, /* no place for secrets */
	SECRET_WHOLE, /* nothing but secrets */
	SECRET_KEY, /* the same if it holds a private key, and otherwise an ordinary file */
	/* These hold settings, among which there may be secrets. secret_has_settings lists them. */
	SECRET_GIT,
	SECRET_JSON, /* comments and trailing commas included */
	SECRET_LINES, /* a key and a value on each line: INI, TOML, YAML, properties, dotenv */
	SECRET_XML,
	SECRET_SHELL,
};

enum secret_finding {
	FOUND_NOTHING,
	FOUND_SOME, /* there is a copy without them */
	FOUND_ALL, /* or the file cannot be understood, and so none of it may be shown */
};

/* A file of settings that is larger than this is not read, and counts as FOUND_ALL. */
#define SECRET_LARGEST_FILE (4 << 20)

bool secret_has_settings(enum secret_format format);
/* Unless it returns FOUND_ALL, `clean` gets the text that a box may see. */
enum secret_finding secret_clean(enum secret_format format, const struct buf *text, struct buf *clean);
/* Takes the secrets out of parsed settings. Returns whether there were any. */
bool secret_strip_json(json_t *settings);

/* A file of the host's that has been judged by its content. */
struct secret_file {
	char *path; /* with its links resolved */
	enum secret_format format;
	enum secret_finding finding;
	char *clean; /* NULL for FOUND_ALL */
	mode_t mode;
	bool takes_logins; /* a tool may write a token to it at any time */
};

struct secret_files {
	struct secret_file *items;
	size_t count;
};
#define cleanup_secret_files CLEANUP(secret_files_free)

/* Judges the file at `path`, if there is one, and those that a git config includes. Gives the former. */
struct secret_file *secret_examine(struct secret_files *files, const char *path, enum secret_format format);
/* The same for the configs of the git directory `dir`, but not for those of its submodules. */
void secret_examine_git_dir(struct secret_files *files, const char *dir);
/* Adds a copy. */
void secret_files_add(struct secret_files *files, const struct secret_file *file);
const struct secret_file *secret_files_find(const struct secret_files *files, const char *path);
void secret_files_free(struct secret_files *files);

struct secret_place {
	const char *path; /* relative to a home directory; the name of a file of settings may have a "*" */
	enum secret_format format;
	bool takes_logins;
};

/* Both end with an entry that is all zero. */
extern const struct secret_place secret_home_places[];
/* A variable that puts what is `usually` in the home somewhere else. */
extern const struct secret_move {
	const char *variable, *usually;
} secret_moves[];

/* Adds the paths at which this process's variables put a place, whether anything is there or not. */
void secret_moved_paths(const struct secret_move *move, const struct secret_place *place, struct strv *paths);
/* Judges the files of settings in `home`. */
void secret_examine_home(struct secret_files *files, const char *home);
/* The same, and those that variables have moved, and the system's. */
void secret_examine_host(struct secret_files *files, const char *home);
/* What a file in a project would hold, by its path alone. */
enum secret_format secret_format_in_project(const char *path);
/* Judges the file at that path in `project` by that format. */
void secret_examine_in_project(struct secret_files *files, const char *project, const char *path);
