/* The ids that containers have. As with rootless podman on a host, their root is the user. */
#include <stdlib.h>

#include "inside.h"

static void add_range(struct id_map *map, long long first, long long end)
{
	if (first >= end)
		return;
	buf_printf(&map->text, "%lld %lld %lld\n", map->spare + 1, first, end - first);
	map->spare += end - first;
}

/* The kernel wants each line of a map to lie within one line of the map above. The box's root is left out. */
void id_map_make(const char *ours, long long own, struct id_map *map)
{
	cleanup_strv struct strv words = { 0 };
	long long first, count;

	buf_printf(&map->text, "0 %lld 1\n", own);
	strv_split(&words, ours, " \n");
	for (size_t i = 0; i + 2 < words.count; i += 3) {
		if (!str_to_number(words.items[i], 0, UINT32_MAX, &first) ||
		    !str_to_number(words.items[i + 2], 1, UINT32_MAX, &count))
			return;
		long long end = first + count;

		first += first == 0;
		add_range(map, first, own < end ? own : end);
		add_range(map, own < first ? first : own + 1, end);
	}
}

void id_map_free(struct id_map *map)
{
	buf_free(&map->text);
}
