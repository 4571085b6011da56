#include "box/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/git.h"
#include "hash.h"

struct source {
	struct store *store;
	enum hash hash;
	struct strv dirs;
	git_odb *odb;
	struct tempdir repository; /* an empty one, which borrows from the directories */
	struct proc_partner contents, headers; /* each is started when it is first asked */
};

struct source *source_open(struct store *store, enum hash hash)
{
	struct source *source = xcalloc(1, sizeof(*source));

	source->store = store;
	source->hash = hash;
	return source;
}

void source_close(struct source **source)
{
	if (!*source)
		return;
	proc_partner_end(&(*source)->contents);
	proc_partner_end(&(*source)->headers);
	tempdir_free(&(*source)->repository);
	git_odb_free((*source)->odb);
	strv_free(&(*source)->dirs);
	mem_free_pointer(source);
}

static int make_repository(struct source *source, struct error *err)
{
	static const struct {
		const char *name, *text;
	} files[] = {
		{ "HEAD", "ref: refs/heads/main\n" },
		{ "config", "[core]\nrepositoryFormatVersion = 1\nbare = true\n"
			    "[extensions]\nobjectFormat = sha256\n" },
		{ "refs/.empty", "" },
		{ "objects/.empty", "" },
	};

	if (tempdir_make(source->store, &source->repository, err) < 0)
		return -1;
	array_each (file, files, COUNT(files)) {
		cleanup_free char *path = path_join(source->repository.dir, file->name),
				  *dir = path_dir(path);

		if (fs_mkdirs(dir, 0700, err) < 0 ||
		    fs_write_file(AT_FDCWD, path, file->text, strlen(file->text), 0600, err) < 0)
			return -1;
	}
	return 0;
}

int source_add_dir(struct source *source, const char *dir, struct error *err)
{
	if (strv_has(&source->dirs, dir))
		return 0;
	if (source->hash == HASH_SHA1) {
		if ((!source->odb && git_odb_new(&source->odb) < 0) ||
		    git_odb_add_disk_alternate(source->odb, dir) < 0)
			return error_git(err, "cannot open the project's objects");
	} else if (!source->repository.dir && make_repository(source, err) < 0) {
		return -1;
	}
	proc_partner_end(&source->contents);
	proc_partner_end(&source->headers);
	strv_add(&source->dirs, dir);
	return 0;
}

const char *batch_header_parse(const char *text, git_object_t *type, size_t *size)
{
	struct oid id;
	const char *rest = oid_parse_start(text, &id);
	char *end;

	if (!rest || *rest++ != ' ')
		return NULL;
	cleanup_free char *name = xstrndup(rest, strcspn(rest, " \n"));

	rest += strlen(name);
	*type = git_object_string2type(name);
	if (*type <= 0 || *rest != ' ')
		return NULL;
	*size = strtoull(rest, &end, 10);
	return *end == '\n' ? end + 1 : NULL;
}

static int start_git(const struct source *source, const char *mode, struct proc_partner *git,
		     struct error *err)
{
	cleanup_strv struct strv env = { 0 };
	cleanup_buf struct buf dirs = { 0 };

	strv_each (dir, &source->dirs) {
		buf_puts(&dirs, dirs.length ? ":" : "");
		git_quote_path(&dirs, *dir);
	}
	strv_addf(&env, "GIT_DIR=%s", source->repository.dir);
	strv_addf(&env, "GIT_ALTERNATE_OBJECT_DIRECTORIES=%s", dirs.data);
	strv_add(&env, "GIT_FLUSH=1");
	return git_start(&(struct git_call){ .dir = source->repository.dir,
					     .args = GIT_ARGS("cat-file", mode),
					     .env = &env },
			 git, err);
}

/* With `out` NULL only the type is asked for. */
static int ask_git(struct source *source, const struct oid *id, git_object_t *type, struct buf *out,
		   struct error *err)
{
	struct proc_partner *git = out ? &source->contents : &source->headers;
	cleanup_free char *question = xformat("%s\n", oid_text(id).text);
	char header[2 * OID_TEXT_SIZE];
	size_t size;

	if (!git->pid && start_git(source, out ? "--batch" : "--batch-check", git, err) < 0)
		return -1;
	if (proc_partner_tell(git, question) == 0 && fgets(header, sizeof(header), git->answers)) {
		if (!batch_header_parse(header, type, &size))
			return error_set(err, "the project lacks the object %s", oid_text(id).text);
		if (!out)
			return 0;
		if (fread(buf_reserve(out, size), 1, size, git->answers) == size &&
		    fgetc(git->answers) == '\n') {
			buf_grew(out, size);
			return 0;
		}
	}
	proc_partner_end(git);
	error_set(err, "git cannot read the project's object %s", oid_text(id).text);
	return error_hint(err, "Check the project with 'git fsck'.");
}

static git_oid for_libgit2(const struct oid *id)
{
	git_oid theirs = { 0 };

	memcpy(theirs.id, id->bytes, HASH_SHA1);
	return theirs;
}

/* Git would take an id of the shorter kind for an abbreviation. */
static bool may_have(const struct source *source, const struct oid *id)
{
	return source->dirs.count && id->length == source->hash;
}

git_object_t source_type(struct source *source, const struct oid *id)
{
	const git_oid theirs = for_libgit2(id);
	struct error ignored;
	git_object_t type = GIT_OBJECT_INVALID;
	size_t size;

	if (!may_have(source, id) || (source->odb ? git_odb_read_header(&size, &type, source->odb, &theirs)
						  : ask_git(source, id, &type, NULL, &ignored)) < 0)
		return GIT_OBJECT_INVALID;
	return type;
}

bool source_had(struct source *source, const struct oid *id)
{
	git_odb_expand_id query = { for_libgit2(id), 2 * HASH_SHA1, GIT_OBJECT_ANY };

	if (!source->odb || !may_have(source, id))
		return source_type(source, id) != GIT_OBJECT_INVALID;
	return git_odb_expand_ids(source->odb, &query, 1) == 0 && query.length;
}

int source_read(struct source *source, const struct oid *id, git_object_t *type, struct buf *out,
		struct error *err)
{
	const git_oid theirs = for_libgit2(id);
	git_odb_object *object;

	if (!may_have(source, id))
		return error_set(err, "the project lacks the object %s", oid_text(id).text);
	if (!source->odb)
		return ask_git(source, id, type, out, err);
	if (git_odb_read(&object, source->odb, &theirs) < 0)
		return error_git(err, "cannot read one of the project's objects");
	*type = git_odb_object_type(object);
	const struct oid found =
		hash_trusted(HASH_SHA1, *type, git_odb_object_data(object), git_odb_object_size(object));

	if (oid_equal(&found, id))
		buf_add(out, git_odb_object_data(object), git_odb_object_size(object));
	git_odb_object_free(object);
	if (oid_equal(&found, id))
		return 0;
	error_set(err, "the project's object %s is damaged", oid_text(id).text);
	return error_hint(err, "Check the project with 'git fsck'.");
}
