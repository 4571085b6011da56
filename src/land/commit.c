/* Makes the planned commits, and copies the objects that they need, and no others, into the project. */
#include <fcntl.h>
#include <git2/sys/odb_backend.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "plan.h"

#define FASTEST_COMPRESSION 1

void id_list_free(struct id_list *ids)
{
	free(ids->items);
	*ids = (struct id_list){ 0 };
}

static void add_id(struct id_list *ids, const git_oid *id)
{
	*array_push(ids->items, ids->count) = *id;
}

/* Only where `id` differs from `before`, the same directory in the commit before. */
static int add_tree(struct objects *objects, const git_oid *id, const git_oid *before, struct id_list *ids,
		    struct error *err)
{
	cleanup_tree git_tree *tree = NULL, *old = NULL;

	if (!objects_is_private(objects, id))
		return 0;
	if (git_tree_lookup(&tree, objects_repository(objects), id) < 0 ||
	    (before && git_tree_lookup(&old, objects_repository(objects), before) < 0))
		return error_git(err, "cannot read a new tree");
	for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
		const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
		const git_oid *child = git_tree_entry_id(entry);

		if (!objects_is_private(objects, child) || git_tree_entry_type(entry) == GIT_OBJECT_COMMIT)
			continue;
		const git_tree_entry *was =
			old ? git_tree_entry_byname(old, git_tree_entry_name(entry)) : NULL;
		bool was_tree = was && git_tree_entry_type(was) == GIT_OBJECT_TREE;

		if (was && git_oid_equal(child, git_tree_entry_id(was)))
			continue;
		if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
			add_id(ids, child);
		else if (add_tree(objects, child, was_tree ? git_tree_entry_id(was) : NULL, ids, err) < 0)
			return -1;
	}
	add_id(ids, id);
	return 0;
}

int plan_objects(const struct plan *plan, struct id_list *ids, struct error *err)
{
	array_each (item, plan->items, plan->count)
		if (version_has_blob(&item->index.merged) &&
		    !version_equal(&item->index.merged, &item->index.now) &&
		    objects_is_private(plan->objects, &item->index.merged.id))
			add_id(ids, &item->index.merged.id);
	array_each (commit, plan->commits, plan->commit_count)
		if (add_tree(plan->objects, &commit->tree, commit == plan->commits ? NULL : &commit[-1].tree,
			     ids, err) < 0)
			return -1;
	return 0;
}

static int write_objects(struct objects *objects, const struct id_list *ids, git_odb *project,
			 git_odb_backend *loose, struct strv *written, struct error *err)
{
	array_each (id, ids->items, ids->count) {
		cleanup_buf struct buf content = { 0 };
		const char *hex = git_oid_tostr_s(id);

		if (git_odb_exists_ext(project, id, GIT_ODB_LOOKUP_NO_REFRESH))
			continue;
		strv_addf(written, "%.2s/%s", hex, hex + 2);
		if (objects_get(objects, id, &content, err) < 0)
			return -1;
		if (loose->write(loose, id, buf_text(&content), content.length, objects_type(objects, id)) <
		    0)
			return error_git(err, "cannot write to the project's repository");
	}
	return 0;
}

int objects_publish(struct objects *objects, const struct id_list *ids, const char *common_dir,
		    struct error *err)
{
	cleanup_free char *path = path_join(common_dir, "objects");
	cleanup_close int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv written = { 0 };
	git_odb_backend *loose = NULL;
	git_odb *project = NULL;
	struct stat st;

	if (dir < 0 || fstat(dir, &st) < 0)
		return error_sys(err, "cannot open %s", path);
	/* The object directory's own mode says who shares the repository. */
	mode_t mask = umask(0);
	int result = git_odb_open(&project, path) < 0 ||
				     git_odb_backend_loose(&loose, path, FASTEST_COMPRESSION, 0,
							   st.st_mode & 07777, st.st_mode & 0444) < 0
			     ? error_git(err, "cannot open the project's repository")
			     : write_objects(objects, ids, project, loose, &written, err);

	umask(mask);
	if (loose)
		loose->free(loose);
	git_odb_free(project);
	return result == 0 && fs_sync_paths(dir, &written) < 0 ? error_sys(err, "cannot write in %s", path)
							       : result;
}

struct committer {
	const struct plan *plan;
	const char *project;
	char *self, *author; /* "NAME <EMAIL> TIME ZONE" */
	bool sign;
};

static void committer_free(struct committer *committer)
{
	free(committer->self);
	free(committer->author);
}

static char *author_of(const struct committer *committer, const struct commit *original)
{
	if (!original || !*original->name)
		return xstrdup(committer->author);
	int minutes = abs(original->offset);

	return xformat("%s <%s> %lld %c%02d%02d", original->name, original->email, (long long)original->time,
		       original->offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

static char *commit_signed(const struct committer *committer, const char *tree, const char *parent,
			   const char *author, const struct buf *message, struct error *err)
{
	cleanup_strv struct strv env = { 0 }, parents = { 0 };
	cleanup_buf struct buf output = { 0 };
	size_t name = strcspn(author, "<"), email = strcspn(author, ">");

	strv_addf(&env, "GIT_AUTHOR_NAME=%.*s", (int)name, author);
	strv_addf(&env, "GIT_AUTHOR_EMAIL=%.*s", (int)(email - name - 1), author + name + 1);
	strv_addf(&env, "GIT_AUTHOR_DATE=@%s", author + email + strlen("> "));
	if (parent) {
		strv_add(&parents, "-p");
		strv_add(&parents, parent);
	}
	if (git_run(&(struct git_call){ .dir = committer->project,
					.args = GIT_ARGS("commit-tree", "-S", tree),
					.more_args = &parents,
					.env = &env,
					.input = message,
					.output = &output },
		    err) < 0) {
		error_hint(
			err,
			"Nothing was changed. The project signs its commits; --no-commit lands the files without one.");
		return NULL;
	}
	buf_chomp(&output);
	return buf_take(&output);
}

static char *commit_one(const struct committer *committer, const struct planned_commit *planned,
			const char *parent, const char *last_message, struct id_list *ids, struct error *err)
{
	cleanup_free char *author = author_of(committer, planned->original),
			  *tree = xstrdup(git_oid_tostr_s(&planned->tree));
	cleanup_buf struct buf message = { 0 }, text = { 0 };
	git_oid id;

	buf_puts(&message, planned->original ? planned->original->message : last_message);
	if (message.length && !str_ends(message.data, "\n"))
		buf_puts(&message, "\n");
	if (committer->sign)
		return commit_signed(committer, tree, parent, author, &message, err);
	buf_printf(&text, "tree %s\n", tree);
	if (parent)
		buf_printf(&text, "parent %s\n", parent);
	buf_printf(&text, "author %s\ncommitter %s\n\n%s", author, committer->self, buf_text(&message));
	if (objects_put(committer->plan->objects, GIT_OBJECT_COMMIT, text.data, text.length, &id, err) < 0)
		return NULL;
	add_id(ids, &id);
	return xstrdup(git_oid_tostr_s(&id));
}

static int introduce(struct committer *committer, const char *sign_in, const struct id_list *ids,
		     struct error *err)
{
	cleanup_free char *signs = NULL;

	committer->self = git_line(committer->project, GIT_ARGS("var", "GIT_COMMITTER_IDENT"), err);
	committer->author = committer->self
				    ? git_line(committer->project, GIT_ARGS("var", "GIT_AUTHOR_IDENT"), err)
				    : NULL;
	if (!committer->author) {
		error_set(err, "git does not know who you are");
		error_hint(err,
			   "Nothing was changed. Set user.name and user.email with 'git config --global'.");
		return -1;
	}
	if (sign_in &&
	    git_optional_line(committer->project, GIT_ARGS("config", "--type=bool", "commit.gpgsign"), &signs,
			      err) < 0)
		return -1;
	committer->sign = str_equal(signs, "true");
	return committer->sign ? objects_publish(committer->plan->objects, ids, sign_in, err) : 0;
}

char *plan_commit(const struct plan *plan, const char *message, const char *sign_in, struct id_list *ids,
		  struct error *err)
{
	CLEANUP(committer_free)
	struct committer committer = { .plan = plan, .project = plan->review->box->project };
	char *head = NULL;

	if (introduce(&committer, sign_in, ids, err) < 0)
		return NULL;
	array_each (planned, plan->commits, plan->commit_count) {
		cleanup_free char *parent = planned == plan->commits ? xstrdup_or_null(plan->parent) : head;

		head = commit_one(&committer, planned, parent, message, ids, err);
		if (!head)
			break;
	}
	return head;
}
