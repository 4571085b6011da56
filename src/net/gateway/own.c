/* The names that a box has for itself. A client may not know them all, and ask the proxy for one. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "state.h"

static void add_name(json_t *names, const char *name, const char *address)
{
	struct target target;

	if (target_parse(name, &target) && !json_object_get(names, target.host))
		json_object_set_new(names, target.host, json_string(address));
}

/* The box has the host's file, less the lines that lead outside. */
static json_t *read_names(void)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };
	char hostname[HOST_SIZE] = "";
	json_t *names = json_object();

	fs_read_file(AT_FDCWD, "/etc/hosts", &text, &(struct error){ 0 });
	strv_split(&lines, buf_text(&text), "\r\n");
	strv_each (line, &lines) {
		cleanup_strv struct strv words = { 0 };
		struct address address;

		*strchrnul(*line, '#') = '\0';
		strv_split(&words, *line, " \t");
		if (words.count && address_parse(words.items[0], &address) && address_is_loopback(&address))
			for (size_t i = 1; i < words.count; i++)
				add_name(names, words.items[i], words.items[0]);
	}
	gethostname(hostname, sizeof(hostname) - 1);
	add_name(names, hostname, "127.0.0.1");
	return names;
}

bool own_addresses(struct gateway *gateway, const struct target *target, struct addresses *found)
{
	if (!target->numeric && !gateway->own_names)
		gateway->own_names = read_names();
	const char *number = target->numeric
				     ? target->host
				     : json_string_value(json_object_get(gateway->own_names, target->host));

	if (!number)
		return false;
	/* Any "localhost" has become the first of these. */
	*found = (struct addresses){ { address_of(number), address_of("::1") },
				     str_equal(number, "127.0.0.1") ? 2 : 1 };
	return address_is_loopback(found->items) || str_equal(number, "0.0.0.0") ||
	       str_equal(number, BOX_ADDRESS_V4);
}
