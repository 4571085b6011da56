/*
 * A snapshot does not describe its submodules, as most are never reviewed. One that is gets described from
 * the snapshot's layers, which no box can write to.
 */
#include "submodule.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "state.h"

#define LARGEST_ANSWER (200 * 1000 * 1000)

static const char describe_script[] =
	"cd \"$1\" || exit\n"
	"git rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir --git-path hooks \\\n"
	"	--show-object-format || exit\n"
	"git symbolic-ref -q HEAD || echo -\n"
	"git rev-parse -q --verify HEAD || echo -\n";

enum line {
	LINE_TOP,
	LINE_GIT_DIR,
	LINE_COMMON_DIR,
	LINE_HOOKS,
	LINE_HASH,
	LINE_BRANCH,
	LINE_HEAD,
	LINES
};

static int ask_snapshot(struct store *store, const struct sandbox_trees *trees, const char *const *argv,
			struct buf *answer, struct error *err)
{
	cleanup_free struct sandbox_tree *frozen = xcalloc(trees->count, sizeof(*frozen));
	cleanup_close int file = open(store_home(store), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	cleanup_strv struct strv env = { 0 };

	if (file < 0)
		return error_sys(err, "cannot write a temporary file in %s", store_home(store));
	/* The top layer takes the place of the box's upper directory. */
	for (size_t i = 0; i < trees->count; i++) {
		const struct strv *layers = &trees->items[i].lowers;

		frozen[i] = (struct sandbox_tree){ .path = trees->items[i].path,
						   .upper = layers->items[0],
						   .lowers = { layers->items + 1, layers->count - 1 } };
	}
	strv_split(
		&env,
		"GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.fsmonitor GIT_CONFIG_VALUE_0=",
		" ");
	int status = sandbox_inspect(
		&(struct sandbox_trees){
			.items = frozen, .count = trees->count, .readable = trees->readable },
		&(struct sandbox_inspection){ .argv = argv, .env = env, .output_limit = LARGEST_ANSWER },
		file, err);

	if (status != 0)
		return status < 0 ? -1 : error_set(err, "git cannot read it in the snapshot");
	if (lseek(file, 0, SEEK_SET) < 0 || fs_read_all(file, SIZE_MAX, answer) < 0)
		return error_sys(err, "cannot read a temporary file");
	return 0;
}

/* Gives a tree the layers of the outer root's tree that has it. */
static bool place_tree(struct tree *tree, const struct root *outer, const char *path)
{
	root_each_tree (holder, outer) {
		if (!path_below(path, holder->path))
			continue;
		*tree = *holder;
		tree->path = xstrdup(path);
		return true;
	}
	return false;
}

static void narrow(const struct strv *paths, const char *dir, struct strv *inside)
{
	strv_each (path, paths)
		if (path_below(*path, dir))
			strv_add(inside, path_below(*path, dir));
}

static char *unless_dash(const char *line)
{
	return str_equal(line, "-") ? NULL : xstrdup(line);
}

static int describe(struct root *root, const struct root *outer, char *const *lines, struct error *err)
{
	const char *top = lines[LINE_TOP], *common = lines[LINE_COMMON_DIR],
		   *hooks = path_below(lines[LINE_HOOKS], top);

	place_tree(&root->trees[TREE_PROJECT], outer, top);
	if (!path_below(common, top) && !place_tree(&root->trees[TREE_GIT], outer, common))
		return error_set(err, "its git directory, %s, is not in the snapshot", common);
	root->git_dir = xstrdup(lines[LINE_GIT_DIR]);
	root->common_dir = xstrdup(common);
	if (outer->hooks_dir && path_below(outer->hooks_dir, root->inside))
		root->hooks_dir = xstrdup(path_below(outer->hooks_dir, root->inside));
	else if (hooks && *hooks && !path_below(lines[LINE_HOOKS], common))
		root->hooks_dir = xstrdup(hooks);
	root->sha256 = str_equal(lines[LINE_HASH], "sha256");
	root->branch = unless_dash(lines[LINE_BRANCH]);
	root->head = unless_dash(lines[LINE_HEAD]);
	root->tip = xstrdup_or_null(root->head);
	narrow(&outer->secrets, root->inside, &root->secrets);
	narrow(&outer->skipped, root->inside, &root->skipped);
	repo_alternates(&(struct repo){ .common_dir = root->common_dir }, &root->alternates);
	return 0;
}

const struct root *workspace_submodule(struct store *store, struct box *box,
				       const struct sandbox_trees *trees, const char *path, struct error *err)
{
	const struct root *known = state_find_repository(&box->state, path);
	cleanup_buf struct buf answer = { 0 };
	cleanup_strv struct strv lines = { 0 };

	if (known ||
	    ask_snapshot(store, trees, GIT_ARGS("sh", "-c", describe_script, "sh", path), &answer, err) < 0)
		return known;
	strv_split(&lines, buf_text(&answer), "\n");
	if (lines.count != LINES || !str_equal(lines.items[LINE_TOP], path)) {
		error_set(err, "it is no git work tree in the snapshot");
		return NULL;
	}
	struct root *root = state_add_submodule(&box->state, path);

	if (describe(root, state_root_around(&box->state, path), lines.items, err) < 0 ||
	    store_add_submodule(store, box, root, err) < 0)
		return NULL;
	return root;
}

static void narrow_lowers(const struct strv *lowers, const char *dir, struct strv *narrowed)
{
	strv_each (lower, lowers) {
		cleanup_close int layer = open(*lower, O_PATH | O_DIRECTORY | O_CLOEXEC);
		cleanup_close int found = fs_open_beneath(layer, dir, O_PATH | O_DIRECTORY, 0);

		if (found >= 0)
			strv_add_owned(narrowed, path_join(*lower, dir));
		else if (errno != ENOENT)
			return;
	}
}

struct opening {
	const char *upper, *dir;
	int channel;
};

static int send_part(void *context, struct buf *out, struct error *err)
{
	const struct opening *opening = context;
	bool covered = false;
	cleanup_close int fd = upper_open_dir(opening->upper, opening->dir, &covered);

	(void)out;
	if ((fd < 0 && !fs_is_absent(errno)) ||
	    channel_send(opening->channel, &covered, sizeof(covered), &fd, fd >= 0, 0) < 0)
		return error_sys(err, "cannot read %s in the box", opening->dir);
	return 0;
}

/* The box may have closed it, or a directory above it, to the user. */
static int open_part(const char *upper, const char *dir, struct sandbox_part *part, struct error *err)
{
	cleanup_close int ours = -1, theirs = -1;
	cleanup_buf struct buf nothing = { 0 };
	size_t count = 1;

	part->fd = -1;
	if (channel_pair(&ours, &theirs, SOCK_SEQPACKET) < 0)
		return error_sys(err, "cannot make a socket");
	if (proc_call_with_access(send_part, &(struct opening){ upper, dir, theirs }, &nothing, err) < 0)
		return -1;
	if (channel_receive(ours, &part->covered, sizeof(part->covered), &part->fd, &count,
			    MSG_CMSG_CLOEXEC) <= 0)
		return error_sys(err, "cannot read %s in the box", dir);
	return 0;
}

/* `empty` stands in where the box has written nothing. */
static int add_part(struct sandbox_trees *trees, const char *path, const char *empty, struct error *err)
{
	array_each (tree, trees->items, trees->count) {
		const char *dir = path_below(path, tree->path);

		if (!dir)
			continue;
		struct sandbox_part *part = array_push(trees->parts, trees->part_count);

		part->tree.path = xstrdup(path);
		narrow_lowers(&tree->lowers, dir, &part->tree.lowers);
		if (open_part(tree->upper, dir, part, err) < 0)
			return -1;
		part->tree.upper = part->fd < 0 ? xstrdup(empty) : xformat("/proc/self/fd/%d", part->fd);
	}
	return 0;
}

int submodule_add_parts(struct store *store, const struct box *box, const struct root *root,
			struct sandbox_trees *trees, struct error *err)
{
	cleanup_free char *empty = root_file(box, root, "empty"),
			  *list = root_file(box, root, ROOT_TRACKED_FILE);
	cleanup_buf struct buf tracked = { 0 };

	strv_each (dir, &root->alternates)
		if (fs_is_dir(*dir))
			strv_add_unique(&trees->readable, *dir);
	if (fs_mkdirs(empty, 0700, err) < 0)
		return -1;
	root_each_tree (tree, root)
		if (add_part(trees, tree->path, empty, err) < 0)
			return -1;
	if (fs_exists(list))
		return 0;
	if (ask_snapshot(store, trees, GIT_ARGS("git", "-C", root_path(root), "ls-files", "-z", "-t"),
			 &tracked, err) < 0)
		return -1;
	return fs_save_file(list, tracked.data, tracked.length, 0600, err);
}
