/* Makes the planned commits. */
#include <stdlib.h>
#include <string.h>

#include "plan.h"

struct committer {
	const struct plan *plan;
	const char *project;
	char *self, *author; /* "NAME <EMAIL> TIME ZONE" */
	struct strv ids; /* of the commits made so far */
};

static void committer_free(struct committer *committer)
{
	free(committer->self);
	free(committer->author);
	strv_free(&committer->ids);
}

static char *commit_signed(const struct committer *committer, const char *tree, const struct strv *parents,
			   const char *author, const struct buf *message, struct error *err)
{
	cleanup_strv struct strv env = { 0 }, more = { 0 };
	cleanup_buf struct buf output = { 0 };
	size_t name = strcspn(author, "<"), email = strcspn(author, ">");
	const char *syncing = git_setting_to_sync_objects();

	strv_addf(&env, "GIT_AUTHOR_NAME=%.*s", (int)name, author);
	strv_addf(&env, "GIT_AUTHOR_EMAIL=%.*s", (int)(email - name - 1), author + name + 1);
	strv_addf(&env, "GIT_AUTHOR_DATE=@%s", author + email + strlen("> "));
	strv_each (parent, parents) {
		strv_add(&more, "-p");
		strv_add(&more, *parent);
	}
	if (git_run(&(struct git_call){ .dir = committer->project,
					.args = GIT_ARGS("-c", syncing, "commit-tree", "-S", tree),
					.more_args = &more,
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

static int introduce(struct committer *committer, struct error *err)
{
	if (committer->author)
		return 0;
	committer->self = git_line(committer->project, GIT_ARGS("var", "GIT_COMMITTER_IDENT"), err);
	committer->author = committer->self
				    ? git_line(committer->project, GIT_ARGS("var", "GIT_AUTHOR_IDENT"), err)
				    : NULL;
	if (committer->author)
		return 0;
	error_set(err, "git does not know who you are");
	return error_hint(err,
			  "Nothing was changed. Set user.name and user.email with 'git config --global'.");
}

static const char *resolve(const struct committer *committer, const char *name)
{
	size_t place = *name == '@' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;

	return place < committer->ids.count ? committer->ids.items[place] : name;
}

static char *put_commit(const struct plan *plan, const char *object, struct id_list *ids, struct error *err)
{
	struct oid id;

	if (objects_put(plan->objects, GIT_OBJECT_COMMIT, object, strlen(object), &id, err) < 0)
		return NULL;
	id_list_add(ids, &id);
	return xstrdup(oid_text(&id).text);
}

const char *plan_message(const struct planned_commit *planned, const char *last)
{
	if (planned->reworded)
		return planned->reworded;
	return planned->original ? planned->original->message : planned->message ? planned->message : last;
}

static char *commit_anew(struct committer *committer, const struct planned_commit *planned,
			 const char *last_message, struct id_list *ids, struct error *err)
{
	const struct commit *original = planned->original;
	const struct id_text tree = oid_text(&planned->tree);
	cleanup_buf struct buf message = { 0 }, text = { 0 };
	cleanup_strv struct strv parents = { 0 };

	if (introduce(committer, err) < 0)
		return NULL;
	cleanup_free char *author =
		original && *original->name
			? commit_identity(original->name, original->email, original->time, original->offset)
			: xstrdup(committer->author);

	buf_puts(&message, plan_message(planned, last_message));
	if (message.length && !str_ends(message.data, "\n"))
		buf_puts(&message, "\n");
	strv_each (name, &planned->parents)
		strv_add_unique(&parents, resolve(committer, *name));
	if (committer->plan->signs)
		return commit_signed(committer, tree.text, &parents, author, &message, err);
	buf_printf(&text, "tree %s\n", tree.text);
	strv_each (parent, &parents)
		buf_printf(&text, "parent %s\n", *parent);
	buf_printf(&text, "author %s\ncommitter %s\n\n%s", author, committer->self, buf_text(&message));
	return put_commit(committer->plan, text.data, ids, err);
}

char *plan_commit(struct plan *plan, const char *message, const char *common_dir, struct id_list *ids,
		  struct error *err)
{
	CLEANUP(committer_free) struct committer committer = { .plan = plan, .project = plan->set->project };

	if (plan->signs &&
	    (introduce(&committer, err) < 0 || objects_publish(plan->objects, ids, common_dir, err) < 0))
		return NULL;
	array_each (planned, plan->commits, plan->commit_count) {
		char *id = planned->keeps_id ? put_commit(plan, planned->original->object, ids, err)
					     : commit_anew(&committer, planned, message, ids, err);

		if (!id)
			return NULL;
		oid_parse(id, &planned->id);
		strv_add_owned(&committer.ids, id);
	}
	return xstrdup(resolve(&committer, plan->head));
}
