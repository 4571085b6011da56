/* Opens the state directory and its database. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "box/fs.h"
#include "sql.h"

#define BUSY_TIMEOUT_MS (10 * 60 * 1000)

int sql_connect(struct store *store, struct error *err)
{
	if (store->db)
		return 0;
	cleanup_free char *path = path_join(store->home, "box.db");
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;

	if (sqlite3_open_v2(path, &store->db, flags, NULL) != SQLITE_OK) {
		sql_error(store, err);
		store_disconnect(store);
		return -1;
	}
	sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
	if (sql_migrate(store, err) == 0 && sql_run(store, err, "PRAGMA synchronous = FULL", "") == 0)
		return 0;
	store_disconnect(store);
	return -1;
}

void store_disconnect(struct store *store)
{
	sqlite3_close_v2(store->db);
	store->db = NULL;
}

static int make_home(const char *home, struct error *err)
{
	struct stat st;

	if (stat(home, &st) < 0 && (fs_mkdirs(home, 0700, err) < 0 || stat(home, &st) < 0))
		return error_hint(err, "Set BOX_HOME to a directory that you can write to.");
	if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid()) {
		error_set(err, "%s is not a directory of yours", home);
		return error_hint(err, "Set BOX_HOME to one that is.");
	}
	if ((st.st_mode & 077) == 0)
		return 0;
	/* The sweep deletes what it does not know, so a directory with another use is not taken over. */
	cleanup_strv struct strv names = { 0 };

	if (fs_list(AT_FDCWD, home, &names) == 0 && names.count && !strv_has(&names, "box.db-lock")) {
		error_set(err, "%s already holds other files", home);
		return error_hint(err, "Set BOX_HOME to a directory that only box uses.");
	}
	return chmod(home, 0700) < 0 ? error_sys(err, "cannot make %s private", home) : 0;
}

char *store_find_home(struct error *err)
{
	const char *chosen = getenv("BOX_HOME");
	cleanup_free char *usual =
		chosen && *chosen ? xstrdup(chosen) : fs_xdg_dir("XDG_STATE_HOME", ".local/state", err);

	return usual ? fs_absolute(usual, err) : NULL;
}

int store_open(struct store **store, struct error *err)
{
	cleanup_free char *home = store_find_home(err);

	if (!home || make_home(home, err) < 0)
		return -1;
	*store = xcalloc(1, sizeof(**store));
	(*store)->home = mem_take(&home);
	return sql_connect(*store, err);
}

void store_close(struct store **store)
{
	if (!*store)
		return;
	store_disconnect(*store);
	free((*store)->home);
	mem_free_pointer(store);
}

const char *store_home(const struct store *store)
{
	return store->home;
}

void store_new_id(char id[ID_SIZE])
{
	uuid_t uuid;

	uuid_generate_random(uuid);
	uuid_unparse_lower(uuid, id);
}

const char *sql_boot_id(void)
{
	static char id[ID_SIZE];

	if (!id[0]) {
		cleanup_close int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

		/* An id that matches no other start makes every unsynced layer get checked. */
		if (fd < 0 || read(fd, id, ID_SIZE - 1) != ID_SIZE - 1)
			store_new_id(id);
	}
	return id;
}
