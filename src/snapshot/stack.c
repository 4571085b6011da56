#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/snapshot.h"
#include "box/walk.h"

/* One directory, in each layer that has been asked for it. */
struct stack_place {
	char *dir;
	int fds[STACK_MOST_LAYERS],
		codes[STACK_MOST_LAYERS]; /* -1 with the errno, where it cannot be opened */
	size_t asked;
};

static void place_leave(struct stack_place *place)
{
	mem_free_pointer(&place->dir);
	while (place->asked)
		fd_close(&place->fds[--place->asked]);
}

static bool place_is(const struct stack_place *place, const char *path, size_t length)
{
	return place->dir && strncmp(place->dir, path, length) == 0 && !place->dir[length];
}

/* There are two, as a look at a file often follows one at its directory. The latest is first. */
static void go_to(struct stack_place places[2], const char *path, size_t length)
{
	if (place_is(places, path, length))
		return;
	const struct stack_place older = places[1];

	places[1] = places[0];
	places[0] = older;
	if (place_is(places, path, length))
		return;
	place_leave(places);
	places->dir = xstrndup(path, length);
}

/* As fs_stat_beneath. The layers are asked in their order. */
static int stat_in_layer(const struct stack *stack, size_t layer, const char *path, struct stat *st)
{
	struct stack_place *place = stack->places;
	const char *name = path_base(path);

	if (!place || !*name || str_equal(name, "..") || strlen(path) >= PATH_MAX)
		return fs_stat_beneath(stack->layers[layer], path, st);
	go_to(place, path, (size_t)(name - path));
	if (layer == place->asked) {
		place->fds[layer] =
			fs_open_beneath(stack->layers[layer], place->dir, O_PATH | O_DIRECTORY, 0);
		place->codes[place->asked++] = errno;
	}
	if (place->fds[layer] < 0 && !fs_is_absent(place->codes[layer]))
		return fs_stat_beneath(stack->layers[layer], path, st);
	errno = place->codes[layer];
	return place->fds[layer] < 0 ? -1 : fstatat(place->fds[layer], name, st, AT_SYMLINK_NOFOLLOW);
}

void stack_freeze(struct stack *stack)
{
	stack->places = xcalloc(2, sizeof(*stack->places));
}

int stack_open(struct stack *stack, const struct strv *dirs, struct error *err)
{
	for (size_t i = 0; i < dirs->count && i < COUNT(stack->layers); i++) {
		int fd = open(dirs->items[i], O_PATH | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			return error_sys(err, "cannot open the snapshot at %s", dirs->items[i]);
		stack->layers[stack->count++] = fd;
	}
	return 0;
}

void stack_close(struct stack *stack)
{
	array_each (place, stack->places, stack->places ? 2 : 0)
		place_leave(place);
	mem_free_pointer(&stack->places);
	while (stack->count)
		fd_close(&stack->layers[--stack->count]);
}

int stack_find(const struct stack *stack, const char *path, struct stat *st)
{
	array_each (layer, stack->layers, stack->count) {
		if (stat_in_layer(stack, (size_t)(layer - stack->layers), path, st) == 0) {
			if (!fs_is_whiteout(st))
				return *layer;
			break;
		}
		if (!fs_is_absent(errno) && errno != ENAMETOOLONG)
			return -1;
		/* A whiteout, file or link above the path hides what lower layers have there. */
		if (errno != ENOENT)
			break;
	}
	errno = ENOENT;
	return -1;
}

int stack_read(const struct stack *stack, const char *path, size_t limit, struct buf *out)
{
	struct stat st;
	int layer = stack_find(stack, path, &st);

	return layer < 0 ? -1 : fs_read_beneath(layer, path, limit, out);
}

int stack_list(const struct stack *stack, const char *dir, struct strv *names)
{
	array_each (layer, stack->layers, stack->count) {
		cleanup_close int fd = fs_open_beneath(*layer, dir, O_PATH | O_DIRECTORY, 0);

		if (fd < 0 ? !fs_is_absent(errno) : fs_list(fd, "", names) < 0)
			return -1;
	}
	return 0;
}

/* It holds no descriptor, and stack_find finds no path that is this deep. */
struct walk stack_walk(const char *dir, unsigned flags)
{
	return walk_start(-1, "", dir, PATH_MAX, flags);
}

int stack_enter(const struct stack *stack, struct walk *walk)
{
	cleanup_strv struct strv names = { 0 };

	return stack_list(stack, walk->path, &names) < 0 ? -1 : walk_enter_names(walk, &names);
}

int stack_mirror_dirs(const struct stack *stack, int layer, const char *dir)
{
	int fd = fs_open_beneath(layer, dir, O_RDONLY | O_DIRECTORY, 0);

	if (fd >= 0 || errno != ENOENT || !*dir)
		return fd;
	cleanup_free char *above = path_dir(dir);
	cleanup_close int parent = stack_mirror_dirs(stack, layer, above);
	struct stat st;
	mode_t mode = stack_find(stack, dir, &st) >= 0 && S_ISDIR(st.st_mode) ? st.st_mode & 01777 : 0755;

	if (parent < 0 || mkdirat(parent, path_base(dir), 0700) < 0 ||
	    fchmodat(parent, path_base(dir), mode, 0) < 0)
		return -1;
	return fs_open_beneath(parent, path_base(dir), O_RDONLY | O_DIRECTORY, 0);
}
