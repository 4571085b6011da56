/*
 * git_diff_buffers hashes both texts, which takes longer than to compare them. git_diff_blobs does not, so
 * the texts are handed to it as the two blobs of a repository that has nothing else, under ids that are made
 * up.
 */
#include <git2/sys/odb_backend.h>
#include <string.h>

#include "box/objects.h"

struct pair {
	git_odb_backend backend;
	const struct buf *texts[2];
};

static int read_text(void **data, size_t *length, git_object_t *type, git_odb_backend *backend,
		     const git_oid *id)
{
	const struct buf *text = ((struct pair *)backend)->texts[id->id[0] - 1];

	if (!(*data = git_odb_backend_data_alloc(backend, text->length + 1)))
		return -1;
	memcpy(*data, buf_text(text), text->length);
	*length = text->length;
	*type = GIT_OBJECT_BLOB;
	return 0;
}

static void free_nothing(git_odb_backend *backend)
{
	(void)backend;
}

int texts_compare(const struct buf *before, const struct buf *after, const git_diff_options *options,
		  git_diff_hunk_cb on_hunk, git_diff_line_cb on_line, void *context)
{
	struct pair pair = { { .version = GIT_ODB_BACKEND_VERSION, .read = read_text, .free = free_nothing },
			     { before, after } };
	git_odb *odb = NULL;
	git_repository *repository = NULL;
	git_blob *old = NULL, *new = NULL;
	/* For an empty path, no attributes are looked up. */
	bool failed = git_odb_new(&odb) < 0 || git_odb_add_backend(odb, &pair.backend, 1) < 0 ||
		      git_repository_wrap_odb(&repository, odb) < 0 ||
		      git_blob_lookup(&old, repository, &(git_oid){ .id = { 1 } }) < 0 ||
		      git_blob_lookup(&new, repository, &(git_oid){ .id = { 2 } }) < 0 ||
		      git_diff_blobs(old, "", new, "", options, NULL, NULL, on_hunk, on_line, context) < 0;

	git_blob_free(old);
	git_blob_free(new);
	git_repository_free(repository);
	git_odb_free(odb);
	return failed ? -1 : 0;
}
